"""Splats that lie far from their neighbours in the list in, a copy ordered by place out.

Sparks and rain are born all over the picture, so each of their packets would touch every tile.
"""

from itertools import pairwise

import numpy as np

from firesim.backend.arguments import Columns, Index, IntArray, WordArray
from firesim.backend.buffers import single
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.renderer.raster.bins import Painting
from firesim.renderer.raster.splats import FIELDS, Splats

CELL_BITS = 5  # a cell is smaller than a tile, so that few of its packets stray into the next
RUN = 48  # splats to a cell, on average, that are put in order at a time
FEWEST = 1 << 15  # in all, at a time


@inline
def middle_cell(box: Index) -> Index:
    return ((np.int64(box) & 0xFFFF) + (np.int64(box) >> 16)) >> (CELL_BITS + 1)


@inline
def home(splats: Splats, across: int, row: int) -> np.uint64:
    """The cell at the middle of its box. Those that draw nothing come before the first."""
    wide, tall = single(splats.across, row), single(splats.down, row)
    return np.uint64(middle_cell(tall) * across + middle_cell(wide) + (wide > 0))


@kernel
def regroup(
    splats: Splats,
    columns: Columns,
    across: int,
    copy: Columns,
    ranks: WordArray,
    ends: IntArray,
    first: int,
    last: int,
) -> None:
    """A counting sort. `ends` is work space that starts at 0, with a place for each home."""
    for row in range(first, last):
        ends[home(splats, across, row)] += 1
    end = first
    for cell in range(len(ends)):
        ends[np.uint64(cell)], end = end, end + ends[np.uint64(cell)]
    for row in range(first, last):
        own = home(splats, across, row)
        ranks[np.uint64(ends[own])], ends[own] = row, ends[own] + 1
    for field in range(FIELDS):
        for row in range(first, last):
            copy[field, np.uint64(row)] = columns[field, ranks[np.uint64(row)]]


class Regrouper:
    """Keeps the copy's memory from one picture to the next."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._copy = pool, Splats.with_room(0)

    def regrouped(self, splats: Splats, painting: Painting) -> tuple[Splats, WordArray]:
        """And the row that each had."""
        count, across = len(splats), (painting.width >> CELL_BITS) + 1
        homes = across * ((painting.height >> CELL_BITS) + 1) + 1
        if len(self._copy) < count:
            self._copy = Splats.with_room(count * 5 // 4)
        copy, ranks = self._copy.part(0, count), np.empty(count + LANES, np.uint32)
        given = splats, splats.columns, across, copy.columns, ranks
        edges = np.linspace(0, count, 2 + count // max(homes * RUN, FEWEST), dtype=int).tolist()
        self._pool.each(
            lambda part: regroup(*given, np.zeros(homes, np.int64), *part), pairwise(edges)
        )
        return copy, ranks
