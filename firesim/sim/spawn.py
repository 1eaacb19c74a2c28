"""Fills the rows of new particles. Flame sheets share `launch` and `initialise`."""

from typing import NamedTuple

from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import LANES, Floats, Vec3, floats, fma, maximum, sqrt, vec3, where
from firesim.effect.birth import Birth
from firesim.effect.colors import COLOR, picked
from firesim.effect.components import UNTOUCHED, Particles
from firesim.effect.forces import Dynamics, State
from firesim.effect.shapes import CONE, POINT, SHAPE, SpawnPoints, in_region
from firesim.effect.tracks import at_birth3
from firesim.maths.curves import at_birth
from firesim.maths.elementary import cosine, sine, unit, vector
from firesim.maths.random import Key, descend, slot, uniform, uniform3
from firesim.sim.life import FOREVER
from firesim.sim.origins import Births, Origin, Origins, origin_of, strength_of

HEADING, SPARED = slot("heading"), slot("spared")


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
