"""Splats in, the rows that touch each tile out, in the list's order: count, prefix sum, fill."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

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
from firesim.backend.threads import Pool
from firesim.raster.film import Film
from firesim.raster.resolution import GRADE_SHIFT, fineness, grade
from firesim.raster.splats import Splats
from firesim.raster.tiles import APRON, TILE_BITS

MOST_ENTRIES = 1 << 24  # binned at a time, which bounds memory however large the splats are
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
    """Advances each tile's cursor past its splats, and lists them there unless `rows` is empty.

    One more cursor counts the splats that lie far from their neighbours in the list.
    """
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
        cursors[tiling.columns * tiling.rows] += LANES
        for one in range(LANES):
            for down in range(np.int64(lane(top, one)), np.int64(lane(bottom, one))):
                for across in range(np.int64(lane(left, one)), np.int64(lane(right, one))):
                    tile = np.uint64(down * tiling.columns + across)
                    if tiling.first <= np.int64(tile) < tiling.last:
                        if len(rows):
                            rows[np.uint64(cursors[tile])] = lane(listed, one)
                        cursors[tile] += 1


class Bins(NamedTuple):
    """Some of the tiles."""

    rows: WordArray  # each a grade above a row
    starts: IntArray  # of each tile's rows


class Binned:
    def __init__(self, splats: Splats, film: Film, pool: Pool) -> None:
        self._splats, self._pool, (rows, columns) = splats, pool, film.inked.shape
        self._tiling = partial(Tiling, columns=columns, rows=rows, fineness=fineness(film.height))
        total, share = len(splats), max(-(-len(splats) // (pool.size * LANES)), 256) * LANES
        self._parts = [(start, min(start + share, total)) for start in range(0, total, share)]
        self._counts = np.zeros((len(self._parts), rows * columns + 1), np.int64)
        self._bin(self._tiling(last=rows * columns), self._counts, np.empty(0, np.uint32))
        self.is_scattered = bool(2 * self._counts[:, -1].sum() > total)

    def batches(self) -> Iterator[tuple[range, Bins]]:
        counts, first = self._counts, 0
        starts = np.concatenate([[0], counts[:, :-1].sum(axis=0).cumsum()])
        while first < len(starts) - 1:
            last = max(
                int(starts.searchsorted(starts[first] + MOST_ENTRIES, "right")) - 1, first + 1
            )
            own = starts - starts[first]
            rows = np.empty(own[last] + LANES, np.uint32)
            self._bin(
                self._tiling(first=first, last=last), own + counts.cumsum(axis=0) - counts, rows
            )
            yield range(first, last), Bins(rows, own)
            first = last

    def _bin(self, tiling: Tiling, cursors: np.ndarray, rows: np.ndarray) -> None:
        self._pool.each(
            lambda part: bin_splats(self._splats, tiling, cursors[part], rows, *self._parts[part]),
            range(len(self._parts)),
        )
