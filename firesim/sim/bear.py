"""The system that fills the rows of new plain particles."""

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    load,
    maximum,
    sqrt,
    store,
    vec3,
    where,
    words,
)
from firesim.effect import birth as shapes
from firesim.effect import seats as seat
from firesim.effect.birth import Birth
from firesim.effect.clock import Clock
from firesim.effect.components import (
    BORN,
    END,
    HIT,
    KEY,
    LEAD,
    PACE,
    POSITION,
    PREVIOUS,
    STATE,
    UNTOUCHED,
    Particles,
)
from firesim.effect.tracks import Track3
from firesim.maths.curves import at_birth
from firesim.maths.elementary import cosine, sine
from firesim.maths.random import Key, descend, slot, uniform, uniform3
from firesim.maths.vector import gather3, load3, on_sphere, store3, unit, vector
from firesim.sim import origins as origin
from firesim.sim.life import COLOR, FOREVER, picked
from firesim.sim.origins import Origins

SHAPE, HEADING, SPARED = slot("shape"), slot("heading"), slot("spared")


@subroutine
def at_birth3(track: Track3, key: Key) -> Vec3:
    return vec3(at_birth(track.x, key), at_birth(track.y, key), at_birth(track.z, key))


@inline
def in_shape(birth: Birth, seats: Columns, key: Key, draws: Vec3) -> Vec3:
    """A place in the shape, uniform over its length, area or volume."""
    if birth.shape == shapes.LINE:
        return vector(birth.extent) * (draws.x - 0.5)
    if birth.shape == shapes.BOX:
        return vector(birth.extent) * (draws - 0.5)
    if birth.shape == shapes.SEATED:
        chosen = words(draws.x * seats.shape[1])
        place = fma(gather3(seats, seat.STEP, chosen), draws.y, gather3(seats, seat.POINT, chosen))
        return fma(gather3(seats, seat.OUT, chosen), draws.z, place)
    if birth.shape == shapes.SPHERE and not birth.flat:
        # The greatest of three draws is spread like the cube root of one.
        depth = maximum(draws.z, maximum(uniform(key, SHAPE + 3), uniform(key, SHAPE + 4)))
        return on_sphere(fma(draws.x, 2.0, -1.0), draws.y) * (depth * birth.radius)
    if birth.shape == shapes.CONE and birth.flat:
        return vector(birth.side) * (fma(draws.y, 2.0, -1.0) * birth.radius)
    radius = (floats(1.0) if birth.shape == shapes.RING else sqrt(draws.x)) * birth.radius
    return (
        vector(birth.plane_x) * cosine(draws.y) + vector(birth.plane_y) * sine(draws.y)
    ) * radius


@inline
def heading(birth: Birth, draws: Vec3) -> Vec3:
    """Uniform over the fan, or in 3D over the cap of the sphere."""
    if birth.flat:
        turns = fma(draws.y, 2.0, -1.0) * birth.half_spread
        return vector(birth.direction) * cosine(turns) + vector(birth.side) * sine(turns)
    half = sine(floats(birth.half_spread * 0.5))
    drop = 2.0 * half * half * draws.x  # 1 - cos, which stays precise for a narrow cone
    ring = vector(birth.side) * cosine(draws.y) + vector(birth.front) * sine(draws.y)
    return vector(birth.direction) * (1.0 - drop) + ring * sqrt(maximum(drop * (2.0 - drop), 0.0))


@subroutine
def settle(
    birth: Birth,
    particles: Particles,
    row: int,
    key: Key,
    place: Vec3,
    velocity: Vec3,
    steps: Floats,
) -> None:
    """Writes what particles of every kind start with. One whose life is negative never shows."""
    depth = vec3(1.0, 1.0, 0.0 if birth.flat else 1.0)
    store(particles.identity, KEY, row, key[0])
    store(particles.identity, KEY + 1, row, key[1])
    store3(particles.body, POSITION, row, place * depth)
    store3(particles.body, PREVIOUS, row, place * depth)
    store3(particles.velocity, 0, row, velocity * depth)
    store(particles.lifetime, PACE, row, 1.0 / maximum(steps, 1e-6))
    store(particles.lifetime, END, row, steps)
    for sample in range(birth.trail_samples):
        store3(particles.trail, 3 * sample, row, place * depth)


@subroutine
def tint(birth: Birth, particles: Particles, row: int, key: Key, inherited: Vec3) -> None:
    color, alpha = picked(birth.colors, key, COLOR)
    store3(particles.tint, 0, row, color * inherited if birth.inherit_color else color)
    store(particles.tint, 3, row, alpha)


@kernel
def bear(
    birth: Birth,
    clock: Clock,
    seats: Columns,
    origins: Origins,
    particles: Particles,
    first: int,
    last: int,
) -> None:
    names, times, places = origins
    for row in range(first, last, LANES):
        held = load(names, origin.KEY, row), load(names, origin.KEY + 1, row)
        key = descend(held, load(names, origin.NUMBER, row))
        seconds = at_birth(birth.lifetime, key) if birth.mortal else floats(FOREVER)
        draws, offset = uniform3(key, SHAPE), vec3(0.0, 0.0, 0.0)
        if birth.shape != shapes.POINT:
            offset = in_shape(birth, seats, key, draws)
        way = vector(birth.direction)
        if birth.half_spread > 0.0:  # a cone's particles lean the way that they lie from its axis
            way = heading(birth, draws if birth.shape == shapes.CONE else uniform3(key, HEADING))
        speed, distance = at_birth(birth.speed, key), at_birth(birth.distance, key)
        if birth.travels:
            speed += (at_birth(birth.distance_end, key) - distance) / maximum(seconds, 1e-6)
        velocity = fma(way, speed, at_birth3(birth.velocity, key))
        velocity = fma(unit(offset), at_birth(birth.outward, key), velocity)
        velocity = fma(load3(places, origin.VELOCITY, row), birth.inherit_velocity, velocity)
        source = load3(places, origin.PLACE, row)
        place = fma(way, distance, source + at_birth3(birth.position, key) + offset)
        spared = uniform(key, SPARED) < load(times, origin.VIGOUR, row)
        settle(
            birth, particles, row, key, place, velocity, where(spared, seconds * clock.rate, -1.0)
        )
        store(particles.identity, BORN, row, load(names, origin.BORN, row))
        store(particles.body, LEAD, row, load(times, origin.LEAD, row))
        store(particles.emitter, 0, row, load(names, origin.PASSES, row))
        store3(particles.anchor, 0, row, source)
        store(particles.contact, HIT, row, -1.0)
        store(particles.contact, STATE, row, UNTOUCHED)
        if particles.tint.shape[1]:
            tint(birth, particles, row, key, load3(places, origin.TINT, row))
