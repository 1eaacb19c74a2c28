"""Splits a preset into parts: one for itself, and one for each effect placed in it at any depth.

A part is simulated in its own space and on its own clock, exactly as it would be alone. It is
placed when it is drawn.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

from firesim.preset import lineage
from firesim.preset.emitter import Emitter
from firesim.preset.record import Table
from firesim.preset.schema import Adjust, Effect, Light, Preset
from firesim.preset.table import Named
from firesim.preset.values import (
    FROM_BELOW,
    Keyframes,
    Span,
    Vector,
    combined,
    delayed,
    mapped,
    value_at,
)
from firesim.scene.adjust import adjusted, refined, without_hidden
from firesim.scene.border import framed
from firesim.scene.fluid import adjusted_fluid, with_box, with_lasting_feeders, without_riders
from firesim.scene.timing import looped, repeated, swept
from firesim.scene.titles import titled

SMALLEST = 1e-6  # stands in for a scale of 0, which could not be undone

DIE_DOWN = 0.5  # seconds after an effect's `stop`
TableT = TypeVar("TableT", bound=Table)
REFERENCES = ("flow", "prop", "emitter")  # the keys that name another table, beside `parent`


class Pose(NamedTuple):
    """From an effect's own space to the one around it: scale, then turn about z, then move."""

    position: Vector = Vector()
    rotation: float = 0.0  # degrees anticlockwise
    scale: float = 1.0

    def direction(self, vector: Vector) -> Vector:
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        return Vector(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos, vector.z)

    def point(self, point: Vector) -> Vector:
        axes = zip(self.position, self.direction(point), strict=True)
        return Vector(*(origin + axis * self.scale for origin, axis in axes))

    def after(self, inner: "Pose") -> "Pose":
        """The pose of something that stands at `inner` in this one's space."""
        rotation, scale = self.rotation + inner.rotation, self.scale * inner.scale
        return Pose(self.point(inner.position), rotation, max(scale, SMALLEST))

    def inverse(self) -> "Pose":
        back = Pose(Vector(), -self.rotation, 1 / self.scale)
        return back._replace(position=back.point(Vector(*(-axis for axis in self.position))))


class Link(NamedTuple):
    """One `[effect.NAME]` table's pose. Keyframes count from the scene's start."""

    position: Vector | Keyframes[Vector]
    rotation: float | Keyframes[float]
    scale: float | Keyframes[float]


class Placement(NamedTuple):
    links: tuple[Link, ...] = ()  # from the outermost effect inwards

    @property
    def moves(self) -> bool:
        return any(isinstance(value, Keyframes) for link in self.links for value in link)

    def at(self, seconds: float) -> Pose:
        pose = Pose()
        for link in self.links:
            pose = pose.after(Pose._make(value_at(value, seconds) for value in link))
        return pose

    def within(self, outer: "Placement") -> "Placement":
        """This placement as seen from an effect that holds it."""
        return Placement(self.links[len(outer.links) :])


class Part(NamedTuple):
    prefix: str  # of its tables' names in the scene: "left.", or "" for the outermost preset
    preset: Preset  # its own tables and seed, with `[adjust]`, quality and the loop worked in
    start: float = 0.0  # the scene's time at which its own clock reads 0
    placement: Placement = Placement()
    outer: "Part | None" = None
    # Its own `[adjust]` together with those around it, in its own space and on its own clock.
    wind: Vector | Keyframes[Vector] = Vector()
    strength: float | Keyframes[float] = 1.0
    riders: frozenset[str] = frozenset()  # its emitters whose particles its fluid carries

    def around(self) -> Iterator["Part"]:
        """The parts that hold it, from the nearest outwards."""
        if self.outer:
            yield self.outer
            yield from self.outer.around()


def parts_of(preset: Preset, notes: list[str]) -> Iterator[Part]:
    """Yields the parts, and adds to `notes` whatever had to be adjusted for a loop."""
    return _parts(preset, Part("", preset), (), notes)


