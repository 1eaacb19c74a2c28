"""Splats in; for each tile, the packets of them that touch it and a plan for painting it, out.

A packet is `LANES` neighbours in the list, which are mostly neighbours in the picture too. So it
is binned, sorted and culled as one, and only one that may show is taken apart.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import IntArray, IntTable, Record, WordArray
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, Floats, Words, least, maximum, minimum, some, where, write
from firesim.backend.threads import Pool
from firesim.renderer.raster.depth import DepthPlanes, limits_of
from firesim.renderer.raster.order import NEVER, RANK_BITS, Queue, put, sortable
from firesim.renderer.raster.resolution import MEASURES, count_in, extent, grade, plans
from firesim.renderer.raster.splats import Splats
from firesim.renderer.raster.tiles import APRON, TILE, TILE_BITS

MOST_ENTRIES = 1 << 22  # binned at a time, which bounds memory however large the splats are
FAR = 0xFFFF  # past any pixel


class Painting(Record):
    """How one film is painted."""

    width: int
    height: int
    columns: int  # of tiles
    rows: int
    display: bool
    fineness: float
    sharpness: float  # of the depth buffer


class Bins(NamedTuple):
    """Some of the tiles. A packet's item is its first key above its row; its load is its box."""

    packets: Queue
    starts: IntArray  # of each tile's packets
    plans: IntTable


@inline
def key_of(painting: Painting, depth: Floats) -> Words:
    """What has the lowest is painted first."""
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
        depth = splats.centre[row].z * painting.sharpness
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
    """Count, prefix sum, fill. Each thread takes a part of the list."""

    def __init__(self, splats: Splats, painting: Painting, pool: Pool) -> None:
        self._splats, self._painting, self._pool = splats, painting, pool
        total, share = len(splats), max(-(-len(splats) // (pool.size * LANES)), 256) * LANES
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
        """Each with the number of its first tile."""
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
