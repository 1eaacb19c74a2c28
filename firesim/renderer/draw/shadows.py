"""Finds the optical depth of the smoke between any point and one light.

Smoke's mass is spread on a grid that faces the light, and summed away from it slice by slice. The
grid's cells keep their size and place from frame to frame, so shadows do not swim.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import (
    Buffer,
    Columns,
    FloatArray,
    FloatField,
    Index,
    Record,
    Triple,
    VectorField,
    WordArray,
)
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    evens,
    floor,
    fma,
    gather_pairs,
    lane_numbers,
    load,
    maximum,
    minimum,
    some,
    store,
    vec3,
    where,
    words,
    write,
)
from firesim.backend.threads import Pool
from firesim.maths.elementary import clamp
from firesim.maths.vector import dot, frame, load3, store3, vector

CORNERS = 8
MOST_CELLS = 128  # each way from the camera's target; smoke beyond that takes the edge's shadow


class Lattice(NamedTuple):
    """Where the cells of every light's grid lie."""

    origin: Sequence[float]  # a corner of one cell
    centre: Sequence[float]  # of the region that has cells
    cell: float
    bias: float


class Grid(Record):
    across: Triple  # the axes, in cells per unit
    down: Triple
    away: Triple
    corner: Triple
    last: Triple  # the last place that has a cell after it on every axis
    line: int  # cells
    slice: int
    size: int  # 0 for a light that casts no shadow
    cell: float
    bias: float  # cells nearer the light from which a sample's own depth is read


class Casters(Buffer):
    """Points that cast shadows, in world units. A missing one is at NaN."""

    place: VectorField
    mass: FloatField  # the area that it blocks


MASS = Casters.fields["mass"].offset


@inline
def facing(grid: Grid, place: Vec3) -> Vec3:
    x, y = dot(place, vector(grid.across)), dot(place, vector(grid.down))
    return vec3(x, y, dot(place, vector(grid.away)))


@inline
def cell_of(grid: Grid, place: Vec3, nearer: float) -> tuple[Words, Vec3]:
    """The first of the eight cells around a point, and the shares of the later ones."""
    at = facing(grid, place) - vec3(0.0, 0.0, nearer) - vector(grid.corner)
    at = clamp(at, 0.0, vector(grid.last))
    cells = words(at.x) + words(at.y) * grid.line + words(at.z) * grid.slice
    return cells, at - floor(at)


@inline
def pair_sums(columns: np.ndarray, field: int, row: int) -> Floats:
    first = evens(load(columns, field, row), load(columns, field, row + LANES))
    return first + evens(load(columns, field, row + 1), load(columns, field, row + LANES + 1))


@kernel
def pair_up(casters: Columns, pairs: Columns, first: int, last: int) -> None:
    """Merges each two neighbouring casters into one. Both tables are the columns of `Casters`."""
    for row in range(first, last, LANES):
        for field in range(MASS + 1):
            store(
                pairs,
                field,
                row,
                pair_sums(casters, field, 2 * row) * (1.0 if field == MASS else 0.5),
            )


@kernel
def widen_bounds(grid: Grid, samples: Casters, lowest: Columns, highest: Columns) -> None:
    """Widens each lane's bounds along the grid's axes. NaN changes nothing."""
    low, high = load3(lowest, 0, 0), load3(highest, 0, 0)
    for row in range(0, len(samples), LANES):
        at = where(lane_numbers() + row < len(samples), facing(grid, samples.place[row]), np.nan)
        low, high = minimum(at, low), maximum(at, high)
    store3(lowest, 0, 0, low)
    store3(highest, 0, 0, high)


@inline
def spread_across(parts: np.ndarray, at: int, mass: Floats, share: Floats) -> None:
    write(parts, at * LANES, mass * (1.0 - share))
    write(parts, (at + 1) * LANES, mass * share)


@inline
def add_across(depths: np.ndarray, cell: Index, parts: np.ndarray, at: int) -> None:
    depths[np.uint64(cell)] += parts[np.uint64(at)]
    depths[np.uint64(cell + 1)] += parts[np.uint64(at + LANES)]


