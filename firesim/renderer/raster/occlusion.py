"""Knows which blocks of a grid are opaque by now, so that the splats behind them are skipped.

For each range of rows of blocks, the table has a bit for each column where something still shows.
Only what would add exactly nothing is skipped, so the picture does not depend on when it is asked.
"""

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline
from firesim.backend.lanes import LANES, Mask, Words, gather, read, some, words
from firesim.renderer.raster.tiles import (
    BLOCK,
    BLOCK_FLOATS,
    BLOCKS,
    CLEAR,
    ROW_FLOATS,
    blocks_across,
    grid_start,
)

RANGES = BLOCKS * BLOCKS


@inline
def find_openings(tile: np.ndarray, level: Index, table: np.ndarray) -> bool:
    """Fills the table from the grid that covers, and says whether any of it is still open."""
    size, start = blocks_across(level), grid_start(level) + CLEAR * LANES
    for bottom in range(size):
        columns = np.int64(0)
        for across in range(size):
            clear = read(tile, start + bottom * ROW_FLOATS + across * BLOCK_FLOATS)
            columns |= np.int64(some(clear > 0.0)) << across
        table[0, np.uint64(bottom * BLOCKS + bottom)] = columns
        for at in range(bottom * BLOCKS, bottom * BLOCKS + bottom):
            table[0, np.uint64(at)] = table[0, np.uint64(at - BLOCKS)] | columns
    return bool(table[0, np.uint64((size - 1) * BLOCKS)] != 0)


@inline
def blocks_show(table: np.ndarray, left: Words, right: Words, top: Words, bottom: Words) -> Mask:
    return (gather(table, 0, bottom * BLOCKS + top) & ((words(2) << right) - 1)) >> left > 0


@inline
def blocks_near(span: Index, corner: int, level: Index) -> tuple[Index, Index]:
    """The first and last that these pixels may be painted on, or be dimmed by."""
    first, end = (span & 0xFFFF) - corner - BLOCK, (span >> 16 & 0xFFFF) - corner + BLOCK
    last = blocks_across(level) - 1
    return min(max(first >> (level + 2), 0), last), min(max(((end >> level) + 3) >> 2, 0), last)


@inline
def box_shows(table: np.ndarray, box: Index, corner: tuple[int, int], level: Index) -> bool:
    left, right = blocks_near(box, corner[0], level)
    top, bottom = blocks_near(box >> 32, corner[1], level)
    columns = np.int64(table[0, np.uint64(bottom * BLOCKS + top)])
    return bool((columns & ((2 << right) - 1)) >> left != 0)
