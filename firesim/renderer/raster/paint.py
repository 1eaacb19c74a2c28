"""Paints splats onto a film: it bins them into tiles, then paints each tile front to back."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import (
    ENTRY,
    Columns,
    FloatArray,
    Index,
    IntArray,
    WordArray,
    WordColumns,
)
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Mask,
    Words,
    any_bits,
    append,
    gather,
    lane_numbers,
    least,
    prefetch,
    read,
    some,
    tally,
    where,
    words,
)
from firesim.backend.threads import Pool
from firesim.renderer.raster.bins import Binned, Bins, Painting, Regrouper
from firesim.renderer.raster.depth import DepthBuffer, DepthPlanes, copy_in, limits_of, no_surfaces
from firesim.renderer.raster.film import (
    ALWAYS_CLEAR,
    BLOCK_FLOATS,
    BLOCKS,
    CLEAR,
    ROW_FLOATS,
    TILE,
    TILE_FLOATS,
    Film,
    Planes,
    Truth,
    aligned_zeros,
    blocks_across,
    copy_out,
    grid_start,
    parts_of,
    prepare,
    smooth_rows,
    wipe,
)
from firesim.renderer.raster.order import NEVER, RANK_BITS, RANK_MASK, Queue, Sorter, put, sort
from firesim.renderer.raster.resolution import BEHIND, Plan, fineness
from firesim.renderer.raster.splats import FIELDS, KIND, Splats
from firesim.renderer.raster.strokes import (
    RANK,
    ROOM,
    Fit,
    Listing,
    Site,
    Strokes,
    fitted,
    paint_careful,
    paint_until_careful,
    write_strokes,
)
from firesim.renderer.raster.textures import Textures

RANGES = BLOCKS * BLOCKS
REACH = 2 << BEHIND  # pixels beyond its box that a splat on that grid is spread to
BATCH = 24  # packets to a round, at least
KEYS, NAMES, DUE_KEYS, DUE_NAMES, LISTS = range(5)

SCATTERED = 8  # tiles to a packet, on average, from which the splats are regrouped
WORTH_REGROUPING = range(1 << 13, 1 << 24)  # splats; a copy of more would take too much memory
TILE_COST = 30  # of copying a tile out, in packets


@inline
def find_openings(tile: np.ndarray, level: Index, table: np.ndarray) -> bool:
    """Records which blocks of the covering grid still let light through, and whether any do.

    For each range of rows of blocks, the table has a bit for each column that is open. Only what
    would add exactly nothing is culled, so the picture does not depend on when this runs.
    """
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
    """Returns the first and last block that a span of pixels is painted on or dimmed by."""
    first, end = (span & 0xFFFF) - corner - REACH, (span >> 16 & 0xFFFF) - corner + REACH
    last = blocks_across(level) - 1
    return min(max(first >> (level + 2), 0), last), min(max(((end >> level) + 3) >> 2, 0), last)


@inline
def box_shows(table: np.ndarray, box: Index, corner: tuple[int, int], level: Index) -> bool:
    left, right = blocks_near(box, corner[0], level)
    top, bottom = blocks_near(box >> 32, corner[1], level)
    columns = np.int64(table[0, np.uint64(bottom * BLOCKS + top)])
    return bool((columns & ((2 << right) - 1)) >> left != 0)


class Scratch(NamedTuple):
    """One thread's work space."""

    tile: FloatArray
    samples: Columns  # the same, as `gather` takes it
    surfaces: FloatArray
    openings: WordColumns
    packets: Queue
    strokes: Strokes
    lasts: WordArray  # the last key in each room of strokes, which is free once that is painted
    waiting: WordColumns  # LISTS of strokes
    due: Queue  # the load of each is its name
    sorter: Sorter

    @staticmethod
    def for_packets(count: int) -> "Scratch":
        prepare(tile := aligned_zeros(TILE_FLOATS))
        return Scratch(
            tile=tile,
            samples=tile[None],
            surfaces=aligned_zeros(BLOCKS * ROW_FLOATS),
            openings=np.zeros((1, RANGES), np.uint32),
            packets=Queue.with_room(count),
            strokes=Strokes.with_room(count),
            lasts=np.empty(count, np.uint32),
            waiting=np.empty((LISTS, (count + 1) * LANES), np.uint32),
            due=Queue.with_room(count * LANES),
            sorter=Sorter.with_room(count * LANES),
        )


@inline
def still_showing(fit: Fit, covering: Index, samples: np.ndarray, openings: np.ndarray) -> Mask:
    """Tests which splats are not yet hidden. Light on a finer grid is tested later."""
    shown = fit.shown & (gather(samples, 0, fit.probe) > 0.0)
    is_large = (fit.probe == ALWAYS_CLEAR) & (fit.level == covering)
    if some(shown & is_large):
        shown &= ~is_large | blocks_show(openings, fit.left, fit.right, fit.top, fit.bottom)
    return shown