def _parts(
    preset: Preset, part: Part, around: tuple[Adjust, ...], notes: list[str]
) -> Iterator[Part]:
    """Resolves one part and those within it. `around` has the outer `[adjust]` tables."""
    preset = repeated(preset, part.prefix, notes)
    adjusts, adjust = (preset.adjust, *around), preset.adjust
    wind = mapped(adjust.value_of("wind"), lambda x: Vector(x=x))
    strength = combined(operator.mul, adjust.value_of("strength"), part.strength)
    outermost = reduce(Adjust.merged, adjusts)
    own = swept(titled(preset, outermost), outermost)
    own = own if preset.time.loop else _ended(own, strength)
    own, riders = without_riders(with_box(own))
    for one in adjusts:
        own = adjusted_fluid(adjusted(own, one), one)
    own = looped(refined(without_hidden(framed(own))), part.prefix, notes)
    wind = combined(_sum, wind, part.wind)
    part = part._replace(
        preset=with_lasting_feeders(own, wind).replace(
            adjust=adjust.replace(strength=strength), effects={}
        ),
        wind=wind,
        strength=strength,
        riders=riders,
    )
    yield part
    for name, effect in preset.effects.items():
        delay = preset.placed[name].adjust.merged(effect.adjust).start
        effect = effect.replace(start=effect.start + delay) if delay else effect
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
        lights={} if outer.quality == "prepass" else preset.lights,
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
    """Sets a `stop` on emitters whose keyframed strength or rate ends at 0."""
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


def flattened(parts: Sequence[Part]) -> Preset:
    """Merges parts into one preset, with names such as `left.flame`. Lengths are not converted."""
    outermost = parts[0].preset
    if len(parts) == 1 and not any(light.emitter for light in outermost.lights.values()):
        return outermost
    tables = {
        attribute: {
            part.prefix + name: _renamed(table, part.prefix)
            for part in parts
            for name, table in getattr(part.preset, attribute).items()
        }
        for attribute, field in Preset.fields.items()
        if isinstance(field, Named)
    }
    tables["lights"] = {
        name: light
        for name, light in _lights(parts).items()
        if light.emitter is None or light.emitter in tables["emitters"]
    }
    is_deep = any(part.preset.space == "3d" or _leaves_the_plane(part) for part in parts)
    return outermost.replace(space="3d" if is_deep else "2d", **tables)


def _renamed(table: TableT, prefix: str) -> TableT:
    if not prefix:
        return table
    names = {key: table.stated.get(key) for key in REFERENCES}
    changes: dict[str, object] = {key: f"{prefix}{name}" for key, name in names.items() if name}
    if parents := getattr(table, "parent", ()):
        changes["parent"] = tuple(prefix + parent for parent in parents)
    return table.restated(changes)


def _leaves_the_plane(part: Part) -> bool:
    positions = [link.position for link in part.placement.links]
    times = [key.time for one in positions if isinstance(one, Keyframes) for key in one.keys]
    return any(part.placement.at(time).position.z for time in (0, *times))


def _lights(parts: Sequence[Part]) -> dict[str, Light]:
    """A light that follows no emitter counts once, and only if no preset around it has a light."""
    lights: dict[str, Light] = {}
    seen: set[Light] = set()
    for part in parts:
        is_lit = any(outer.preset.lights for outer in part.around())
        fresh = {
            name: light
            for name, light in part.preset.lights.items()
            if light.emitter or not (is_lit or light in seen)
        }
        seen.update(fresh.values())
        lights |= {part.prefix + name: _placed(light, part) for name, light in fresh.items()}
    return lights


def _placed(light: Light, part: Part) -> Light:
    pose = part.placement.at(part.start)
    if pose.rotation and (direction := light.direction or (light.emitter and FROM_BELOW)):
        light = light.replace(direction=pose.direction(direction))
    return _renamed(light, part.prefix).delayed(part.start)
