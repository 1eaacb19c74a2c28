"""Defines the operations of kernels that work on a packet of rows at once, one row to a lane.

A kernel is written as if for one particle or pixel, and each value holds `LANES` of them.
Arithmetic and comparisons work lane by lane, and a scalar stands for itself in every lane.
The bodies here state each operation's meaning in numpy; `simd` gives the same as vector code.
"""

from typing import Any

import numpy as np

LANES = 16

# numba checks these types when it compiles; to mypy they only document.
Floats = Any  # float32 lanes
Words = Any  # uint32 lanes, which wrap
Mask = Any  # a truth value per lane; combine with &, | and ~
Vec3 = Any  # three Floats, as .x, .y and .z; arithmetic works axis by axis


def lane_numbers() -> Words:
    return np.arange(LANES, dtype=np.uint32)


def floats(value: Any) -> Floats:
    """Convert to float lanes. Words count as signed."""
    if isinstance(value, np.ndarray) and value.dtype == np.uint32:
        value = value.view(np.int32)
    return np.broadcast_to(value, LANES).astype(np.float32)


def words(value: Any) -> Words:
    """Convert to words, in two's complement. Floats are cut towards 0; huge ones give anything."""
    return np.broadcast_to(value, LANES).astype(np.int64).astype(np.uint32)


def bits_of(value: Floats) -> Words:
    return value.view(np.uint32)


def from_bits(value: Words) -> Floats:
    return value.view(np.float32)


def vec3(x: Floats, y: Floats, z: Floats) -> Vec3:
    return np.rec.fromarrays([floats(x), floats(y), floats(z)], formats="f4,f4,f4", names="x,y,z")


def where(mask: Mask, chosen: Any, otherwise: Any) -> Any:
    return np.where(mask, chosen, otherwise)


def some(mask: Mask) -> bool:
    return bool(mask.any())


def tally(mask: Mask) -> int:
    return int(mask.sum())


def least(value: Words) -> int:
    return int(value.min())


def any_bits(value: Words) -> int:
    """The bits that are set in any lane."""
    return int(np.bitwise_or.reduce(value))


def lane(value: Any, index: int) -> Any:
    return value[index]


def fma(a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once where the CPU can. Nothing else is ever fused or reordered."""
    return (np.float64(a) * b + c).astype(np.float32)


def minimum(a: Any, b: Any) -> Any:
    """The minimum; `b` if either is NaN."""
    return np.where(a < b, a, b)


def maximum(a: Any, b: Any) -> Any:
    """The maximum; `b` if either is NaN."""
    return np.where(a > b, a, b)


def absolute(value: Floats) -> Floats:
    return np.abs(value)


def sqrt(value: Floats) -> Floats:
    return np.sqrt(value)


def floor(value: Floats) -> Floats:
    return np.floor(value)


def nearest(value: Floats) -> Floats:
    return np.rint(value)


def wrapped(value: Floats) -> Floats:
    """How far it lies from the nearest whole number, from -0.5 to 0.5."""
    return value - np.rint(value)


def load(columns: np.ndarray, field: int, row: int) -> Any:
    """One field of the packet that starts at `row`. Lanes out of range read 0."""
    return np.pad(columns[field], 2 * LANES)[row + 2 * LANES :][:LANES]


def store(columns: np.ndarray, field: int, row: int, value: Any) -> None:
    """Lanes past the last row are dropped."""
    target = columns[field, row : row + LANES]
    target[:] = np.broadcast_to(value, LANES)[: len(target)]


def gather(columns: np.ndarray, field: int, rows: Words) -> Any:
    """One field of any rows. A row out of range reads the first, which must exist."""
    return columns[field, np.where(rows < columns.shape[1], rows, 0)]


def gather_pairs(array: np.ndarray, start: int, indices: Words) -> tuple[Floats, Floats]:
    """Floats at any indices from `start`, and those after them, for the price of one `gather`.

    The dense array must have them. Calls that differ only in `start` share much of their work.
    """
    return array.ravel()[start + indices], array.ravel()[start + indices + 1]


def blend_eights(
    array: np.ndarray, indices: Words, strides: tuple[int, int], x: Floats, y: Floats
) -> tuple[Floats, ...]:
    """Runs of eight floats at any indices, each blended with the runs that lie `strides` later.

    It is bilinear, by the shares `x` and `y`, and costs little more than one `gather_pairs`.
    The dense array must have all four runs.
    """
    starts = 0, strides[0], strides[1], strides[0] + strides[1]
    weights = (1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y
    entries = np.add.outer(np.arange(8), indices.astype(np.int64))
    total = array.ravel()[entries] * weights[0]
    for start, weight in zip(starts[1:], weights[1:], strict=True):
        total = fma(array.ravel()[entries + start], weight, total)
    return tuple(total)


def read(array: np.ndarray, index: int) -> Any:
    """`LANES` entries of a dense float32 or uint32 array, which must have them."""
    return array.ravel()[index : index + LANES].copy()


def prefetch(array: np.ndarray, index: int) -> None:
    """A hint that this entry will soon be used. It need not exist."""


def write(array: np.ndarray, index: int, value: Any) -> None:
    """The reverse of `read`. An array of bytes takes all 4 * `LANES` bytes of the words."""
    entries = value.view(array.dtype)
    array.ravel()[index : index + len(entries)] = entries


def append(array: np.ndarray, index: int, mask: Mask, value: Words) -> None:
    """`write` only the chosen lanes, closed up. The rest of the `LANES` entries may be spoilt."""
    write(array, index, value[mask])


def stream(array: np.ndarray, index: int, value: Floats) -> None:
    """`write`, to the start of a cache line, without first fetching what that line held."""
    write(array, index, value)


def three_bytes(value: Words) -> Words:
    """The low three bytes of each word, closed up; the fourth bytes follow them."""
    every = value.view(np.uint8).reshape(LANES, 4)
    return np.concatenate([every[:, :3].ravel(), every[:, 3]]).view(np.uint32)


def read_fours(array: np.ndarray, index: int, stride: int) -> Floats:
    """Four runs of four entries, `stride` apart."""
    return np.concatenate([array.ravel()[index + run * stride :][:4] for run in range(4)])


def evens(low: Floats, high: Floats) -> Floats:
    """Every other lane of two packets laid end to end."""
    return np.concatenate([low, high])[::2]


def odds(low: Floats, high: Floats) -> Floats:
    return np.concatenate([low, high])[1::2]


def zip_low(a: Floats, b: Floats) -> Floats:
    """a0 b0 a1 b1 ... from the first halves."""
    return np.stack([a, b], axis=1).ravel()[:LANES]


def zip_high(a: Floats, b: Floats) -> Floats:
    return np.stack([a, b], axis=1).ravel()[LANES:]


def move_rows(columns: np.ndarray, field: int, source: int, target: int, count: int) -> None:
    """Copy a block of rows within one field; the two places may overlap."""
    columns[field, target : target + count] = columns[field, source : source + count]
