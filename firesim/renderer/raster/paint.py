"""Paints splats onto a film: it bins them into tiles, then paints each tile front to back."""

from itertools import pairwise

import numpy as np

from firesim.backend.arguments import Index, IntArray
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.renderer.raster.bins import Binned, Bins, Painting, Regrouper
from firesim.renderer.raster.depth import DepthBuffer, DepthPlanes, copy_in, limits_of, no_surfaces
from firesim.renderer.raster.film import Film, Planes, aligned_zeros
from firesim.renderer.raster.order import NEVER, RANK_BITS, RANK_MASK, Queue, put, sort
from firesim.renderer.raster.resolution import Plan, fineness
from firesim.renderer.raster.rounds import Scratch, paint_rounds
from firesim.renderer.raster.splats import Splats
from firesim.renderer.raster.strokes import Listing, Site
from firesim.renderer.raster.textures import Textures
from firesim.renderer.raster.tiles import TILE, copy_out, smooth_rows

SCATTERED = 8  # tiles to a packet, on average, from which the splats are regrouped
WORTH_REGROUPING = range(1 << 13, 1 << 24)  # splats; a copy of more would take too much memory
TILE_COST = 30  # of copying a tile out, in packets


@inline
def list_packets(bins: Bins, tile: int, plan: Plan, packets: Queue) -> Index:
    """Lists the packets that touch a tile, with keys clamped to its plan. Returns how many."""
    count = np.int64(0)
    for at in range(bins.starts[tile], bins.starts[tile + 1]):
        item = bins.packets.items[np.uint64(at)]
        key = min(max(item >> RANK_BITS, plan.before), plan.after)
        box = bins.packets.loads[np.uint64(at)]
        put(packets, count, key << RANK_BITS | item & RANK_MASK, box)
        count += item < NEVER << RANK_BITS
    return count


@kernel
def paint_tiles(
    listing: Listing,
    bins: Bins,
    images: Textures,
    surfaces: DepthPlanes,
    painting: Painting,
    film: Planes,
    inked: IntArray,
    first_tile: int,
    scratch: Scratch,
    first: int,
    last: int,
) -> None:
    """`inked` says which tiles of the film hold anything, before and after."""
    for tile in range(first, last):
        number, row = first_tile + tile, bins.plans[tile]
        down, across = divmod(number, painting.columns)
        left, top, (clears, buried) = across * TILE, down * TILE, limits_of(surfaces, number)
        plan = Plan(row[0], row[1], row[2], row[3], row[4], row[5])
        if plan.tests:
            copy_in(surfaces.planes, left, top, scratch.surfaces)
        count = list_packets(bins, tile, plan, scratch.packets)
        sort(scratch.packets, count, scratch.sorter)
        site = Site((left, top), plan, clears, buried)
        used = paint_rounds(listing, images, painting, site, scratch, count)
        if used or inked[number]:
            copy_out(scratch.tile, used, plan.level, film, left, top)
        inked[number] = smooth_rows(scratch.tile, used) << 1 | 1 if used else 0


class Painter:
    """Paints at any size, and keeps its buffers from one picture to the next."""

    def __init__(self, pool: Pool, images: Textures, display: bool = False) -> None:
        self._pool, self._images, self._display = pool, images, display
        self._regrouper, self._grades = Regrouper(pool), np.empty(0, np.uint32)
        self._idle: list[Scratch] = []

    def paint(self, splats: Splats, film: Film, depth: DepthBuffer | None = None) -> None:
        """Replace all that the film holds. The splats must have been put on a canvas within it."""
        painting = Painting(
            width=film.width,
            height=film.height,
            rows=film.inked.shape[0],
            columns=film.inked.shape[1],
            display=self._display,
            fineness=fineness(film.height),
            sharpness=depth.sharpness if depth else 1,
            spares_smoke=bool(depth and depth.spares_smoke),
        )
        binned, ranks = Binned(splats, painting, self._pool), np.empty(0, np.uint32)
        if len(splats) in WORTH_REGROUPING and len(binned) * LANES > SCATTERED * len(splats):
            splats, ranks = self._regrouper.regrouped(splats, painting)
            binned = Binned(splats, painting, self._pool)
        if len(self._grades) < len(splats) + LANES:
            self._grades = aligned_zeros(len(splats) * 5 // 4 + LANES).view(np.uint32)
        listing = Listing(splats.columns, ranks, self._grades)
        surfaces = depth.surfaces if depth else no_surfaces()
        scene = self._images, surfaces, painting, film.planes, film.inked.reshape(-1)
        for first, bins in binned.batches(self._grades, surfaces):
            self._paint(np.diff(bins.starts), listing, bins, *scene, first)

    def _paint(self, loads: np.ndarray, *arguments: object) -> None:
        """Shares the tiles among threads in stretches of about equal work, heaviest first."""
        threads, work = self._pool.available, np.concatenate([[0], (loads + TILE_COST).cumsum()])
        marks = np.linspace(0, work[-1], 1 + (1 if threads == 1 else 8 * threads))
        edges = sorted(set(work.searchsorted(marks).tolist()))
        stretches = sorted(pairwise(edges), key=lambda edge: work[edge[0]] - work[edge[1]])
        most, spare = int(loads.max()), self._idle
        spare[:] = [scratch for scratch in spare if len(scratch.lasts) >= most]
        spare += [Scratch.for_packets(most * 3 // 2) for _ in range(len(spare), self._pool.size)]

        def paint(stretch: tuple[int, int]) -> None:
            scratch = spare.pop()
            paint_tiles.over_rows(*arguments, scratch)(*stretch)
            spare.append(scratch)

        self._pool.each(paint, stretches)
