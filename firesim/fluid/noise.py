"""Makes the tile of noise that stirs the gas and gives it billows, and carries it with the gas.

Noise that followed the gas for ever would smear. So there are two sets, each laid afresh on every
other beat, and sliding with the gas's mean drift before and after. A set sinks as it ages, and
the higher one shows. Each place keeps the beat with a lag of its own, so no pulse is seen.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    floats,
    floor,
    fma,
    minimum,
    sqrt,
    vec3,
    where,
    wrapped,
    write,
)
from firesim.backend.threads import Pool
from firesim.fluid.grids import (
    Cells,
    Fields,
    Matrix,
    cell_count,
    place_of,
    sample_tiled,
    transformed,
)
from firesim.maths.random import mix
from firesim.maths.vector import dot, vector

SIDE = 48  # cells of the tile
LOBES, BUDS = 60, 600  # round bumps in the tile, large and small
BUD_HEIGHT = 0.42  # of the small ones, beside the large
SINKING = 1.75  # deviations by which a set is lowered, twice over by its end
JUMP = (0.8191725, 0.6710436, 0.5497005)  # from one set to the next; these never line up
SPREAD = 32.0  # cells, over which the jumps scatter the sets


class Tile(NamedTuple):
    """Each cell's number is the billows' height. Everything has a deviation of 1."""

    swirls: Cells  # x and y are smooth, and z is a finer mottle
    slopes: Cells  # of the height, for each whole tile


class Beat(Record):
    time: float  # in beats
    steps: float  # of one beat
    period: float  # beats after which the sets repeat; even
    origin: Triple  # where the volume's first cell is in the noise


class Sets(NamedTuple):
    """The two sets at some places."""

    even: Vec3  # how far each has moved
    odd: Vec3
    lead: Floats  # how much further the odd one has sunk
    sunk: Floats  # the even one
    share: Floats  # of the odd one, in what is mixed


@inline
def sets_at(beat: Beat, drift: Vec3, lag: Floats) -> Sets:
    clock = (beat.time + lag) * 0.5
    even, odd = floor(clock + 0.5) * 2.0, fma(floor(clock), 2.0, 1.0)
    age = absolute(fma(clock, 2.0, -even))
    youth, sunk = 1.0 - age, _sunk(age)
    share = fma(0.46 * age * youth, youth - age, age)  # so that they change at an even rate
    return Sets(
        _moved(beat, even, drift), _moved(beat, odd, drift), _sunk(youth) - sunk, sunk, share
    )


@inline
def _sunk(age: Floats) -> Floats:
    square = age * age
    fourth = square * square
    return fma(fourth * fourth, fourth, square) * SINKING


@inline
def _moved(beat: Beat, number: Floats, drift: Vec3) -> Vec3:
    turn = number - floor((number + 0.5) / beat.period) * beat.period
    start = fma(wrapped(vec3(JUMP[0], JUMP[1], JUMP[2]) * turn), SPREAD, vector(beat.origin))
    return fma(drift, (number - beat.time) * beat.steps, start)


@inline
def billow(tile: Tile, sets: Sets, place: Vec3, frequency: float) -> tuple[Vec3, Floats]:
    """The mixed swirls, and the height of the higher set."""
    even, even_height = sample_tiled(tile.swirls, (place + sets.even) * frequency)
    odd, odd_height = sample_tiled(tile.swirls, (place + sets.odd) * frequency)
    odd_height -= sets.lead
    evened = 1.0 / sqrt(fma(sets.share * 2.0, sets.share - 1.0, 1.0))  # a mix varies less
    height = where(odd_height > even_height, odd_height, even_height) - sets.sunk
    return fma(odd - even, sets.share, even) * evened, height


@inline
def billow_slope(tile: Tile, sets: Sets, place: Vec3, frequency: float) -> tuple[Vec3, Floats]:
    """The higher set's slope for each cell, and its height."""
    even, even_height = sample_tiled(tile.slopes, (place + sets.even) * frequency)
    odd, odd_height = sample_tiled(tile.slopes, (place + sets.odd) * frequency)
    is_odd = odd_height - sets.lead > even_height
    height = where(is_odd, odd_height - sets.lead, even_height) - sets.sunk
    return where(is_odd, odd, even) * frequency, height


@kernel
def nearest_points(points: Matrix, reach: float, out: Fields, first: int, last: int) -> None:
    """The distance to the nearest of some points in a unit cube that wraps, up to `reach`."""
    for at in range(first, min(last, cell_count(out)), LANES):
        place, square = place_of(out, at) * (1.0 / SIDE), floats(reach * reach)
        y = np.float32(at // (SIDE * SIDE)) * (1.0 / SIDE)
        for index in range(points.shape[0]):
            if abs(abs(points[index, 1] - y) - 0.5) > 0.5 - reach:
                point = vec3(points[index, 0], points[index, 1], points[index, 2])
                offset = wrapped(place - point)
                square = minimum(dot(offset, offset), square)
        write(out, at, sqrt(square))


@cache
def tile() -> Tile:
    """The same for every effect, which starts at its own place in it."""
    pool, cube = Pool(1), (SIDE,) * 3
    draws = mix(mix(np.arange(1, 4 * SIDE**3 + 1, dtype=np.uint32))).astype(np.float32) * 2.0**-32
    white, points = draws.reshape(4, *cube) - 0.5, draws[: 3 * (LOBES + BUDS)].reshape(-1, 3)

    def smooth(fields: np.ndarray, sigma: float) -> np.ndarray:
        gaps = (np.subtract.outer(np.arange(SIDE), np.arange(SIDE)) + SIDE / 2) % SIDE - SIDE / 2
        matrix = np.exp(-0.5 * np.minimum((gaps / sigma) ** 2, 40)).astype(np.float32)
        for axis in range(3):
            fields = transformed(fields, axis, matrix, pool)
        return np.stack([*map(_standardised, fields)])

    def bumps(centres: np.ndarray) -> np.ndarray:
        out = np.empty((1, *cube), np.float32)
        pool.rows(nearest_points, out.size, out.size, centres, 1.2 / len(centres) ** (1 / 3), out)
        return _standardised(-(out[0].astype(float) ** 1.7))

    height = _standardised(bumps(points[:LOBES]) + BUD_HEIGHT * bumps(points[LOBES:]))
    x, y, broad = smooth(white[1:], 2.0)
    mottle = _standardised(broad + 0.7 * smooth(white[:1], 0.9)[0])
    slopes = ((np.roll(height, -1, a) - np.roll(height, 1, a)) * (SIDE / 2) for a in (1, 0, 2))
    tiles = (np.stack([*three, height], axis=3) for three in ((x, y, mottle), slopes))
    return Tile(*(np.pad(one, [(0, 1)] * 3 + [(0, 0)], "wrap") for one in tiles))


def _standardised(field: np.ndarray) -> np.ndarray:
    """In double precision, so that every CPU rounds it to the same floats."""
    field = field.astype(float)
    return np.asarray((field - field.mean()) / field.std(), np.float32)
