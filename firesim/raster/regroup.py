"""Splats that lie far from their neighbours in the list in, a copy in the order of the tiles out.

Sparks and rain are born all over the picture, so each of their packets would touch every tile.
"""

import numpy as np

from firesim.backend.arguments import Columns, Index, IntArray, WordArray
from firesim.backend.buffers import single
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.raster.bins import Painting
from firesim.raster.splats import FIELDS, Splats
from firesim.raster.tiles import TILE_BITS

CHUNK = 1 << 14  # splats that are put in order at a time: few enough to stay in the cache


@inline
def middle_tile(box: Index) -> Index:
    return ((np.int64(box) & 0xFFFF) + (np.int64(box) >> 16)) >> (TILE_BITS + 1)


@inline
def home(splats: Splats, painting: Painting, row: int) -> np.uint64:
    """The tile at the middle of its box. Those that draw nothing come before the first."""
    across, down = single(splats.across, row), single(splats.down, row)
    return np.uint64(middle_tile(down) * painting.columns + middle_tile(across) + (across > 0))


@kernel
def regroup(
    splats: Splats,
    columns: Columns,
    painting: Painting,
    copy: Columns,
    ranks: WordArray,
    ends: IntArray,
    first: int,
    last: int,
) -> None:
    """A counting sort. `ends` is work space that starts at 0, with a place for each home."""
    for row in range(first, last):
        ends[home(splats, painting, row)] += 1
    end = first
    for tile in range(len(ends)):
        ends[np.uint64(tile)], end = end, end + ends[np.uint64(tile)]
    for row in range(first, last):
        own = home(splats, painting, row)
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
        count, homes = len(splats), painting.rows * painting.columns + 1
        if len(self._copy) < count:
            self._copy = Splats.with_room(count * 5 // 4)
        copy, ranks = self._copy.part(0, count), np.empty(count + LANES, np.uint32)
        given, chunk = (
            (splats, splats.columns, painting, copy.columns, ranks),
            max(CHUNK, homes << 8),
        )
        self._pool.each(
            lambda first: regroup(
                *given, np.zeros(homes, np.int64), first, min(first + chunk, count)
            ),
            range(0, count, chunk),
        )
        return copy, ranks
