"""Sorts splats into the tiles that they touch, and plans how to paint each tile.

A packet is `LANES` neighbours in the list, which are mostly neighbours in the picture too. So it
is binned, sorted and culled as one, and only one that may show is taken apart.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Index, IntArray, IntTable, Record, WordArray, single
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Words,
    least,
    maximum,
    minimum,
    prefetch,
    some,
    where,
    write,
)
from firesim.backend.threads import Pool
from firesim.renderer.raster.depth import NOTHING, DepthPlanes, limits_of
from firesim.renderer.raster.film import APRON, TILE, TILE_BITS
from firesim.renderer.raster.order import NEVER, RANK_BITS, Queue, put, sortable
from firesim.renderer.raster.resolution import COVERS, MEASURES, count_in, extent, grade, plans
from firesim.renderer.raster.splats import FIELDS, Splats

MOST_ENTRIES = 1 << 22  # binned at a time, which bounds memory however large the splats are
FAR = 0xFFFF  # past any pixel
CELL_BITS = 5  # a cell is smaller than a tile, so that few of its packets stray into the next
RUN = 48  # splats to a cell, on average, that are put in order at a time
FEWEST = 1 << 15  # in all, at a time


class Painting(Record):
    """How one film is painted."""

    width: int
    height: int
    columns: int  # of tiles
    rows: int
    display: bool
    fineness: float
    sharpness: float  # of the depth buffer
    spares_smoke: bool  # whether that hides only added light


@inline
def tested_depth(painting: Painting, depth: Floats, grades: Words) -> Floats:
    """A splat's depth, as the depth buffer counts it."""
    if painting.spares_smoke:
        return where(grades & COVERS > 0, -NOTHING, depth * painting.sharpness)
    return depth * painting.sharpness


class Bins(NamedTuple):
    """The packets of some tiles. Each item packs a depth key and a row; its load is its box."""

    packets: Queue
    starts: IntArray  # of each tile's packets
    plans: IntTable


@inline
def key_of(painting: Painting, depth: Floats) -> Words:
    """Converts depth to a sorting key. The lowest key is painted first."""
    return sortable(depth * (1.0 if painting.display else -1.0))


@inline
def reach(painting: Painting, across: Words, down: Words) -> tuple[Words, Words, Words, Words]:
    """Left, right, top and bottom of the pixels whose tiles may need a sample of these boxes.

    No grid's step is more than half the box, unless the picture's edge has cut that.
    """
    is_cut = (across >> 16 == painting.width) | (down >> 16 == painting.height)
    half = maximum(extent(across), extent(down)) >> 1
    apron = where(is_cut, APRON, minimum(half, APRON)) + 1
    left, top = maximum(across & 0xFFFF, apron) - apron, maximum(down & 0xFFFF, apron) - apron
    right, bottom = (across >> 16) + apron, (down >> 16) + apron
    return where(across > 0, left, FAR), right, where(across > 0, top, FAR), bottom


@inline
def tiles_of(first: Words, end: Words, count: int) -> tuple[int, int]:
    """The first tile that any lane reaches, and one past the last."""
    return least(first) >> TILE_BITS, min((FAR - least(FAR - end) + TILE - 1) >> TILE_BITS, count)


@inline
def union(box: Words) -> int:
    return least(where(box > 0, box & 0xFFFF, FAR)) | (FAR - least(FAR - (box >> 16))) << 16


@kernel
def count_packets(
    splats: Splats, painting: Painting, corners: IntTable, first: int, last: int
) -> None:
    """Marks the corners of each packet's box of tiles. Summed both ways, they count the packets."""
    for row in range(first, last, LANES):
        if some(splats.across[row] > 0):
            left, right, top, bottom = reach(painting, splats.across[row], splats.down[row])
            start, end = tiles_of(left, right, painting.columns)
            high, low = tiles_of(top, bottom, painting.rows)
            corners[high, start] += 1
            corners[high, end] -= 1
            corners[low, start] -= 1
            corners[low, end] += 1


