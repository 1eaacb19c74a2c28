"""Samples and filters 3D grids. Their axes are y, x and z, and a place counts cells."""

import math
from functools import lru_cache
from operator import le
from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import Record, Triple, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    blend_eights,
    floats,
    floor,
    fma,
    lane_numbers,
    read,
    vec3,
    words,
    write,
)
from firesim.backend.threads import Pool
from firesim.maths.elementary import clamp

Fields = Annotated[np.ndarray, layout(np.float32, 4)]
"""(field, y, x, z), to be read in order. z is a multiple of `LANES`."""
Cells = Annotated[np.ndarray, layout(np.float32, 4)]
"""(y, x, z, 4), to be sampled anywhere. A cell is a vector and then a number."""
Matrix = Annotated[np.ndarray, layout(np.float32, 2)]
Matrices = Annotated[np.ndarray, layout(np.float32, 3)]
Shape = tuple[int, ...]

GRAIN = 16_384  # cells that are worth a thread
ROWS = 4  # of a matrix product, that are summed side by side
INSIDE = 1.001  # from a side's length to the last place that has a cell beyond it


class Space(Record):
    """Where a window is in its effect's units, and its steps a second."""

    corner: Triple
    cell: float
    rate: float
    floor: float


class Window(NamedTuple):
    """A block of a grid's cells."""

    low: Shape
    high: Shape

    @property
    def shape(self) -> Shape:
        return tuple(high - low for low, high in zip(self.low, self.high, strict=True))

    @property
    def corner(self) -> Shape:
        """Its first cell as a place: x, y, z."""
        return self.low[1], self.low[0], self.low[2]

    def overlap(self, other: "Window") -> tuple[slice, ...]:
        """Those of its cells that the other has too."""
        ends = (np.clip(end, self.low, self.high) - self.low for end in other)
        return tuple(map(slice, *ends))

    def holds(self, other: "Window") -> bool:
        return all(map(le, (*self.low, *other.high), (*other.low, *self.high)))

    def shrunk(self, factor: int) -> "Window":
        return Window(*(tuple(at // factor for at in end) for end in self))


def move_into(new: np.ndarray, window: Window, old: np.ndarray, old_window: Window) -> np.ndarray:
    """Fills the fields of one window from those of another, and with zeros where it has none."""
    new[:] = 0
    new[:, *window.overlap(old_window)] = old[:, *old_window.overlap(window)]
    return new


@inline
def cell_count(fields: np.ndarray) -> int:
    count: int = fields.shape[1] * fields.shape[2] * fields.shape[3]
    return count


@inline
def place_of(fields: np.ndarray, at: int) -> Vec3:
    """Of the packet of cells that starts at this index."""
    line = at // fields.shape[3]
    y, z = line // fields.shape[2], at - line * fields.shape[3]
    return vec3(floats(line - y * fields.shape[2]), floats(y), floats(lane_numbers() + z))


@inline
def read3(fields: np.ndarray, at: int) -> Vec3:
    """From three fields in a row."""
    count = cell_count(fields)
    return vec3(read(fields, at), read(fields, count + at), read(fields, 2 * count + at))


@inline
def write3(fields: np.ndarray, at: int, value: Vec3) -> None:
    count = cell_count(fields)
    write(fields, at, value.x)
    write(fields, count + at, value.y)
    write(fields, 2 * count + at, value.z)


@inline
def coarse_place(place: Vec3, shrink: float) -> Vec3:
    return fma(place + 0.5, 1.0 / shrink, -0.5)


@inline
def sample(cells: np.ndarray, place: Vec3) -> tuple[Vec3, Floats]:
    """Trilinear. A place beyond the grid reads its edge."""
    high, wide, deep = cells.shape[0], cells.shape[1], cells.shape[2]
    return _blended(cells, clamp(place, 0.0, vec3(wide, high, deep) - INSIDE))


@inline
def sample_tiled(cells: np.ndarray, place: Vec3) -> tuple[Vec3, Floats]:
    """For a cube whose last cells repeat its first. The place counts whole cubes."""
    return _blended(
        cells, clamp(place - floor(place), 0.0, 1.0) * (floats(cells.shape[0]) - INSIDE)
    )


@inline
def _blended(cells: np.ndarray, place: Vec3) -> tuple[Vec3, Floats]:
    wide, deep, whole = cells.shape[1], cells.shape[2], floor(place)
    part, index = place - whole, words(fma(fma(whole.y, wide, whole.x), deep, whole.z)) << 2
    v = blend_eights(cells, index, (4 * deep, 4 * deep * wide), part.x, part.y)
    before, after = vec3(v[0], v[1], v[2]), vec3(v[4], v[5], v[6])
    return fma(after - before, part.z, before), fma(v[7] - v[3], part.z, v[3])


def as_cells(fields: np.ndarray) -> np.ndarray:
    """Four fields, interleaved."""
    return fields.transpose(1, 2, 3, 0).copy()


@kernel
def multiply(
    left: Matrix, band: int, right: Matrices, out: Matrices, first: int, last: int
) -> None:
    """out[n] = left @ right[n], summed in a fixed order, which a BLAS does not promise.

    `left` is taken as 0 further than `band` from its diagonal.
    """
    rows, inner, columns = left.shape[0], left.shape[1], right.shape[2]
    groups = (rows + ROWS - 1) // ROWS
    for at in range(first, last, LANES):
        strip, group = divmod(at // LANES, groups)
        number, column = divmod(strip * LANES, columns)
        r0, a = ROWS * group, floats(0.0)
        r1, r2, r3 = min(r0 + 1, rows - 1), min(r0 + 2, rows - 1), min(r0 + 3, rows - 1)
        b = c = d = a
        for term in range(max(r0 * inner // rows - band, 0), min(r3 * inner // rows + band, inner)):
            value, k = read(right, (number * inner + term) * columns + column), np.uint64(term)
            a, b = fma(value, left[np.uint64(r0), k], a), fma(value, left[np.uint64(r1), k], b)
            c, d = fma(value, left[np.uint64(r2), k], c), fma(value, left[np.uint64(r3), k], d)
        start = number * rows * columns + column
        write(out, start + r0 * columns, a)
        write(out, start + r1 * columns, b)
        write(out, start + r2 * columns, c)
        write(out, start + r3 * columns, d)


def transformed(
    fields: np.ndarray, axis: int, matrix: np.ndarray, pool: Pool, out: np.ndarray | None = None
) -> np.ndarray:
    """Multiplies each line along y, x or z (`axis` 0, 1 or 2) by the matrix (new, old)."""
    shape, (new, old) = [*fields.shape], matrix.shape
    shape[axis + 1], band = new, old
    out = pool.arrays.empty(shape, np.float32) if out is None else out
    if axis == 2:
        left, right = fields.reshape(-1, old), np.ascontiguousarray(matrix.T)[None]
    else:
        left, right = matrix, fields.reshape(-1, old, math.prod(shape[axis + 2 :]))
        band = int(np.count_nonzero(matrix[new // 2])) // 2 + 4 if matrix[0, -1] == 0 else old
    count, _, columns = right.shape
    packets = count * -(-len(left) // ROWS) * columns
    pool.rows(multiply, packets, GRAIN // ROWS, left, band, right, out.reshape(count, -1, columns))
    return out


def blurred(fields: np.ndarray, sigma: float, pool: Pool, shrink: int = 1) -> np.ndarray:
    """By a Gaussian, on a grid `shrink` times coarser. The edges are mirrors. Any z will do."""
    fields, deep = fields if fields.flags.c_contiguous else fields.copy(), fields.shape[3] // shrink
    for axis in (2, 0, 1) if fields.shape[3] % LANES else (0, 1, 2):
        matrix = _gaussian(fields.shape[axis + 1], sigma, shrink, LANES if axis == 2 else 1)
        fields = transformed(fields, axis, matrix, pool)
    return fields[..., :deep]


@lru_cache(256)
def _gaussian(count: int, sigma: float, shrink: int, multiple: int) -> np.ndarray:
    """Rows of zeros make their number a multiple."""
    cells = np.arange(count)
    centres = cells[::shrink, None] + (shrink - 1) / 2
    images = cells, -1 - cells, 2 * count - 1 - cells
    weights = sum(np.exp(-0.5 * ((image - centres) / sigma) ** 2) for image in images)
    weights = np.where(weights > 1e-3, weights, 0)  # tiny products would be slow denormals
    weights /= weights.sum(axis=1, keepdims=True)
    return np.pad(weights, ((0, -len(weights) % multiple), (0, 0))).astype(np.float32)
