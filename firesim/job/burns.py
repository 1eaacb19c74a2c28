"""Gives a request that burns a picture its times, its alpha and its sound."""

import math
from collections.abc import Iterator

from firesim.burn.timing import burning
from firesim.errors import InputError
from firesim.job.plates import length_of
from firesim.job.request import Product, Request
from firesim.job.timing import check_length, is_overridden
from firesim.media.footage import Footage, Handover
from firesim.media.reader import examined
from firesim.preset import Preset
from firesim.renderer.plate.sources import sources

QUICKEST = 0.1  # seconds: the shortest that a crossing is made, to fit a clip
FITTINGS = 4  # rounds of that, since not all of a burn's time scales with its crossing
LINGERING = 3.0  # seconds that a clip goes on after the fire is at its best
PEAK = 0.6  # the share of a moving plate by which a fire that was not timed is at its best


def resolve_timing(request: Request) -> tuple[Preset, list[str]]:
    """Settles the times that the preset leaves open, so that a clip shows the whole burn."""
    preset = request.preset
    _check(request)
    assert preset.burn and preset.plate.file
    keys, time, start = preset.burn, preset.time, preset.adjust.start
    plate, into = examined(preset.plate.file), keys.into and examined(keys.into)
    rate = plate.rate or (into and into.rate)
    fps = time.fps if is_overridden(preset, "time", "fps") else rate or time.fps
    length = length_of(plate, fps, start)
    whole = start + length_of(into, fps) if into and not into.is_still else length
    duration = time.duration if "duration" in time.stated else whole
    warmup = time.warmup if "warmup" in time.stated and not start else 0.0

    fire, is_timed = burning(preset), is_overridden(preset, "burn", "ignite")
    may_warm = not (is_timed or start or warmup or is_overridden(preset, "time", "warmup"))
    room, seconds = duration - start + warmup, keys.ignite.seconds
    if length and may_warm and not keys.burns_through:
        warmup = max(round(fire.best - PEAK * length), 0)
    elif duration and not is_timed:  # the fuel's own crossing is hurried, to fit the clip
        for _ in range(FITTINGS):
            seconds *= (room - 2 / fps) / fire.end if keys.burns_through else room / fire.best
            seconds = min(max(seconds, QUICKEST), keys.ignite.seconds)
            hurried = keys.replace(ignite=keys.ignite._replace(seconds=seconds))
            fire = burning(preset := preset.replace(burn=hurried))
    shown = fire.end if keys.burns_through else max(fire.best + LINGERING, fire.end * is_timed)
    end = start + shown - warmup
    duration = duration or (max(math.ceil(end * fps), 0) + 1) / fps
    at = time.at if "at" in time.stated else max(start + fire.best - warmup, 0)
    at = min(at, whole - 1 / fps) if whole and "at" not in time.stated else at
    for key, value, limit in (("duration", duration, whole + 0.5 / fps), ("at", at, whole)):
        if whole and value >= limit:
            raise InputError(f"--{key} {value:g} passes the footage's end, at {whole:.4g} s.")

    time = time.replace(fps=fps, duration=duration, at=at, warmup=float(warmup))
    preset = preset.replace(time=time)
    check_length(preset, "the burn is too long", "Give a shorter --duration or --ignite.")
    notes = [*fire.front.notes, *sources(preset).notes, *(into.notes if into else ())]
    return preset, notes + list(_notes(request, plate, into, (end, duration, length)))


def wants_alpha(preset: Preset) -> bool:
    """Whether files that can hold alpha get it, though nobody asked."""
    is_open = not {"transparent", "background"} & preset.image.stated.keys()
    return is_open and bool(preset.plate.file) and burning(preset).keeps_alpha


def _check(request: Request) -> None:
    preset = request.preset
    is_grid = request.sheet or (request.strip and not request.outputs)
    if not (preset.plate.file or is_grid):
        raise InputError(
            f"{preset.name} burns a picture, and has none. Give it one with --plate, or use "
            "`firesim burn PICTURE`."
        )
    refusals = {
        "loop, since what has burnt stays burnt": preset.time.loop,
        "take a style": preset.style.kind != "none",
        "have props": preset.props,
        "be a sheet or a timeline. Write numbered frames instead": request.sheet or request.strip,
        "run on a GPU": request.device != "cpu",
    }
    for what, is_asked in refusals.items():
        if is_asked:
            raise InputError(f"a burning picture cannot {what}.")


def _notes(
    request: Request, plate: Footage, into: Footage | None, times: tuple[float, float, float]
) -> Iterator[str]:
    (end, duration, length), preset = times, request.preset
    assert preset.burn
    if preset.burn.burns_through and end > duration:
        cure = "Shorten --ignite" if is_overridden(preset, "burn", "ignite") else "Lengthen it"
        yield f"the burn is over at {end:.3g} s, and the clip at {duration:.3g}. {cure}."
    if into and 0 < length < min(preset.adjust.start + preset.burn.ignite.seconds, duration):
        yield f"{plate.label} ends before it has burnt, so its last frame is held."
    if into and not into.is_shaped_like(plate):
        yield f"{into.label} is not the shape of {plate.label}, so it is cropped to fill it."
    if is_overridden(preset, "image", "background") and not burning(preset).keeps_alpha:
        yield "the background has no effect, since nothing shows through the picture."
    if (horizon := preset.burn.horizon) and 0 < horizon.amount < 1 and not horizon.is_percent:
        yield f"--horizon {horizon.amount:g} is in pixels. For a share of the picture, write 50%."
    for key in ("place", "height"):
        if is_overridden(preset, "plate", key):
            yield f"--{key} has no effect on a burn, which --region and --metres set."


def cross_faded(preset: Preset, product: Product) -> Product:
    """Gives its videos a sound that fades into the second clip's while the front crosses."""
    assert preset.burn and preset.burn.into and preset.plate.file
    first, second = examined(preset.plate.file).original, examined(preset.burn.into).original
    if not (either := first or second):
        return product
    pace, begins = burning(preset).pace, preset.adjust.start or -preset.time.warmup
    then = Handover((first, second), either.start + begins, pace.crossing + pace.dwell)
    both = either._replace(has_sound=any(one.has_sound for one in then.sounds if one), then=then)
    return product._replace(targets=tuple(one._replace(original=both) for one in product.targets))
