"""Makes notes about keys that have no effect, and about a picture that will be empty."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from firesim.errors import written
from firesim.preset.files import is_bundled
from firesim.preset.fluid import Fluid
from firesim.preset.lineage import feeders
from firesim.preset.schema import Preset
from firesim.preset.values import Sweep
from firesim.scene.border import has_frame
from firesim.scene.parts import DIE_DOWN, Part
from firesim.scene.timing import can_sweep
from firesim.scene.titles import has_image, is_fitted

MOST_SHOWN = 12  # notes of one sort
NOT_SET = ("image", "time", "camera", "plate", "style", "seed")  # by an effect's `set`
LOOK = ("image.tone", "image.exposure", "image.opacity", "image.bloom", "camera.scale")


class Unused(NamedTuple):
    """Keys that do nothing in some case. Each that a table sets, off its default, gets a note."""

    table: str  # "emitter", "emitter.sheet", "flow", "camera"...; "" is the top level
    keys: str  # with spaces between; `size` stands for `size_end` and `size_over_life` too
    applies: Callable[[Any, Preset], object]  # to that table, in that preset
    reason: str  # continues "emitter.a.size has no effect"


def has_props(preset: Preset) -> bool:
    return any(one.props for _, one in preset.documents())


def _is_unseen(sweep: Sweep | None, preset: Preset) -> bool:
    starts = [emitter.start for emitter in preset.emitters.values()]
    return bool(sweep and starts and max(starts) + sweep.seconds <= preset.time.warmup)


def _last_word(preset: Preset) -> set[str]:
    """The camera's keys that were set after `fit` was, and so were meant to count."""
    keys: set[str] = set()
    for source in preset.origin.sources:
        if isinstance(camera := source.data.get("camera"), dict):
            keys = set() if "fit" in camera else keys | {*camera}
    return keys


UNUSED = [
    Unused("effect", "place height", lambda _, preset: not preset.plate.file, "without a plate"),
    Unused("effect", "height", lambda effect, _: not effect.place, "without `place`"),
    Unused("effect", "position scale", lambda one, p: one.place and p.plate.file, "with `place`"),
    Unused("plate", "scorch", lambda plate, _: not plate.ground, "without plate.ground"),
    Unused("plate", "track holdout sun veil", lambda plate, _: not plate.file, "without a plate"),
    # A frame's own place and height wait for a plate, round which they lay it.
    Unused(
        "plate", "place height", lambda one, p: not (one.file or has_frame(p)), "without a plate"
    ),
    Unused(
        "adjust",
        "text logo",
        lambda _, preset: not has_image(preset),
        "since no emitter has an image. `firesim presets` lists those for titles",
    ),
    Unused(
        "adjust",
        "sweep",
        lambda adjust, p: not adjust.die_out and (p.time.loop or _is_unseen(adjust.sweep, p)),
        "on what is alight from the first frame. Add --warmup 0, or in a loop --die-out",
    ),
    Unused(
        "adjust",
        "sweep",
        lambda _, p: not p.effects and not any(map(can_sweep, p.emitters.values())),
        "where each emitter is a point or a burst",
    ),
    Unused("emitter", "sweep", lambda e, _: not can_sweep(e), "on a point or a burst"),
    Unused(
        "camera",
        "margin",
        lambda _, p: "margin" in _last_word(p) and not is_fitted(p),
        "without fit",
    ),
    Unused(
        "camera",
        "scale",
        lambda camera, p: "scale" in _last_word(p) - {*camera.keyframes} and is_fitted(p),
        "while the camera is fitted. Set camera.margin, or camera.fit = false",
    ),
    Unused("adjust", "font", lambda adjust, _: not adjust.text, "without text"),
    Unused(
        "style",
        "colors outline simplify palette zoom",
        lambda s, _: s.kind == "none",
        "without a style",
    ),
    Unused("emitter", "bounce friction", lambda e, _: not e.collide, "without collide"),
    Unused("emitter", "shape radius extent path image", lambda e, _: e.prop, "on a prop"),
    Unused(
        "emitter", "sites", lambda e, p: e.parent or not p.burn, "on a child, or without [burn]"
    ),
    Unused("emitter", "burst capacity", lambda e, p: p.burn and not e.parent, "at a burn's sites"),
    Unused("emitter", "firelight", lambda _, preset: not has_props(preset), "without props"),
    Unused("image", "fog props", lambda _, preset: not has_props(preset), "without props"),
    Unused(
        "fluid", " ".join(Fluid.fields), lambda _, p: not feeders(p), "while no emitter has `fluid`"
    ),
    Unused(
        "emitter",
        "color temperature ramp flicker blend lit aspect rotation spin trail_taper",
        lambda e, _: e.fluid,
        "on what feeds the fluid",
    ),
    Unused("camera", "defocus", lambda camera, _: not camera.fov, "without a fov"),
    Unused("camera", "focus", lambda camera, _: not camera.defocus, "without defocus"),
    Unused("prop", "hide", lambda *_: True, "since a prop always hides what is behind it"),
    Unused("emitter", "aspect rotation spin", lambda e, _: e.sheet, "on a sheet"),
    Unused("emitter", "aspect rotation", lambda e, _: e.puff, "on a puff"),
    Unused("emitter", "aspect", lambda e, _: e.sprite, "on a sprite, which has its image's"),
    Unused("emitter.sheet", "ring_radius close", lambda sheet, _: not sheet.rings, "without rings"),
    Unused("emitter.sheet", "flicker_frequency", lambda one, _: not one.flicker, "without flicker"),
    Unused("emitter", "trail_taper", lambda e, _: not e.trail, "without a trail"),
    Unused(
        "effect",
        "stop",
        lambda e, p: p.time.loop and (e.stop or 0) - e.start + DIE_DOWN > p.time.duration,
        "on what burns steadily, in a loop that ends before it has died down",
    ),
]


