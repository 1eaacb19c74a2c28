"""Gives a request the rate, length, size and sound of its plate."""

from collections.abc import Iterator

from firesim.errors import InputError
from firesim.job.request import Product, Request, Size, Strip
from firesim.job.timing import check_length, is_overridden
from firesim.limits import MAX_FRAMES, MAX_SECONDS
from firesim.media.footage import Footage
from firesim.media.reader import examined
from firesim.preset import Preset
from firesim.preset.schema import Plate
from firesim.renderer.plate.sources import sources


def size_of(preset: Preset) -> Size:
    assert preset.plate.file
    footage = examined(preset.plate.file)
    return Size(footage.width, footage.height)


def length_of(footage: Footage, fps: float, start: float = 0) -> float:
    """In seconds, or 0 for a still. Refuses a `start` that comes after it has ended."""
    if footage.is_still:
        return 0.0
    if start >= (length := footage.starts[-1] if footage.rate else footage.length / fps):
        raise InputError(
            f"--start {start:g} is past the end of {footage.label}, at {length:.4g} s."
        )
    return length


def resolve_timing(request: Request) -> tuple[Preset, list[str]]:
    """A moving plate sets the times that the caller did not, and must last for those it did."""
    preset = request.preset
    assert preset.plate.file
    if request.sheet or (request.strip and not request.outputs):
        return preset.replace(plate=Plate()), ["sheets and timelines leave the plate out."]
    footage, time = examined(preset.plate.file), preset.time
    if not footage.is_still:
        fps = time.fps if is_overridden(preset, "time", "fps") else footage.rate or time.fps
        length = length_of(footage, fps, 0 if time.loop else preset.adjust.start)
        last = max(length - 1 / (footage.rate or fps), 0)
        longest = min(MAX_FRAMES / fps, MAX_SECONDS - time.warmup)  # a still needs no more
        chosen = {"duration": min(length, longest), "at": min(time.at, last)}
        for key, limit in (("duration", length + 0.5 / fps), ("at", length)):
            if is_overridden(preset, "time", key):
                chosen[key] = getattr(time, key)
                if chosen[key] >= limit:
                    raise InputError(
                        f"--{key} {chosen[key]:g} passes the end of {footage.label}, which lasts "
                        f"{length:.4g} s. Lower it, or leave it out."
                    )
        preset = preset.replace(time=time.replace(fps=fps, **chosen))
        check_length(
            preset, f"{footage.label} is too long", "Give a shorter --duration, or an earlier --at."
        )
    notes = [*sources(preset).notes, *_notes(preset)]
    return preset, notes + ["the timeline leaves the plate out."] * bool(request.strip)


def _notes(preset: Preset) -> Iterator[str]:
    width, height = size_of(preset)
    x, y = preset.plate.place[0].of(width), preset.plate.place[1].of(height)
    if not (0 <= x <= width and 0 <= y <= height):
        yield f"the effect stands at {x:g},{y:g}, outside the plate's {width}x{height} pixels."
    elif 0 < x < 1 and 0 < y < 1 and not preset.plate.place[0].is_percent:
        yield f"--place {x:g},{y:g} is in pixels. For shares of the plate, write 62%,80%."
    is_asked = is_overridden(preset, "image", "transparent")
    if preset.image.transparent and not is_asked and is_overridden(preset, "plate", "file"):
        yield f"{preset.name} is transparent, so the plate is not shown. Add --no-transparent."
    if is_overridden(preset, "image", "background"):
        yield "the background has no effect with a plate."


def attach_audio(preset: Preset, product: Product) -> Product:
    """Gives its files the plate's sound and label. Refuses a matte or track that ends too soon."""
    if isinstance(product.kind, Strip):
        return product
    assert preset.plate.file
    clip, is_still = product.clip, product.kind == "still"
    sources(preset).check_reach(preset.time.at if is_still else clip.frames[-1] / clip.fps)
    footage, time = examined(preset.plate.file), preset.time
    is_cut = footage.index_at(time.duration + 1 / time.fps, time.fps) < footage.length
    if is_cut and not (is_still or footage.is_still or is_overridden(preset, "time", "duration")):
        raise InputError(
            f"{footage.label} is too long: a clip may have {MAX_FRAMES:,} frames and last "
            f"{MAX_SECONDS:,} s. Give a shorter --duration."
        )
    is_composite = not preset.image.transparent
    targets = tuple(
        target._replace(
            original=footage.original, is_composite=is_composite and not target.encoding.channel
        )
        for target in product.targets
    )
    return product._replace(targets=targets)
