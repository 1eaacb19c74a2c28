"""A preset in; one part for itself and one for each effect that it places, at any depth, out.

A part is simulated in its own space and on its own clock, exactly as it would be alone. It is
placed when it is drawn.
"""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.keyframes import Keyframes, combined, delayed, mapped
from firesim.preset.schema import Adjust, Effect, Preset
from firesim.preset.values import Span, Vector
from firesim.scene.adjust import adjusted, refined
from firesim.scene.looping import looped, repeated
from firesim.scene.placement import Link, Placement, Pose
from firesim.scene.sweeping import swept
from firesim.scene.titles import titled

DIE_DOWN = 0.5  # seconds after an effect's `stop`


class Part(NamedTuple):
    prefix: str  # of its tables' names in the scene: "left.", or "" for the outermost preset
    preset: Preset  # its own tables and seed, with `[adjust]`, quality and the loop worked in
    start: float = 0.0  # the scene's time at which its own clock reads 0
    placement: Placement = Placement()
    outer: "Part | None" = None
    # Its own `[adjust]` together with those around it, in its own space and on its own clock.
    wind: Vector | Keyframes[Vector] = Vector()
    strength: float | Keyframes[float] = 1.0

    def around(self) -> Iterator["Part"]:
        """The parts that hold it, from the nearest outwards."""
        if self.outer:
            yield self.outer
            yield from self.outer.around()


def parts_of(preset: Preset, notes: list[str]) -> Iterator[Part]:
    """Adds to `notes` what had to bend."""
    return _parts(preset, Part("", preset), (), notes)


def _parts(
    preset: Preset, part: Part, around: tuple[Adjust, ...], notes: list[str]
) -> Iterator[Part]:
    """`part` has what the effects around it decide, and `around` their `[adjust]` tables."""
    preset = repeated(preset, part.prefix, notes)
    adjusts, adjust = (preset.adjust, *around), preset.adjust
    wind = mapped(adjust.value_of("wind"), lambda x: Vector(x=x))
    strength = combined(operator.mul, adjust.value_of("strength"), part.strength)
    outermost = reduce(Adjust.merged, adjusts)
    own = swept(titled(preset, outermost), outermost)
    own = own if preset.time.loop else _ended(own, strength)
    for one in adjusts:
        own = adjusted(own, one)
    own = looped(refined(own), part.prefix, notes)
    part = part._replace(
        preset=own.replace(adjust=adjust.replace(strength=strength), effects={}),
        wind=combined(_sum, wind, part.wind),
        strength=strength,
    )
    yield part
    for name, effect in preset.effects.items():
        inner = _handed_down(name, effect, preset)
        yield from _parts(inner, _within(part, name, effect), adjusts, notes)


def _within(outer: Part, name: str, effect: Effect) -> Part:
    link = Link._make(delayed(effect.value_of(key), outer.start) for key in Link._fields)
    upright = Pose(rotation=-effect.rotation)  # a wind from outside does not turn with it
    return outer._replace(
        prefix=f"{outer.prefix}{name}.",
        start=outer.start + effect.start,
        placement=Placement((*outer.placement.links, link)),
        outer=outer,
        wind=delayed(mapped(outer.wind, upright.direction), -effect.start),
        strength=delayed(outer.strength, -effect.start),
    )


def _handed_down(name: str, effect: Effect, outer: Preset) -> Preset:
    """The placed preset, with what the outer one and the table decide for it."""
    import hashlib

    preset = outer.placed[name]
    digest = hashlib.sha256(f"{outer.seed} {name}".encode(errors="replace")).digest()
    preset = preset.replace(
        adjust=preset.adjust.merged(effect.adjust.delayed(-effect.start)),
        lights={} if outer.quality == "survey" else preset.lights,
        seed=int.from_bytes(digest[:7]) if effect.seed is None else effect.seed,
        quality=preset.quality if outer.quality == "normal" else outer.quality,
        image=preset.image.replace(blend_space=outer.image.blend_space),
        camera=preset.camera.replace(shutter=outer.camera.shutter),
        time=outer.time.replace(
            warmup=outer.time.warmup - effect.start, steps_per_second=preset.time.steps_per_second
        ),
    )
    return preset if effect.stop is None else _stopped_at(preset, effect.stop - effect.start)


def _stopped_at(preset: Preset, stop: float) -> Preset:
    """Nothing new begins after `stop`, and what is burning dies down."""
    started = lineage.started_by_root(preset)
    return preset.replace(
        emitters={
            name: _stopped(emitter, stop) if name in started else emitter
            for name, emitter in preset.emitters.items()
        },
        effects={
            name: effect.replace(stop=stop if effect.stop is None else min(effect.stop, stop))
            for name, effect in preset.effects.items()
        },
    )


def _ended(preset: Preset, strength: object) -> Preset:
    """Gives a `stop` to emitters whose keyframes leave them out for good, so that they end."""
    emitters = dict(preset.emitters)
    for name, emitter in emitters.items():
        ends = [
            max(track.keys[-1].time, emitter.start)
            for track in (strength, emitter.value_of("rate"))
            if isinstance(track, Keyframes) and track.keys[-1].value == 0
        ]
        if ends and not emitter.parent and emitter.stop is None:
            emitters[name] = emitter.replace(stop=min(ends))
    return preset.replace(emitters=emitters)


def _stopped(emitter: Emitter, stop: float) -> Emitter:
    if emitter.start > stop:
        return emitter.replace(burst=Span(0, 0), stop=emitter.start)
    if not emitter.rate or (emitter.stop is not None and emitter.stop <= stop + DIE_DOWN):
        return emitter
    return emitter.replace(stop=stop + DIE_DOWN, die_down=DIE_DOWN)


def _sum(first: Vector, second: Vector) -> Vector:
    return Vector(*map(operator.add, first, second))
