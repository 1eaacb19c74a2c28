"""Splats in, film out: bin them into tiles, then paint each tile on its own, front to back."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, FloatArray, Index, WordColumns
from firesim.backend.buffers import ENTRY
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, prefetch
from firesim.backend.threads import Pool
from firesim.raster.bins import Binned, Bins, Painting
from firesim.raster.brush import paint_strokes
from firesim.raster.depth import DepthBuffer, Surfaces, copy_in, limits_of, no_surfaces
from firesim.raster.film import Film, Planes, aligned_zeros
from firesim.raster.occlusion import RANGES, box_shows, find_openings
from firesim.raster.order import NEVER, RANK_BITS, RANK_MASK, Queue, Sorter, put, sort
from firesim.raster.regroup import Regrouper
from firesim.raster.resolution import Plan, fineness
from firesim.raster.splats import FIELDS, KIND, Splats
from firesim.raster.strokes import Listing, Site, Strokes, take_before, take_parts, unpack
from firesim.raster.textures import Textures
from firesim.raster.tiles import (
    BLOCKS,
    ROW_FLOATS,
    TILE,
    TILE_FLOATS,
    Truth,
    blocks_across,
    copy_out,
    parts_of,
    prepare,
    wipe,
)

BATCH = 24  # packets, at least, that are taken apart at a time
SCATTERED = 8  # tiles to a packet, on average, from which the splats are regrouped
FEWEST_REGROUPED = 1 << 13  # splats
TILE_COST = 30  # of copying a tile out, in packets


class Scratch(NamedTuple):
    """One thread's work space."""

    tile: FloatArray
    samples: Columns  # the same, as `gather` takes it
    surfaces: FloatArray
    openings: WordColumns
    packets: Queue
    strokes: Strokes
    due: Queue
    sorter: Sorter

    @staticmethod
    def for_packets(count: int) -> "Scratch":
        tile = aligned_zeros(TILE_FLOATS)
        prepare(tile)
        return Scratch(
            tile=tile,
            samples=tile[None],
            surfaces=aligned_zeros(BLOCKS * ROW_FLOATS),
            openings=np.zeros((1, RANGES), np.uint32),
            packets=Queue.with_room(count),
            strokes=Strokes.with_room(count),
            due=Queue.with_room(count * LANES),
            sorter=Sorter.with_room(count * LANES),
        )