@kernel
def bin_packets(
    splats: Splats,
    graded: WordArray,
    painting: Painting,
    surfaces: DepthPlanes,
    packets: Queue,
    cursors: IntArray,
    census: WordArray,
    first_tile: int,
    first: int,
    last: int,
) -> None:
    """Grades the splats, and lists and counts them in each tile that has a cursor.

    In a tile of its box that all its splats miss, a packet's key is NEVER.
    """
    for row in range(first, last, LANES):
        if not some(splats.across[row] > 0):
            continue
        grades, key = grade(splats, row, painting.fineness), key_of(painting, splats.centre[row].z)
        write(graded, row, grades)
        depth = tested_depth(painting, splats.centre[row].z, grades)
        left, right, top, bottom = reach(painting, splats.across[row], splats.down[row])
        item = least(where(right > 0, key, NEVER)) << RANK_BITS | row
        box = union(splats.across[row]) | union(splats.down[row]) << 32
        start, end = tiles_of(left, right, painting.columns)
        high, low = tiles_of(top, bottom, painting.rows)
        for down in range(high, low):
            upper, lower = maximum(top, down * TILE), minimum(bottom, (down + 1) * TILE)
            for across in range(start, end):
                number = down * painting.columns + across
                tile = number - first_tile
                if tile < 0 or tile >= len(cursors):
                    continue
                near, far = maximum(left, across * TILE), minimum(right, (across + 1) * TILE)
                clears, buried = limits_of(surfaces, number)
                shown = (near < far) & (upper < lower) & (depth > buried)
                at, cursors[np.uint64(tile)] = (
                    cursors[np.uint64(tile)],
                    cursors[np.uint64(tile)] + 1,
                )
                put(packets, at, item if some(shown) else NEVER << RANK_BITS, box)
                area = (far - near) * (lower - upper)
                count_in(census, tile, shown, depth < clears, grades, key, area)


class Binned:
    """Bins splats by a count, a prefix sum and a fill. Each thread takes a part of the list."""

    def __init__(self, splats: Splats, painting: Painting, pool: Pool) -> None:
        self._splats, self._painting, self._pool = splats, painting, pool
        total = len(splats)
        share = max(-(-total // (pool.available * LANES)), 256) * LANES
        self._parts = [(start, min(start + share, total)) for start in range(0, total or 1, share)]
        corners = np.zeros((len(self._parts), painting.rows + 1, painting.columns + 1), np.int64)
        pool.each(
            lambda part: count_packets(splats, painting, corners[part], *self._parts[part]),
            range(len(self._parts)),
        )
        self._counts = corners.cumsum(axis=1).cumsum(axis=2)[:, :-1, :-1].reshape(len(corners), -1)

    def __len__(self) -> int:
        return int(self._counts.sum())

    def batches(self, grades: WordArray, surfaces: DepthPlanes) -> Iterator[tuple[int, Bins]]:
        """Yields the bins a batch at a time, each with the number of its first tile."""
        starts, first = np.concatenate([[0], self._counts.sum(axis=0).cumsum()]), 0
        while first < len(starts) - 1:
            fitting = int(starts.searchsorted(starts[first] + MOST_ENTRIES, "right")) - 1
            own = starts[first : max(fitting, first + 1) + 1] - starts[first]
            yield first, self._filled(grades, surfaces, first, own)
            first += len(own) - 1

    def _filled(
        self, grades: WordArray, surfaces: DepthPlanes, first: int, starts: IntArray
    ) -> Bins:
        counts = self._counts[:, first : first + len(starts) - 1]
        cursors, packets = starts[:-1] + counts.cumsum(axis=0) - counts, Queue.with_room(starts[-1])
        census = np.zeros((*counts.shape, MEASURES, LANES), np.uint32)
        given = self._splats, grades, self._painting, surfaces, packets
        self._pool.each(
            lambda at: bin_packets(
                *given, cursors[at], census[at].ravel(), first, *self._parts[at]
            ),
            range(len(self._parts)),
        )
        return Bins(packets, starts, plans(census, self._painting.display))


@inline
def middle_cell(box: Index) -> Index:
    return ((np.int64(box) & 0xFFFF) + (np.int64(box) >> 16)) >> (CELL_BITS + 1)


@inline
def home(splats: Splats, across: int, row: int) -> np.uint64:
    """Returns the cell at the middle of a splat's box, or 0 if it draws nothing."""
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
        source, target, coming = columns[field], copy[field], columns[field + 1]
        for start in range(first, last, LANES):
            prefetch(coming, start)  # it will be read in an order that no processor can guess
            for row in range(start, min(start + LANES, last)):
                target[np.uint64(row)] = source[ranks[np.uint64(row)]]


class Regrouper:
    """Copies splats into the order of their places, reusing the copy's memory.

    Sparks and rain are born all over the picture, so each of their packets would otherwise touch
    every tile.
    """

    def __init__(self, pool: Pool) -> None:
        self._pool, self._copy = pool, Splats.with_room(0)

    def regrouped(self, splats: Splats, painting: Painting) -> tuple[Splats, WordArray]:
        """Returns the reordered splats, and the row that each had before."""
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