@inline
def take_before(
    limit: Index, waiting: np.ndarray, count: Index, bits: np.ndarray, due: Queue
) -> Index:
    """Moves to `due` the strokes whose keys are below `limit`, and says how many."""
    kept = taken = 0
    room = waiting.shape[1]
    keys, names, due_keys, due_names = KEYS * room, NAMES * room, DUE_KEYS * room, DUE_NAMES * room
    for at in range(0, count, LANES):
        key, name = read(waiting, keys + at), read(waiting, names + at)
        present = lane_numbers() + at < count
        now, later = present & (key < limit), present & (key >= limit)
        append(waiting, due_keys + taken, now, key)
        append(waiting, due_names + taken, now, name)
        append(waiting, keys + kept, later, key)
        append(waiting, names + kept, later, name)
        taken, kept = taken + tally(now), kept + tally(later)
    for turn in range(taken):
        own = np.int64(waiting[DUE_NAMES, np.uint64(turn)])
        depth = np.int64(waiting[DUE_KEYS, np.uint64(turn)])
        put(due, turn, depth << RANK_BITS | bits[np.uint64(own + RANK)], own)
    return np.int64(taken)


@inline
def fetch_early(listing: Listing, row: Index) -> None:
    prefetch(listing.grades, row)
    for field in range(FIELDS):
        if field != KIND:
            prefetch(listing.columns, field * (listing.columns.strides[0] // ENTRY) + row)


@inline
def paint_rounds(
    listing: Listing,
    images: Textures,
    painting: Painting,
    site: Site,
    scratch: Scratch,
    count: Index,
) -> Index:
    """Paints the `count` sorted packets in the scratch. Returns the parts of the tile it used.

    Each round unpacks a few, nearest first. A stroke waits until no unopened packet could hold a
    nearer one. So only a thin layer is ever sorted, and a packet that is hidden is never read.
    """
    tile, samples, surfaces, openings, (items, boxes), strokes, lasts, lists, due, sorter = scratch
    zero: Index = np.int64(0)
    start = stop = tried = waiting = painted = used = rooms = limit = zero
    plan, size = site.plan, blocks_across(site.plan.level)
    covers = plan.after > 0 and not painting.display
    culling: Truth = np.bool_(False)
    while tried < count or start < stop:
        # Take apart the packets that the last round chose.
        room, fine_rows, levels = zero, words(0), words(0)
        for turn in range(start, stop):
            row = items[np.uint64(turn)] & RANK_MASK
            fit = fitted(listing, painting, site, row)
            shown = still_showing(fit, plan.level, samples, openings) if culling else fit.shown
            if not some(shown):
                continue
            while room < rooms and lasts[np.uint64(room)] >= limit:
                room += 1
            write_strokes(listing, painting, site, row, fit, strokes, room * ROOM)
            lasts[np.uint64(room)] = NEVER - least(where(shown, NEVER - fit.key, NEVER))
            append(lists, waiting, shown, fit.key)
            append(lists, NAMES * lists.shape[1] + waiting, shown, lane_numbers() + room * ROOM)
            waiting, room, rooms = waiting + tally(shown), room + 1, max(rooms, room + 1)
            rows = (words(2) << fit.bottom) - (words(1) << fit.top)
            fine_rows |= where(shown & (fit.level == 0), rows, 0)
            levels |= where(shown, (words(1) << fit.level) >> 1, 0)
        parts = any_bits(fine_rows) | any_bits(levels) << BLOCKS
        parts |= parts_of(plan.level) if covers else 0
        wipe(tile, parts & ~used)

        # Choose the next. Many are taken while many wait, so that none is passed over often.
        start = stop = tried
        while tried < count and stop - start < max(BATCH, waiting // LANES):
            items[np.uint64(stop)], box = items[np.uint64(tried)], boxes[np.uint64(tried)]
            stop += not culling or box_shows(openings, box, site.corner, plan.level)
            tried += 1
        limit = items[np.uint64(start)] >> RANK_BITS if start < stop else NEVER
        limit += limit == plan.before and len(listing.ranks) == 0  # these come in the list's order
        taken = take_before(limit, lists, waiting, strokes.bits, due)
        sort(due, taken, sorter)

        # Paint, and meanwhile fetch the chosen: they come by depth, which no processor can guess.
        done, slices = zero, max(stop - start, 1)
        share = taken // slices + 1
        for turn in range(slices):
            fetch_early(listing, items[np.uint64(start + turn)] & RANK_MASK)
            end = min(done + share, taken)
            while done < end:
                done = paint_until_careful(tile, surfaces, strokes, due.loads, (done, end), plan)
                if done == end:
                    break
                name, scene = due.loads[np.uint64(done)], (listing.columns, images, site, surfaces)
                paint_careful(tile, strokes.bits, name, *scene, painting.sharpness)
                done += 1

        waiting, painted, used = waiting - taken, painted + taken, used | parts
        if covers and start < stop and 2 * painted > size * size:
            if not find_openings(tile, plan.level, openings):
                break
            painted, culling = zero, True
    return used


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