def unused_keys(preset: Preset) -> Iterator[str]:
    for prefix, document in preset.documents():
        where = f"in effect.{prefix[:-1]}, " if prefix else ""
        yield from (where + note for note in _unused_keys(document))


def _unused_keys(preset: Preset) -> Iterator[str]:
    for path, table in preset.tables():
        is_named = path and isinstance(preset.value_of(path[0]), dict)
        heading = ".".join(path[:1] + path[2:] if is_named else path)
        for rule in UNUSED:
            if rule.table == heading and rule.applies(table, preset):
                for name in rule.keys.split():
                    for key, entry in table.fields[name].entries.items():
                        if table.value_of(key) != entry.resolved_default:
                            yield f"{'.'.join((*path, key))} has no effect {rule.reason}."
    for name, effect in preset.effects.items():
        for key, value in effect.set.items():
            if key.partition(".")[0] in NOT_SET and "steps_per_second" not in key + value:
                owner = f"effect.{name}.seed" if key == "seed" else "the outer preset"
                yield f"{key} has no effect in effect.{name}.set: {owner} decides it."


def overruled(preset: Preset) -> Iterator[str]:
    """Keys of the picture that a plate or an outer preset decides, where that may surprise."""
    own = [one for one in preset.origin.sources if not (one.file and is_bundled(one.file))]
    for key in ("sharpen", "grain", "vignette") if preset.plate.file else ():
        if preset.image.value_of(key) and any(one.lookup(("image", key))[0] == 2 for one in own):
            yield f"image.{key} has no effect on a plate, whose own look the effect is matched to."
    told = set()
    for name, placed in preset.placed.items():
        lost, is_sized = [], preset.plate.file and preset.effects[name].place
        for table, _, key in (path.partition(".") for path in LOOK):
            if table == "camera" and is_sized:
                continue
            outer, value = preset.value_of(table), getattr(placed.value_of(table), key)
            if key not in outer.stated and value != getattr(outer, key):
                lost.append(f"{table}.{key} = {written(value)}")
        is_own = any(one.lookup(("effect", name))[0] == 2 for one in own)
        if lost and is_own and placed.name not in told:
            told.add(placed.name)
            yield (
                f"effect.{name} takes its colour and size from the outer preset's image and "
                f"camera. For {placed.name}'s own, set {', '.join(lost)} there."
            )


def passed_through(parts: Sequence[Part]) -> Iterator[str]:
    """Notes the moving effects whose particles pass through the solids around them."""
    for part in parts:
        if any(emitter.collide for emitter in part.preset.emitters.values()) and any(
            outer.preset.colliders and part.placement.within(outer.placement).moves
            for outer in part.around()
        ):
            yield f"effect.{part.prefix[:-1]} moves, so it hits only its own colliders and props."


def out_of_sight(preset: Preset) -> Iterator[str]:
    """Notes effects and keyframes that lie wholly before or after the clip."""
    time, end = preset.time, preset.time.warmup + max(preset.time.at, preset.time.duration)
    if time.loop:
        return
    for name, effect in preset.effects.items():
        if effect.start > end:
            yield f"effect.{name} starts at {effect.start:g} s, after the clip ends at {end:g} s."
    tracks = {
        (*path, key): track
        for path, table in preset.tables()
        for key, track in table.keyframes.items()
    }
    if tracks and (last := max(track.keys[-1].time for track in tracks.values())) <= time.warmup:
        yield (
            f"the keyframes of {'.'.join(next(iter(tracks)))} end by {last:g} s, within the "
            f"warm-up of {time.warmup:g} s. To see them, set time.warmup = 0."
        )


def abridged(notes: Iterable[str]) -> list[str]:
    """Cuts a long list of notes short, as when a hundred placed effects each make the same one."""
    every = list(notes)
    if len(every) <= MOST_SHOWN + 1:
        return every
    return [*every[:MOST_SHOWN], f"there are {len(every) - MOST_SHOWN} more notes like these."]


def emptiness(preset: Preset, last_death: float) -> Iterator[str]:
    time = preset.time
    if not any(emitter.rate or emitter.burst.high for emitter in preset.emitters.values()):
        yield "no particle is ever born. Give an emitter a rate or a burst."
    elif not time.loop and 0 < last_death <= time.warmup:
        yield (
            f"the last particle dies by {last_death:g} s, within the warm-up of {time.warmup:g} s. "
            f"Set time.warmup = 0, and time.at = {last_death / 2:g} or so for the still."
        )
