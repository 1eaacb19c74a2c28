"""Works out what holds at each birth, and fills the rows of the new particles.

Flame sheets share `launch` and `initialise`.
"""

from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, VectorField, WordField
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    fma,
    maximum,
    sqrt,
    vec3,
    where,
)
from firesim.effect.birth import Birth, Front, strength_at
from firesim.effect.clock import SLACK
from firesim.effect.compile import Source
from firesim.effect.components import FOREVER, UNTOUCHED, Particles
from firesim.effect.forces import Dynamics, State
from firesim.effect.keyed import Keyed
from firesim.effect.look import COLOR, picked
from firesim.effect.shapes import CONE, POINT, SHAPE, SpawnPoints, in_region
from firesim.maths.curves import at_birth, at_birth3
from firesim.maths.elementary import cosine, sine
from firesim.maths.random import Key, descend, slot, uniform, uniform3
from firesim.maths.vector import unit, vector
from firesim.scene.parts import SMALLEST
from firesim.sim.schedule import Due, Parents, birth_times, drawn

BRIEF = 0.05  # steps; too short a time from which to estimate a parent's velocity
SPARSEST = 1e-3  # of a sheet's greatest rate

HEADING, SPARED = slot("heading"), slot("spared")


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
        strength = source.sites.strength(due.site, seconds)
        births.strength *= np.sqrt(strength) if emitter.sheet else strength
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


def apply_keyframes(
    source: Source, parents: Parents, due: Due, births: Births, particles: Particles
) -> None:
    keyed, emitter = source.keyed, source.emitter
    if not (keyed.values or keyed.strength or len(particles.birth_pose)):
        return
    seconds = birth_times(births.born, births.lead, source.clock)

    def spread(values: np.ndarray) -> np.ndarray:
        """Repeats each birth's value for all the particles of that birth."""
        return values.astype(np.float32).repeat(source.per_birth, axis=-1)

    for name in keyed.values.keys() & {"size", "intensity"}:
        low, high = spread(keyed.values[name].at(seconds))
        if any(span.low < span.high for _, span, _ in emitter.keyframes[name].keys):
            key = particles.identity.key_low, particles.identity.key_high
            low = low + drawn(key, slot(name)) * (high - low)
        setattr(particles.initial, name, low)
    if "color" in keyed.values:
        color = spread(keyed.values["color"].at(seconds))
        particles.tint.color *= color[:3]
        particles.tint.alpha = color[3]
    if keyed.strength and not source.children:
        # Below 1 there are fewer dots, by their strength. A flame is lower as well.
        strength = np.maximum(keyed.strength.at(seconds)[0], SMALLEST if emitter.sheet else 1)
        particles.lifetime.end *= (longer := spread(np.sqrt(strength)))
        particles.lifetime.pace /= longer
    gaps = seconds * 0 + (1 / emitter.rate if emitter.sheet and emitter.rate else 0)
    if emitter.sheet and "rate" in keyed.values:
        sparse = 1 / np.maximum(keyed.values["rate"].at(seconds)[0] / emitter.rate, SPARSEST)
        particles.initial.spacing, gaps = spread(sparse), gaps * sparse
    if source.sites and due.site is not None:
        particles.birth_pose.columns[:] = spread(source.sites.poses(due.site))
        if emitter.sheet:  # a weak flame is faint as well as low, or it would be a bright stub
            gain = source.sites.strength(due.site, seconds) * source.sites.gain[due.site]
            particles.patch.mottle *= spread(gain)
    elif keyed.links and parents.is_root:
        now, before = _frames(keyed, seconds), _frames(keyed, seconds - gaps)
        particles.birth_pose.columns[:] = spread(np.concatenate([now, before - now]))
    elif len(particles.birth_pose):
        particles.birth_pose.columns[:] = spread(
            parents.particles.birth_pose.columns[:, due.parent]
        )


def _frames(keyed: Keyed, seconds: np.ndarray) -> np.ndarray:
    """Returns the rows of a `Basis` at each time: its origin, and then its axes."""
    x = y = z = angle = seconds * 0
    size = angle + 1
    for position, rotation, scale in keyed.links:
        cos, sin, (right, up, front) = np.cos(angle), np.sin(angle), position.at(seconds) * size
        x, y, z = x + cos * right - sin * up, y + sin * right + cos * up, z + front
        angle = angle + rotation.at(seconds)[0] * (np.pi / 180)
        size = np.maximum(size * scale.at(seconds)[0], SMALLEST)
    return np.stack([x, y, z, np.cos(angle) * size, np.sin(angle) * size, size])


