"""Sorts splats into the tiles that they touch: count, prefix sum, fill.

Each tile gets its own copy of a splat, in the list's order, so painting reads memory in a line.
"""

from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Index, IntArray, WordColumns, layout
from firesim.backend.kernel import inline, kernel
from firesim.raster.splats import ACROSS, DOWN, FIELDS

TILE_BITS = 6
TILE = 1 << TILE_BITS  # pixels a side
BLOCK = 4  # a gang of lanes is a square of pixels, which fits small splats better than a row

# An entry is a splat's fields, then the blocks of the tile that it touches, a byte for each of
# the first column, the last, the first row and the last.
BLOCKS, ENTRY = FIELDS, FIELDS + 1
Entries = Annotated[np.ndarray, layout(np.uint32, 2)]


@inline
def pixels(box: Any) -> tuple[Index, Index]:
    """The first and last pixel. For an empty box the last is -1, so ranges over it are empty."""
    return np.int64(box) & 0xFFFF, (np.int64(box) >> 16) - 1


@kernel
def count_entries(boxes: WordColumns, columns: int, counts: IntArray) -> None:
    for row in range(boxes.shape[1]):
        left, right = pixels(boxes[ACROSS, row])
        top, bottom = pixels(boxes[DOWN, row])
        for down in range(top >> TILE_BITS, (bottom >> TILE_BITS) + 1):
            for across in range(left >> TILE_BITS, (right >> TILE_BITS) + 1):
                counts[np.uint64(down * columns + across)] += 1


@inline
def blocks_within(first: Index, last: Index, tile: int) -> Index:
    start = tile << TILE_BITS
    return max(first - start, 0) >> 2 | (min(last - start, TILE - 1) >> 2) << 8


@kernel
def fill_entries(
    values: WordColumns,
    boxes: WordColumns,
    columns: int,
    cursors: IntArray,
    entries: Entries,
    first_tile: int,
    last_tile: int,
) -> None:
    """`cursors` holds the next free entry of each tile."""
    for row in range(boxes.shape[1]):
        left, right = pixels(boxes[ACROSS, row])
        top, bottom = pixels(boxes[DOWN, row])
        for down in range(top >> TILE_BITS, (bottom >> TILE_BITS) + 1):
            for across in range(left >> TILE_BITS, (right >> TILE_BITS) + 1):
                tile = down * columns + across
                if first_tile <= tile < last_tile:
                    entry = np.uint64(cursors[np.uint64(tile)])
                    cursors[np.uint64(tile)] += 1
                    for field in range(FIELDS):
                        entries[entry, field] = values[field, row]
                    entries[entry, BLOCKS] = (
                        blocks_within(left, right, across) | blocks_within(top, bottom, down) << 16
                    )
