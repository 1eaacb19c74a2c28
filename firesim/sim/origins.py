"""Builds the tables that spawning reads: when each birth happens, and where its emitter then is."""

from typing import Any, NamedTuple

import numpy as np

from firesim.backend.buffers import Buffer, FloatField, VectorField, WordField
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, Words, floats, vec3
from firesim.effect.clock import SLACK
from firesim.effect.compile import Source
from firesim.effect.sweep import Front, strength_at
from firesim.sim.schedule import Due, Parents, birth_times

BRIEF = 0.05  # steps; too short a time from which to estimate a parent's velocity


class Births(Buffer):
    """Has a row for each dot, or for each row of a flame sheet."""

    key_low: WordField  # of the emitter, as its parent holds it
    key_high: WordField
    number: WordField
    born: WordField
    passes: WordField
    lead: FloatField
    strength: FloatField  # from 0 to 1, as the emitter ignites and dies down
    time: FloatField  # seconds into the period; only for a sheet
    elapsed: FloatField  # seconds since the emitter's start; only for a sweep


class Origins(Buffer):
    """The emitter at each birth. One that stands still and inherits nothing has no rows."""

    place: VectorField
    velocity: VectorField
    color: VectorField
    speed: FloatField  # the low end of a keyed range
    speed_width: FloatField
    wind: VectorField  # only the keyed winds, which the record of the air lacks
    breeze: VectorField


class Origin(NamedTuple):
    """What a particle takes from both tables."""

    born: Words
    lead: Floats
    passes: Words
    place: Vec3
    velocity: Vec3
    color: Vec3
    speed: Floats
    speed_width: Floats


@inline
def origin_of(births: Births, origins: Origins, at: Any) -> Origin:
    place = velocity = color = vec3(0.0, 0.0, 0.0)
    speed = width = floats(0.0)
    if len(origins):
        place, velocity, color = origins.place[at], origins.velocity[at], origins.color[at]
        speed, width = origins.speed[at], origins.speed_width[at]
    born, lead, passes = births.born[at], births.lead[at], births.passes[at]
    return Origin(born, lead, passes, place, velocity, color, speed, width)


@inline
def strength_of(births: Births, at: Any, sweep: Front, place: Vec3) -> Floats:
    """`place` counts from the origin of the emitter's shape."""
    strength: Floats = births.strength[at]
    if sweep.crosses:
        strength *= strength_at(sweep, place, births.elapsed[at])
    return strength


STANDING_STILL = Origins.zeros(0)


def birth_tables(source: Source, parents: Parents, due: Due) -> tuple[Births, Origins]:
    emitter, clock, particles = source.emitter, source.clock, parents.particles
    since = due.event + due.delay - particles.body.lead[due.parent]
    steps = np.ceil(since - SLACK)
    lead = np.maximum(steps - since, 0)
    born = steps.astype(np.int64) + particles.identity.born[due.parent].view(np.int32)
    births = Births(np.empty((Births.width, len(born)), np.float32, like=born))
    births.key_low, births.key_high = due.key
    births.number, births.born, births.lead, births.strength = due.number, born, lead, 1
    births.passes = particles.emitter.passes[due.parent] + bool(emitter.generations)
    if emitter.sheet:
        births.time = (born % clock.period - lead) * clock.tick
    seconds = due.event * clock.tick
    if emitter.sweep:  # each place has a strength of its own
        births.elapsed = seconds - emitter.start
    elif emitter.ignite and emitter.on == "birth":
        births.strength = np.minimum((seconds - emitter.start) / emitter.ignite, 1)
    if emitter.die_down and emitter.stop is not None and not emitter.sweep:
        births.strength = np.minimum((emitter.stop - seconds) / emitter.die_down, births.strength)
    keyed, speed = source.keyed, source.keyed.values.get("speed")
    if keyed.strength:
        gain = keyed.strength.at(birth_times(births.born, births.lead, clock))[0]
        is_parent = source.children and not emitter.rate  # a burst of parents cannot be thinned
        births.strength *= gain > 0 if is_parent else np.minimum(gain, 1)
    if source.sites and due.site is not None:
        births.strength *= source.sites.strength(due.site, seconds)
    is_timed = speed or keyed.winds.reaches_births or source.sites
    if parents.is_root and not (emitter.move or source.birth.inherit_color or is_timed):
        return births, STANDING_STILL
    origins = Origins(np.zeros((Origins.width, len(born)), np.float32, like=born))
    origins.color = particles.tint.color[:, due.parent] if len(particles.tint) else 1
    if not parents.is_root:
        with np.errstate(all="ignore"):  # a parent may have flown off to infinity
            origins.place, origins.velocity = _carried(source, parents, due)
    if source.sites:
        origins.place += source.sites.place[:, due.site]
    if emitter.move:
        _follow_move(source, seconds, origins)
    if speed:
        low, high = speed.at(birth_times(births.born, births.lead, clock))
        origins.speed, origins.speed_width = low, high - low
    if keyed.winds.reaches_births:
        winds = keyed.winds.at_births(birth_times(births.born, births.lead, clock))
        leeway, origins.wind, origins.breeze = winds
        origins.place += leeway
    return births, origins


def _carried(source: Source, parents: Parents, due: Due) -> tuple[np.ndarray, np.ndarray]:
    """Finds each parent's place and velocity at the birth, so a fast parent leaves no clumps."""
    particles, rows = parents.particles, due.parent
    own = particles.velocity.own[:, rows]
    if source.emitter.on == "hit":
        return particles.collision.place[:, rows], own
    position, age = particles.body.position[:, rows], parents.age[rows]
    latest = np.minimum(age, parents.end[rows])
    lived = np.maximum(latest - np.maximum(age - 1, 0), SLACK)
    pace = (position - particles.body.previous[:, rows]) / lived
    place = position - pace * np.minimum(np.maximum(latest - due.event, 0), lived)
    return place, np.where(lived > BRIEF, pace * source.clock.rate, own)


def _follow_move(source: Source, seconds: np.ndarray, origins: Origins) -> None:
    stops = zip(*source.emitter.move or (), strict=True)
    keys, offsets = (np.array(part, float, like=seconds) for part in stops)
    speeds = np.diff(offsets, axis=0) / np.diff(keys)[:, None]
    leg = keys.searchsorted(seconds - SLACK * source.clock.tick)
    origins.velocity += np.pad(speeds, ((1, 1), (0, 0)))[leg].T
    for axis in range(3):
        origins.place[axis] += np.interp(seconds, keys, offsets[:, axis])
