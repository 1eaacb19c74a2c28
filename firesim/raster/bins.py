"""Splats in, the rows that touch each tile out, in the list's order: count, prefix sum, fill."""

import numpy as np

from firesim.backend.arguments import IntArray, Record, WordArray
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Words,
    append,
    lane,
    lane_numbers,
    least,
    maximum,
    minimum,
    some,
    tally,
    where,
)
from firesim.raster.resolution import GRADE_SHIFT, grade
from firesim.raster.splats import Splats
from firesim.raster.tiles import APRON, TILE_BITS

HUDDLE = 12  # tiles; lanes that lie within so few are binned together, and others one by one
FAR = 0xFFFF  # past any tile


class Tiling(Record):
    columns: int
    rows: int
    first: int  # the range of tiles to bin into
    last: int
    fineness: float


@inline
def tiles_of(box: Words, count: int) -> tuple[Words, Words]:
    """The first tile that a box reaches, and one past the last. An empty one gives FAR and 0."""
    first = (maximum(box & 0xFFFF, APRON) - APRON) >> TILE_BITS
    end = minimum((((box >> 16) + (APRON - 1)) >> TILE_BITS) + 1, count)
    return where(box > 0, first, FAR), where(box > 0, end, 0)


@kernel
def bin_splats(
    splats: Splats, tiling: Tiling, cursors: IntArray, rows: WordArray, first: int, last: int
) -> None:
    """Advances each tile's cursor past its splats, and lists them there unless `rows` is empty."""
    for row in range(first, last, LANES):
        left, right = tiles_of(splats.across[row], tiling.columns)
        top, bottom = tiles_of(splats.down[row], tiling.rows)
        if not some(right > 0):
            continue
        listed = lane_numbers() + row
        if len(rows):
            listed |= grade(splats, row, tiling.fineness) << GRADE_SHIFT
        start, end = least(left), FAR - least(FAR - right)
        high, low = least(top), FAR - least(FAR - bottom)
        if (end - start) * (low - high) <= HUDDLE:
            for down in range(high, low):
                for across in range(start, end):
                    tile = np.uint64(down * tiling.columns + across)
                    if tiling.first <= np.int64(tile) < tiling.last:
                        inside = (left <= across) & (right > across)
                        inside &= (top <= down) & (bottom > down)
                        if len(rows):
                            append(rows, cursors[tile], inside, listed)
                        cursors[tile] += tally(inside)
            continue
        for one in range(LANES):
            for down in range(np.int64(lane(top, one)), np.int64(lane(bottom, one))):
                for across in range(np.int64(lane(left, one)), np.int64(lane(right, one))):
                    tile = np.uint64(down * tiling.columns + across)
                    if tiling.first <= np.int64(tile) < tiling.last:
                        if len(rows):
                            rows[np.uint64(cursors[tile])] = lane(listed, one)
                        cursors[tile] += 1
