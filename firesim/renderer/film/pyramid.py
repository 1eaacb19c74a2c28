"""Halves or doubles the size of planes of light, with a filter that keeps all their light.

Both ways the filter is (1 5 10 10 5 1). Coarse texel i covers fine ones 2i - 4 to 2i + 1, so each
level is two texels larger than half, and no light is lost over its edge.
"""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import Columns, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    evens,
    floats,
    fma,
    lane_numbers,
    load,
    prefetch,
    read,
    store,
    write,
    zip_high,
    zip_low,
)
from firesim.backend.threads import Pool

Level = Annotated[np.ndarray, layout(np.float32, 3, strided=True)]
"""(channel, row, column). A kernel's range counts the rows of each channel in turn."""

FILTER = 1, 5, 10, 10, 5, 1
BAND = 16  # rows; the fewest for a call
WORTH_A_THREAD = 100_000  # texels


def halved(height: int, width: int) -> tuple[int, int]:
    return (height + 1) // 2 + 2, (width + 1) // 2 + 2


def shrink(pool: Pool, fine: np.ndarray, coarse: np.ndarray) -> None:
    rows, width = len(coarse) * coarse.shape[1], fine.shape[2]
    lines = np.empty((rows // BAND + 1, (width // LANES + 5) * LANES), np.float32)
    pool.rows(shrink_rows, rows, max(WORTH_A_THREAD // width, BAND), fine, coarse, lines)


def grow(pool: Pool, coarse: np.ndarray, fine: np.ndarray, keep: float) -> None:
    """fine = keep * fine + enlarged(coarse)."""
    grain = max(WORTH_A_THREAD // fine.shape[2], BAND)
    pool.rows(grow_rows, len(fine) * fine.shape[1], grain, coarse, fine, keep)


@inline
def filtered(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats, f: Floats) -> Floats:
    return fma(c + d, 10.0, fma(b + e, 5.0, a + f))


@inline
def row_or_zero(fine: np.ndarray, y: int, x: int) -> Floats:
    return load(fine, y, x) if 0 <= y < fine.shape[0] else floats(0.0)


@inline
def filtered_down(fine: np.ndarray, y: int, x: int) -> Floats:
    a, b, c = row_or_zero(fine, y, x), row_or_zero(fine, y + 1, x), row_or_zero(fine, y + 2, x)
    d, e = row_or_zero(fine, y + 3, x), row_or_zero(fine, y + 4, x)
    return filtered(a, b, c, d, e, row_or_zero(fine, y + 5, x))


@inline
def filtered_across(line: np.ndarray, x: int) -> Floats:
    a, b, c = read(line, x), read(line, x + 1), read(line, x + 2)
    return filtered(a, b, c, read(line, x + 3), read(line, x + 4), read(line, x + 5))


@kernel
def shrink_rows(fines: Level, coarses: Level, lines: Columns, first: int, last: int) -> None:
    """Each call works in one of the `lines`, with a packet of zeros before it and more after."""
    line = lines[first // BAND]
    for x in range(0, len(line), LANES):
        write(line, x, floats(0.0))
    for row in range(first, last):
        channel, y = row // coarses.shape[1], row % coarses.shape[1]
        fine, coarse = fines[channel], coarses[channel]
        for x in range(0, fine.shape[1], LANES):
            prefetch(fine[2 * y + 2], x)
            prefetch(fine[2 * y + 3], x)
            write(line, LANES + x, filtered_down(fine, 2 * y - 4, x))
        for x in range(0, coarse.shape[1], LANES):
            left = LANES + 2 * x - 4
            low, high = filtered_across(line, left), filtered_across(line, left + LANES)
            store(coarse, y, x, evens(low, high) * (1.0 / 1024.0))


@inline
def between_rows(coarse: np.ndarray, y: int, x: int) -> Floats:
    near, far = (y // 2 + 2, y // 2) if y & 1 else (y // 2, y // 2 + 2)
    return fma(
        load(coarse, y // 2 + 1, x), 10.0, fma(load(coarse, near, x), 5.0, load(coarse, far, x))
    )


@kernel
def grow_rows(coarses: Level, fines: Level, keep: float, first: int, last: int) -> None:
    for row in range(first, last):
        channel, y = row // fines.shape[1], row % fines.shape[1]
        coarse, fine = coarses[channel], fines[channel]
        for x in range(0, fine.shape[1], 2 * LANES):
            left, right = between_rows(coarse, y, x // 2), between_rows(coarse, y, x // 2 + 2)
            middle = between_rows(coarse, y, x // 2 + 1) * 10.0
            even = (fma(left, 5.0, middle) + right) * (1.0 / 256.0)
            odd = (fma(right, 5.0, middle) + left) * (1.0 / 256.0)
            store(fine, y, x, fma(load(fine, y, x), keep, zip_low(even, odd)))
            store(fine, y, x + LANES, fma(load(fine, y, x + LANES), keep, zip_high(even, odd)))


@inline
def enlarged(coarse: np.ndarray, y: int, x: int) -> Floats:
    """The fine texels from `x` on, which is a multiple of the number of lanes."""
    left, middle = between_rows(coarse, y, x >> 1), between_rows(coarse, y, (x >> 1) + 1)
    right, odd = between_rows(coarse, y, (x >> 1) + 2), floats((lane_numbers() + x) & 1)
    total = fma(zip_low(left, left), fma(odd, -4.0, 5.0), zip_low(middle, middle) * 10.0)
    return fma(zip_low(right, right), fma(odd, 4.0, 1.0), total) * (1.0 / 256.0)
