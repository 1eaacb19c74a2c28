"""Knows which blocks of a grid are opaque by now, so that the splats behind them are skipped.

For each range of rows of blocks, the table has a bit for each column where something still shows.
"""

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline
from firesim.backend.lanes import LANES, read, some
from firesim.raster.tiles import (
    BLOCK_FLOATS,
    BLOCKS,
    COARSE,
    COVERAGE,
    FINE,
    ROW_FLOATS,
    Real,
    blocks_across,
)

RANGES = BLOCKS * BLOCKS


@inline
def find_openings(tile: np.ndarray, level: int, opaque: Real, table: np.ndarray) -> bool:
    """Fills the table from the grid that covers, and says whether any of it is still open."""
    size, start = blocks_across(level), (COARSE if level else FINE) + COVERAGE * LANES
    for bottom in range(size):
        columns = np.int64(0)
        for across in range(size):
            coverage = read(tile, start + bottom * ROW_FLOATS + across * BLOCK_FLOATS)
            columns |= np.int64(some(coverage < 1.0 - opaque)) << across
        table[np.uint64(bottom * BLOCKS + bottom)] = columns
        for at in range(bottom * BLOCKS, bottom * BLOCKS + bottom):
            table[np.uint64(at)] = table[np.uint64(at - BLOCKS)] | columns
    return bool(table[np.uint64((size - 1) * BLOCKS)] != 0)


@inline
def may_show(table: np.ndarray, blocks: Index) -> bool:
    columns = np.int64(table[np.uint64((blocks >> 24) * BLOCKS + (blocks >> 16 & 255))])
    return bool((columns & ((2 << (blocks >> 8 & 255)) - 1)) >> (blocks & (BLOCKS - 1)) != 0)
