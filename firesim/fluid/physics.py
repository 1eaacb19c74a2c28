"""The kernels of one step of the gas. Lengths are in cells, and times in steps.

Velocity is stored as its difference from the wind, so clean air is all zeros. The floor is shut
and the other walls are open. Lines along z run on into each other, through walls that are clean.
"""

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    floor,
    fma,
    maximum,
    minimum,
    prefetch,
    read,
    some,
    sqrt,
    vec3,
    where,
    write,
)
from firesim.fluid.grids import (
    Cells,
    Fields,
    Matrix,
    Space,
    cell_count,
    place_of,
    read3,
    sample_tiled,
    write3,
)
from firesim.maths.elementary import clamp, saturate
from firesim.maths.solids import Solids, may_touch, surface
from firesim.maths.vector import cross, length, unit, vector

# The fields of the gas, after the three of its velocity. The first three are what is seen.
SOOT, DUST, GLOW, HEAT, FUEL, FIELD_COUNT = range(3, 9)
FASTEST = 1.999  # cells a step; the reach of `advect`
TRACE = 1e-4  # less than this of anything is nothing
STIRRING_SIZE = 29.0  # cells to a tile of the noise that stirs


class Wind(Record):
    velocity: Triple
    height: float  # from which it blows in full


class Physics(Record):
    corner: Triple  # the window's first cell in the box
    lift: float
    confinement: float
    stirring: float
    stirred_from: Triple  # a place in the noise, which moves
    # The shares that a step leaves.
    fuel_left: float
    glow_left: float
    smoke_left: float


@inline
def wind_at(wind: Wind, y: Floats) -> Vec3:
    """The ground slows it."""
    return vector(wind.velocity) * sqrt(saturate((y + 1.0) / wind.height))


@inline
def line_along(fields: np.ndarray, axis: int, at: int) -> tuple[int, int, int]:
    """Along y, x or z: the stride, and how many cells may be read before and after the packet."""
    _, high, wide, deep = fields.shape
    if axis == 2:  # the first and last lines lie in walls, and do without
        return 1, deep * (at >= deep), deep * (at < cell_count(fields) - deep)
    stride, side = (wide * deep, high) if axis == 0 else (deep, wide)
    before = at // stride % side
    return stride, before, side - 1 - before


@inline
def neighbours(fields: np.ndarray, axis: int, at: int) -> tuple[int, int]:
    stride, before, after = line_along(fields, axis, at)
    return at - stride * min(before, 1), at + stride * min(after, 1)


@inline
def gradient(fields: np.ndarray, field: int, at: int) -> Vec3:
    start = field * cell_count(fields)
    (down, up), (left, right) = neighbours(fields, 0, at), neighbours(fields, 1, at)
    back, front = neighbours(fields, 2, at)
    after = vec3(read(fields, start + right), read(fields, start + up), read(fields, start + front))
    before = vec3(
        read(fields, start + left), read(fields, start + down), read(fields, start + back)
    )
    return (after - before) * 0.5


@kernel
def advect(
    gas: Fields,
    wind: Wind,
    axis: int,
    steps: float,
    old: Fields,
    new: Fields,
    first: int,
    last: int,
) -> None:
    """Carries every field of `old` along one axis, by the velocity of `gas`. `new` may be `gas`.

    Each cell takes the value from where its gas came, by a cubic through the four nearest cells,
    held between the nearest two. That keeps edges sharp, and makes no new extremes.
    """
    count, component = cell_count(old), 1 - axis if axis < 2 else 2
    _, high, wide, deep = old.shape
    for row in range(first, last, LANES):
        line, z = divmod(row, deep)
        y, x = divmod(line, wide)
        if axis == 0:  # going up each column keeps the cells above and below in the cache
            x, y = divmod(line, high)
        at, blown = (y * wide + x) * deep + z, wind_at(wind, floats(y))
        speed = read(gas, component * count + at)
        speed += blown.y if axis == 0 else blown.x if axis == 1 else blown.z
        came_from = clamp(speed, -FASTEST, FASTEST) * -steps
        whole = floor(came_from)
        t, is_ahead = came_from - whole, whole >= 0.0
        is_odd = where(is_ahead, whole, whole + 2.0) > 0.5
        bend = t * (t - 1.0) * (1.0 / 6.0)
        bend_before, bend_after = bend * (2.0 - t), bend * (t + 1.0)
        stride, before, after = line_along(old, axis, at)
        back = -stride * min(before, 3), -stride * min(before, 2), -stride * min(before, 1)
        on = stride * min(after, 1), stride * min(after, 2), stride * min(after, 3)
        ahead = stride if axis == 0 else deep
        for field in range(old.shape[0]):
            here = field * count + at
            prefetch(old, here + ahead + on[2])
            prefetch(new, here + ahead)
            last_one, own, next_one = (
                read(old, here + back[2]),
                read(old, here),
                read(old, here + on[0]),
            )
            p = where(is_ahead, last_one, read(old, here + back[0]))
            q = where(is_ahead, own, read(old, here + back[1]))
            r = where(is_ahead, next_one, last_one)
            s = where(is_ahead, read(old, here + on[1]), own)
            u = where(is_ahead, read(old, here + on[2]), next_one)
            a, b, c, d = (
                where(is_odd, q, p),
                where(is_odd, r, q),
                where(is_odd, s, r),
                where(is_odd, u, s),
            )
            rise = c - b
            value = fma(
                bend_before, rise - (b - a), fma(bend_after, (d - c) - rise, fma(rise, t, b))
            )
            write(new, here, clamp(value, minimum(b, c), maximum(b, c)))