@inline
def fetch_early(listing: Listing, row: Index) -> None:
    prefetch(listing.grades, row)
    for field in range(FIELDS):
        if field != KIND:
            prefetch(listing.columns, field * (listing.columns.strides[0] // ENTRY) + row)


@inline
def list_packets(bins: Bins, tile: int, plan: Plan, scratch: Scratch) -> Index:
    """Puts those that touch the tile in order, and returns how many they are."""
    count = np.int64(0)
    for at in range(bins.starts[tile], bins.starts[tile + 1]):
        item = bins.packets.items[np.uint64(at)]
        key = min(max(item >> RANK_BITS, plan.before), plan.after)
        box = bins.packets.loads[np.uint64(at)]
        put(scratch.packets, count, key << RANK_BITS | item & RANK_MASK, box)
        count += item < NEVER << RANK_BITS
    sort(scratch.packets, count, scratch.sorter)
    return count


@inline
def choose_packets(
    scratch: Scratch, site: Site, culling: Truth, start: Index, count: Index, wanted: Index
) -> tuple[Index, Index]:
    """Closes up, from `start`, so many that may show. Returns their end, and where it got to."""
    (items, boxes), stop, tried = scratch.packets, start, start
    while tried < count and stop - start < wanted:
        items[np.uint64(stop)], box = items[np.uint64(tried)], boxes[np.uint64(tried)]
        stop += not culling or box_shows(scratch.openings, box, site.corner, site.plan.level)
        tried += 1
    return stop, tried


@inline
def paint_tile(
    listing: Listing,
    images: Textures,
    painting: Painting,
    site: Site,
    scratch: Scratch,
    count: Index,
) -> Index:
    """In rounds of a few packets. Returns the parts of the tile that it used.

    A stroke is due once no packet that is still whole could hold one that comes before it.
    """
    items, plan, tile, strokes = scratch.packets.items, site.plan, scratch.tile, scratch.strokes
    start = stop = tried = waiting = painted = used = rooms = limit = np.int64(0)
    covers, size = plan.after > 0 and not painting.display, blocks_across(plan.level)
    culling: Truth = np.bool_(False)
    while tried < count or start < stop:
        room, seen = np.int64(0), (scratch.samples, scratch.openings, culling)
        for turn in range(start, stop):
            while room < rooms and strokes.lasts[np.uint64(room)] >= limit:
                room += 1
            row = items[np.uint64(turn)] & RANK_MASK
            added = unpack(listing, painting, site, row, *seen, strokes, room, waiting)
            waiting, room = waiting + added, room + (added > 0)
            rooms = max(rooms, room)

        start, wanted = tried, max(BATCH, waiting // LANES)
        stop, tried = choose_packets(scratch, site, culling, start, count, wanted)
        limit = items[np.uint64(start)] >> RANK_BITS if start < stop else NEVER
        limit += limit == plan.before and len(listing.ranks) == 0  # these come in the list's order
        due = take_before(limit, strokes, waiting, scratch.due)
        sort(scratch.due, due, scratch.sorter)
        parts = take_parts(strokes) | (parts_of(plan.level) if covers else 0)
        wipe(tile, parts & ~used)

        # Packets come by depth, so the processor cannot guess the next. It fetches them meanwhile.
        share, names = due // max(stop - start, 1) + 1, scratch.due.loads
        for turn in range(max(stop - start, 1)):
            fetch_early(listing, items[np.uint64(start + turn)] & RANK_MASK)
            turns = turn * share, min((turn + 1) * share, due)
            paint_strokes(
                listing, images, painting, site, tile, scratch.surfaces, strokes, names, *turns
            )

        waiting, painted, used = waiting - due, painted + due, used | parts
        if covers and start < stop and 2 * painted > size * size:
            if not find_openings(tile, plan.level, scratch.openings):
                break
            painted, culling = np.int64(0), True
    return used


@kernel
def paint_tiles(
    listing: Listing,
    bins: Bins,
    images: Textures,
    surfaces: Surfaces,
    painting: Painting,
    film: Planes,
    inked: ByteArray,
    first_tile: int,
    scratch: Scratch,
    first: int,
    last: int,
) -> None:
    """`inked` says which tiles of the film hold anything, before and after."""
    for tile in range(first, last):
        number, plans = first_tile + tile, bins.plans
        down, across = divmod(number, painting.columns)
        left, top, (clears, buried) = across * TILE, down * TILE, limits_of(surfaces, number)
        plan = Plan(plans[tile, 0], plans[tile, 1], plans[tile, 2], plans[tile, 3], plans[tile, 4])
        if plan.tests:
            copy_in(surfaces.planes, left, top, scratch.surfaces)
        site, count = (
            Site((left, top), plan, clears, buried),
            list_packets(bins, tile, plan, scratch),
        )
        used = paint_tile(listing, images, painting, site, scratch, count)
        if used or inked[number]:
            copy_out(scratch.tile, used, plan.level, film, left, top)
        inked[number] = used > 0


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
        )
        binned, ranks = Binned(splats, painting, self._pool), np.empty(0, np.uint32)
        if len(splats) >= FEWEST_REGROUPED and len(binned) * LANES > SCATTERED * len(splats):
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
        """In stretches of about equal work. The heaviest go first, so that threads end together."""
        threads, work = self._pool.size, np.concatenate([[0], (loads + TILE_COST).cumsum()])
        marks = np.linspace(0, work[-1], 1 + (1 if threads == 1 else 8 * threads))
        edges = sorted(set(work.searchsorted(marks).tolist()))
        stretches = sorted(pairwise(edges), key=lambda edge: work[edge[0]] - work[edge[1]])
        most, spare = int(loads.max()), self._idle
        spare[:] = [scratch for scratch in spare if len(scratch.packets.items) >= most + LANES]
        spare += [Scratch.for_packets(2 * most) for _ in range(len(spare), threads)]

        def paint(stretch: tuple[int, int]) -> None:
            scratch = spare.pop()
            paint_tiles.over_rows(*arguments, scratch)(*stretch)
            spare.append(scratch)

        self._pool.each(paint, stretches)