class Spawning(NamedTuple):
    birth: Birth
    points: SpawnPoints
    dynamics: Dynamics
    births: Births
    origins: Origins


@kernel
def spawn(spawning: Spawning, particles: Particles, first: int, last: int) -> None:
    birth, points, _, births, origins = spawning
    for row in range(first, last, LANES):
        key = descend((births.key_low[row], births.key_high[row]), births.number[row])
        seconds = at_birth(birth.lifetime, key) if birth.mortal else floats(FOREVER)
        draws, offset, form = uniform3(key, SHAPE), vec3(0.0, 0.0, 0.0), birth.region.closed_form
        if form != POINT:
            offset = in_region(birth.region, points, key, draws)
        way = vector(birth.direction)
        if birth.half_spread > 0.0:  # a cone's particles lean the way that they lie from its axis
            way = heading(birth, draws if form == CONE else uniform3(key, HEADING))
        origin = origin_of(births, origins, row)
        speed, distance = launch(birth, key, origin, seconds)
        velocity = fma(way, speed, at_birth3(birth.velocity, key))
        velocity = fma(unit(offset), at_birth(birth.outward, key), velocity)
        velocity = fma(origin.velocity, birth.inherit_velocity, velocity)
        place = fma(way, distance, origin.place + at_birth3(birth.position, key) + offset)
        strength = strength_of(births, row, birth.sweep, offset)
        seconds = where(uniform(key, SPARED) < strength, seconds, -1.0)
        initialise(spawning, particles, row, Newborn(key, origin, State(place, velocity), seconds))


@inline
def heading(birth: Birth, draws: Vec3) -> Vec3:
    """Draws a direction uniformly over the spread: a fan in 2D, or a spherical cap in 3D."""
    direction, side = vector(birth.direction), vector(birth.region.side)
    if birth.region.flat:
        turns = fma(draws.y, 2.0, -1.0) * birth.half_spread
        return direction * cosine(turns) + side * sine(turns)
    half = sine(floats(birth.half_spread * 0.5))
    drop = 2.0 * half * half * draws.x  # 1 - cos, which stays precise for a narrow cone
    ring = side * cosine(draws.y) + vector(birth.front) * sine(draws.y)
    return direction * (1.0 - drop) + ring * sqrt(maximum(drop * (2.0 - drop), 0.0))


@inline
def launch(birth: Birth, key: Key, origin: Origin, lifetime: Floats) -> tuple[Floats, Floats]:
    """Returns a particle's speed along its heading, and how far along it the particle starts."""
    speed, distance = at_birth(birth.speed, key), at_birth(birth.distance, key)
    if birth.keyed_speed:
        speed = fma(uniform(key, birth.speed.slot), origin.speed_width, origin.speed)
    if birth.travels:
        speed += (at_birth(birth.distance_end, key) - distance) / maximum(lifetime, 1e-6)
    return speed, distance


class Newborn(NamedTuple):
    key: Key
    origin: Origin
    state: State
    lifetime: Floats  # seconds; if that is negative, it never shows


@subroutine
def initialise(spawning: Spawning, particles: Particles, row: int, newborn: Newborn) -> None:
    """Writes the components that particles of any kind may have."""
    birth, dynamics, identity = spawning.birth, spawning.dynamics, particles.identity
    key, origin, (place, velocity), seconds = newborn
    depth, steps = vec3(1.0, 1.0, 0.0 if birth.region.flat else 1.0), seconds * dynamics.clock.rate
    identity.key_low[row], identity.key_high[row] = key
    identity.born[row], particles.body.lead[row] = origin.born, origin.lead
    particles.body.position[row] = particles.body.previous[row] = place * depth
    particles.velocity.own[row] = velocity * depth
    particles.lifetime.pace[row], particles.lifetime.end[row] = 1.0 / maximum(steps, 1e-6), steps
    particles.emitter.passes[row], particles.anchor.place[row] = origin.passes, origin.place
    particles.collision.age[row], particles.collision.state[row] = -1.0, UNTOUCHED
    if len(particles.heading):
        particles.heading.way[row] = unit(velocity * depth)
    if len(particles.tint):
        color, particles.tint.alpha[row] = picked(birth.colors, key, COLOR)
        particles.tint.color[row] = color * origin.color if birth.inherit_color else color
    for sample in range(dynamics.history.samples):
        particles.history.place[sample, row] = place * depth
