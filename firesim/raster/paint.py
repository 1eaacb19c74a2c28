"""Splats in, film out: bin them into tiles, then sort and paint each tile on its own."""

from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import (
    ByteArray,
    FloatArray,
    Index,
    IntArray,
    Record,
    WordArray,
    layout,
)
from firesim.backend.buffers import single
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, read, write
from firesim.backend.threads import Pool
from firesim.raster.bins import Binned, Bins
from firesim.raster.blending import ADD, OVER, UNDER, UNDER_COARSE, Target
from firesim.raster.depth import (
    BURIED,
    CLEARS,
    NOTHING,
    DepthBuffer,
    Surfaces,
    copy_in,
    no_surfaces,
)
from firesim.raster.fetch import ALPHA, Fetcher, Table, fetched
from firesim.raster.film import Film, Planes, aligned_zeros
from firesim.raster.footprints import paint_splat, splat_at
from firesim.raster.occlusion import RANGES, find_openings, may_show
from firesim.raster.order import BUCKETS, INDEX_BITS, INDEX_MASK, deal, sort_items
from firesim.raster.resolution import (
    ON_COARSE,
    ON_OTHER_GRID,
    ROW_MASK,
    TESTED,
    Entries,
    Survey,
    survey,
)
from firesim.raster.splats import Splats
from firesim.raster.textures import Textures
from firesim.raster.tiles import (
    COARSE,
    COARSEST,
    FINE,
    TILE,
    TILE_FLOATS,
    Truth,
    blocks_across,
    clear_out,
    copy_out,
    first_block,
)

BATCH = 128  # entries, at least, that are tested for being hidden at one time
TILE_COST = 300  # of copying a tile out, in entries


class Painting(Record):
    """How one film is painted."""

    width: int
    height: int
    display: bool
    coarsest: int
    sharpness: float  # of the depth buffer


class Scratch(NamedTuple):
    """One thread's work space. The tile is clear between calls."""

    tile: FloatArray
    surfaces: FloatArray
    ends: WordArray
    openings: WordArray
    entries: Entries
    dealt: IntArray
    items: IntArray
    staged: Annotated[np.ndarray, layout(np.float32, 2)]
    names: WordArray  # the rows of the staged splats, and then their blocks

    @staticmethod
    def for_entries(count: int) -> "Scratch":
        return Scratch(
            tile=aligned_zeros(TILE_FLOATS),
            surfaces=aligned_zeros(COARSE),
            ends=np.empty(BUCKETS + 2, np.uint32),
            openings=np.empty(RANGES, np.uint32),
            entries=Entries.with_room(count),
            dealt=np.empty(count, np.int64),
            items=np.empty(count, np.int64),
            staged=aligned_zeros(Splats.width, LANES),
            names=np.zeros(2 * LANES, np.uint32),
        )


@inline
def next_batch(
    scratch: Scratch, done: Index, count: Index, culling: Truth, found: Survey, flip: int
) -> tuple[Index, int]:
    """Puts what may show of the next buckets in `items`, in order. Returns their end and count."""
    entries, items = scratch.entries, scratch.items
    last = scratch.dealt[np.uint64(min(done + BATCH, count) - 1)] & INDEX_MASK
    stop, kept = np.int64(scratch.ends[np.uint64(single(entries.bucket, last))]), 0
    for turn in range(done, stop):
        item = scratch.dealt[np.uint64(turn)]
        blocks, items[np.uint64(kept)] = item >> INDEX_BITS, item & INDEX_MASK
        kept += (not culling) | (blocks & ON_OTHER_GRID != 0) | may_show(scratch.openings, blocks)
    if found.covers:
        for turn in range(kept):
            index = items[np.uint64(turn)]
            items[np.uint64(turn)] = (
                np.int64(single(entries.key, index)) << INDEX_BITS | index ^ flip
            )
        sort_items(items, kept)
    return stop, kept


@inline
def stage(
    table: Table, rows: np.ndarray, scratch: Scratch, start: int, stop: int, flip: int
) -> None:
    """Copies the next few splats all at once, so that their waits for memory overlap."""
    staged, names = scratch.staged, scratch.names
    for turn in range(start, stop):
        index = scratch.items[np.uint64(turn)] & INDEX_MASK ^ flip
        names[np.uint64(turn - start)] = rows[np.uint64(index)]
        names[np.uint64(turn - start + LANES)] = single(scratch.entries.blocks, index)
    row = read(names, 0) & ROW_MASK
    for field in range(ALPHA + 1):
        write(staged, field * LANES, fetched(table, field, row))