@kernel
def measure_vorticity(gas: Fields, vorticity: Fields, first: int, last: int) -> None:
    """The curl of the velocity, and then its length."""
    for at in range(first, last, LANES):
        u, v, w = gradient(gas, 0, at), gradient(gas, 1, at), gradient(gas, 2, at)
        curl = vec3(w.y - v.z, u.z - w.x, v.x - u.y)
        write3(vorticity, at, curl)
        write(vorticity, 3 * cell_count(gas) + at, length(curl))


@kernel
def accelerate(
    physics: Physics, noise: Cells, vorticity: Fields, gas: Fields, first: int, last: int
) -> None:
    """Adds buoyancy, vorticity confinement and stirring; burns, cools, and cleans the walls."""
    count, (_, high, wide, deep) = cell_count(gas), gas.shape
    for at in range(first, last, LANES):
        place, velocity = place_of(gas, at), read3(gas, at)
        velocity += vec3(0.0, read(gas, HEAT * count + at) * physics.lift, 0.0)
        smoky = read(gas, SOOT * count + at) + read(gas, DUST * count + at) > TRACE
        if some(smoky):
            confined = cross(unit(gradient(vorticity, 3, at)), read3(vorticity, at))
            where_stirred = (place + vector(physics.corner)) * (1.0 / STIRRING_SIZE)
            swirl, _ = sample_tiled(noise, where_stirred + vector(physics.stirred_from))
            stirring = minimum(read(vorticity, 3 * count + at), 1.0) * physics.stirring
            velocity += where(smoky, fma(swirl, stirring, confined * physics.confinement), 0.0)
        inside = (place.x > 0.0) & (place.x < wide - 1) & (place.z > 0.0) & (place.z < deep - 1)
        write3(gas, at, where(inside, clamp(velocity, -FASTEST, FASTEST), 0.0))
        inside &= place.y < high - 1
        for field in range(SOOT, FIELD_COUNT):
            left = physics.glow_left if field == GLOW else physics.smoke_left
            amount = read(gas, field * count + at) * (physics.fuel_left if field == FUEL else left)
            kept = inside & (amount * amount > TRACE * TRACE)
            write(gas, field * count + at, where(kept, amount, 0.0))


@kernel
def measure_divergence(gas: Fields, swelling: float, out: Fields, first: int, last: int) -> None:
    """Less what the burning fuel is meant to make."""
    count, floor_cells = cell_count(gas), gas.shape[2] * gas.shape[3]
    for at in range(first, last, LANES):
        total = gradient(gas, 0, at).x + gradient(gas, 1, at).y + gradient(gas, 2, at).z
        if at < floor_cells:  # below the floor the flow is its mirror image
            total += read(gas, count + at)
        write(out, at, fma(read(gas, FUEL * count + at), -swelling, total))


@kernel
def solve_columns(
    eigenvalues: Matrix, waves: Fields, factors: Fields, first: int, last: int
) -> None:
    """Poisson's equation up each column, for one sine wave across the floor, by elimination."""
    high, stride = waves.shape[1], waves.shape[2] * waves.shape[3]
    for column in range(first, last, LANES):
        diagonal, factor, value = read(eigenvalues, column) - 2.0, floats(-1.0), floats(0.0)
        for level in range(high):
            at, factor = level * stride + column, 1.0 / (diagonal - factor)
            value = _flushed((read(waves, at) - value) * factor)
            write(factors, at, factor)
            write(waves, at, value)
        value = floats(0.0)
        for level in range(high):
            at = (high - 1 - level) * stride + column
            value = _flushed(fma(value, -read(factors, at), read(waves, at)))
            write(waves, at, value)


@inline
def _flushed(value: Floats) -> Floats:
    """Short waves die away quickly with height, into denormals, which are slow."""
    return where(value * value > 1e-24, value, 0.0)


@kernel
def subtract_gradient(pressure: Fields, gas: Fields, first: int, last: int) -> None:
    for at in range(first, last, LANES):
        write3(gas, at, read3(gas, at) - gradient(pressure, 0, at))


@kernel
def mark_solids(solids: Solids, space: Space, out: Fields, first: int, last: int) -> None:
    """1 where a cell's centre is within half a cell of a solid."""
    cell = space.cell
    for at in range(first, last, LANES):
        place, solid = fma(place_of(out, at), cell, vector(space.corner)), floats(0.0)
        # The lowest cells lie on the ground, which is not in their way.
        place = vec3(place.x, maximum(place.y, space.floor + 0.6 * cell), place.z)
        for index in range(solids.count):
            if may_touch(solids.each[index], place, floats(cell)):
                solid = where(surface(solids.each[index], place)[0] < 0.5 * cell, 1.0, solid)
        write(out, at, solid)


@kernel
def clear_solids(
    solid: Fields, wind: Wind, rebound: float, gas: Fields, first: int, last: int
) -> None:
    """A solid holds no gas. What flowed in it is stopped, or a share of it turned back."""
    count = cell_count(gas)
    for at in range(first, last, LANES):
        inside = read(solid, at) > 0.0
        if some(inside):
            velocity, blown = read3(gas, at), wind_at(wind, place_of(gas, at).y)
            write3(gas, at, where(inside, fma(velocity + blown, -rebound, -blown), velocity))
            for field in range(SOOT, FIELD_COUNT):
                write(gas, field * count + at, where(inside, 0.0, read(gas, field * count + at)))