@kernel
def deposit(
    grid: Grid,
    samples: Casters,
    depths: FloatArray,
    cells: WordArray,
    parts: FloatArray,
) -> None:
    """`cells` and `parts` are work space: each lane's first cell, and its mass in all eight."""
    line, slice_ = grid.line, grid.slice
    for row in range(0, len(samples), LANES):
        mass = samples.mass[row] * (1.0 / (grid.cell * grid.cell))
        mass = where((mass > 0.0) & (mass < 1e30), mass, 0.0)
        if not some(mass > 0.0):
            continue
        first, shares = cell_of(grid, samples.place[row], 0.0)
        write(cells, 0, first)
        above, below = mass * (1.0 - shares.y), mass * shares.y
        spread_across(parts, 0, above * (1.0 - shares.z), shares.x)
        spread_across(parts, 2, below * (1.0 - shares.z), shares.x)
        spread_across(parts, 4, above * shares.z, shares.x)
        spread_across(parts, 6, below * shares.z, shares.x)
        for one in range(LANES):
            cell = np.int64(cells[np.uint64(one)])
            add_across(depths, cell, parts, one)
            add_across(depths, cell + line, parts, one + 2 * LANES)
            add_across(depths, cell + slice_, parts, one + 4 * LANES)
            add_across(depths, cell + slice_ + line, parts, one + 6 * LANES)


@kernel
def accumulate(slices: Columns) -> None:
    for index in range(1, slices.shape[0]):
        for cell in range(0, slices.shape[1], LANES):
            store(slices, index, cell, load(slices, index, cell) + load(slices, index - 1, cell))


@inline
def between_cells(depths: np.ndarray, start: int, cells: Words, shares: Vec3, line: int) -> Floats:
    """Interpolates bilinearly within one slice."""
    (a, b), (c, d) = gather_pairs(depths, start, cells), gather_pairs(depths, start + line, cells)
    above, below = fma(b - a, shares.x, a), fma(d - c, shares.x, c)
    return fma(below - above, shares.y, above)


@inline
def depth_at(grid: Grid, depths: np.ndarray, start: int, place: Vec3) -> Floats:
    """The grid's cells are those of `depths` from `start` on."""
    cells, shares = cell_of(grid, place, grid.bias)
    near = between_cells(depths, start, cells, shares, grid.line)
    far = between_cells(depths, start + grid.slice, cells, shares, grid.line)
    return fma(far - near, shares.z, near)


def paired(casters: Casters, pool: Pool) -> Casters:
    pairs = Casters.with_room(len(casters) // 2, pool.arrays).part(0, len(casters) // 2)
    pool.rows(pair_up, len(pairs), 1 << 14, casters.columns, pairs.columns)
    return pairs


def grid_around(
    samples: Sequence[Casters],
    towards: Sequence[float],
    lattice: Lattice,
    pool: Pool,
) -> Grid:
    origin, centre, cell, bias = lattice
    across, up, down = frame(towards) / cell
    axes = {"across": across, "down": down, "away": -up}
    low, high = pool.variant(bounds)(Grid(**axes), samples)
    zero, middle = (np.array([*axes.values()]) @ point for point in (origin, centre))
    corner = np.floor(np.clip(low, middle - MOST_CELLS, middle + MOST_CELLS) - zero) - 3
    end = np.ceil(np.clip(high, middle - MOST_CELLS, middle + MOST_CELLS) - zero) + 2
    size = np.maximum(end - corner, 2)  # there may be no sample at all
    width, height, length = size.astype(int).tolist()
    cells = {"line": width, "slice": width * height, "size": width * height * length}
    return Grid(**axes, **cells, corner=corner + zero, last=size - 1.01, cell=cell, bias=bias)


def bounds(grid: Grid, samples: Sequence[Casters]) -> tuple[np.ndarray, np.ndarray]:
    lowest, highest = (np.full((3, LANES), end, np.float32) for end in (np.inf, -np.inf))
    for part in samples:
        widen_bounds(grid, part, lowest, highest)
    return lowest.min(axis=1), highest.max(axis=1)


def optical_depths(grid: Grid, casters: Sequence[Casters], depths: np.ndarray) -> None:
    """Fills `depths` with each cell's optical depth to the light."""
    depths.view(np.uint8).fill(0)  # fresh `zeros` would fault twice: when read, and when written
    scratch = np.empty(LANES, np.uint32), np.empty(CORNERS * LANES, np.float32)
    for part in casters:
        deposit(grid, part, depths, *scratch)
    accumulate(depths.reshape(-1, grid.slice))