@inline
def paint_tile(
    table: Table,
    rows: np.ndarray,
    images: Textures,
    painting: Painting,
    found: Survey,
    corner: tuple[int, int],
    scratch: Scratch,
) -> None:
    tile, level, near_first = scratch.tile, found.level, found.covers and not painting.display
    count = deal(scratch.entries, len(rows), found, near_first, scratch.ends, scratch.dealt)
    flip = INDEX_MASK if near_first else 0  # at one depth, the later splat is in front
    fine, coarse = first_block(*corner, np.int64(0)), first_block(*corner, level)
    done: Index = np.int64(0)
    culling: Truth = np.bool_(False)
    painted = 0
    while done < count:
        done, kept = next_batch(scratch, done, count, culling, found, flip)
        for turn in range(kept):
            slot = turn & (LANES - 1)
            if slot == 0:
                stage(table, rows, scratch, turn, min(turn + LANES, kept), flip)
            blocks = np.int64(scratch.names[np.uint64(slot + LANES)])
            splat = splat_at(scratch.staged, slot, blocks)
            if blocks & ON_COARSE:
                grid, (x, y), step, blend = COARSE, coarse, np.float32(1 << level), UNDER
            else:
                grid, (x, y), step, blend = (
                    FINE,
                    fine,
                    np.float32(1),
                    UNDER_COARSE if level else UNDER,
                )
            if not near_first:
                blend = OVER if splat.alpha > 0.0 else ADD
            depth = splat.depth * painting.sharpness
            target = Target(tile, grid, x, y, step, level, found.opaque, scratch.surfaces, depth)
            paint_splat(target, splat, images, blend, blocks & TESTED != 0)
        painted += kept
        if near_first and 2 * painted > blocks_across(level) * blocks_across(level):
            if not find_openings(tile, level, found.opaque, scratch.openings):
                return
            painted, culling = 0, True


@kernel
def paint_tiles(
    table: Table,
    bins: Bins,
    images: Textures,
    surfaces: Surfaces,
    painting: Painting,
    film: Planes,
    inked: ByteArray,
    scratch: Scratch,
    first: int,
    last: int,
) -> None:
    """`inked` says which tiles of the film hold anything, before and after."""
    for number in range(first, last):
        down, across = divmod(number, film.shape[2] // TILE)
        left, top = across * TILE, down * TILE
        rows = bins.rows[bins.starts[number] : bins.starts[number + 1]]
        if len(rows):
            limits = np.float32(NOTHING), np.float32(NOTHING)
            if surfaces.limits.shape[1]:
                limits = surfaces.limits[CLEARS, number], surfaces.limits[BURIED, number]
                limits = limits[0] / painting.sharpness, limits[1] / painting.sharpness
            size, entries = (painting.width, painting.height), scratch.entries
            found = survey(table, rows, entries, (left, top), size, limits, painting.coarsest)
            if found.tested:
                copy_in(surfaces.planes, left, top, scratch.surfaces)
            paint_tile(table, rows, images, painting, found, (left, top), scratch)
            copy_out(scratch.tile, found.level, found.opaque, film, left, top)
        elif inked[number]:
            clear_out(film, left, top)
        inked[number] = len(rows) > 0


class Painter:
    """Paints at any size, and keeps its buffers from one picture to the next."""

    def __init__(self, pool: Pool, images: Textures, display: bool = False) -> None:
        self._pool, self._images, self._display = pool, images, display
        self._fetcher = Fetcher(pool)
        self._idle: list[Scratch] = []

    def paint(self, splats: Splats, film: Film, depth: DepthBuffer | None = None) -> None:
        """Replace all that the film holds. The splats must have been put on a canvas within it."""
        binned = Binned(splats, film, self._pool)
        table = self._fetcher.table(splats, binned.is_scattered)
        painting = Painting(
            width=film.width,
            height=film.height,
            display=self._display,
            coarsest=0 if self._display else COARSEST,
            sharpness=depth.sharpness if depth else 1,
        )
        scene = self._images, depth.surfaces if depth else no_surfaces(), painting
        for tiles, bins in binned.batches():
            self._paint(
                tiles, bins.starts, table, bins, *scene, film.planes, film.inked.reshape(-1)
            )

    def _paint(self, tiles: range, starts: IntArray, *arguments: object) -> None:
        """In stretches of about equal work. The heaviest go first, so that threads end together."""
        first, threads = tiles.start, self._pool.size
        loads = np.diff(starts[first : tiles.stop + 1])
        work = np.concatenate([[0], (loads + TILE_COST).cumsum()])
        marks = np.linspace(0, work[-1], 1 + (1 if threads == 1 else 8 * threads))
        edges = sorted(set(work.searchsorted(marks).tolist()))
        stretches = sorted(pairwise(edges), key=lambda edge: work[edge[0]] - work[edge[1]])
        most, spare = int(loads.max()), self._idle
        spare[:] = [scratch for scratch in spare if len(scratch.items) >= most]
        spare += [Scratch.for_entries(2 * most) for _ in range(len(spare), threads)]

        def paint(stretch: tuple[int, int]) -> None:
            scratch = spare.pop()
            paint_tiles.over_rows(*arguments, scratch)(first + stretch[0], first + stretch[1])
            spare.append(scratch)

        self._pool.each(paint, stretches)
