"""Splats in, film out: bin them, then sort and paint each tile on its own."""

from itertools import pairwise
from typing import Annotated

import numpy as np

from firesim.backend.arguments import FloatArray, Index, IntArray, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, floats, read_fours, stream, write
from firesim.backend.threads import Pool
from firesim.raster.bins import (
    BLOCK,
    BLOCKS,
    ENTRY,
    TILE,
    Entries,
    count_entries,
    fill_entries,
)
from firesim.raster.film import Film, Planes, aligned_zeros
from firesim.raster.footprints import (
    BLOCK_FLOATS,
    ROW_FLOATS,
    TILE_FLOATS,
    Corner,
    first_block,
    paint_ellipse,
    paint_sprite,
    paint_streak,
)
from firesim.raster.order import DIGITS, PASSES, needs_sorting, sort_by_depth
from firesim.raster.splats import ALPHA, KIND, SPRITE, Splats
from firesim.raster.textures import Textures

MOST_ENTRIES = 1 << 22  # binned at a time, which bounds memory however large the splats are


@inline
def copy_out(tile: np.ndarray, film: np.ndarray, left: int, top: int) -> None:
    """Move the tile to the film, and leave it clear for the next."""
    for down in range(TILE // BLOCK):
        for channel in range(4):
            for line in range(BLOCK):
                y = channel * film.shape[1] + top + down * BLOCK + line
                at = down * ROW_FLOATS + channel * LANES + line * BLOCK
                for x in range(0, TILE, LANES):
                    pixels = read_fours(tile, at + x // BLOCK * BLOCK_FLOATS, BLOCK_FLOATS)
                    stream(film, y * film.shape[2] + left + x, pixels)
        for at in range(down * ROW_FLOATS, (down + 1) * ROW_FLOATS, LANES):
            write(tile, at, floats(0.0))


@inline
def paint_splat(
    tile: np.ndarray,
    corner: Corner,
    splat: np.ndarray,
    blocks: Index,
    images: Textures,
    display: bool,
) -> None:
    if splat[KIND] >= SPRITE:
        paint_sprite(tile, corner, splat, blocks, images, display)
    elif splat[KIND] < 0.0:
        paint_streak(tile, corner, splat, blocks, display)
    elif display:
        paint_ellipse(tile, corner, splat, blocks, splat[ALPHA] > 0.0, True)
    elif splat[ALPHA] > 0.0:
        paint_ellipse(tile, corner, splat, blocks, True, False)
    else:
        paint_ellipse(tile, corner, splat, blocks, False, False)


@kernel
def paint_tiles(
    entries: Entries,
    splats: Annotated[np.ndarray, layout(np.float32, 2)],
    starts: IntArray,
    images: Textures,
    display: int,
    film: Planes,
    tile: FloatArray,
    scratch: IntArray,
    first: int,
    last: int,
) -> None:
    """`splats` is `entries` again, as floats. `tile` starts clear."""
    for number in range(first, last):
        down, across = divmod(number, film.shape[2] // TILE)
        corner = first_block(across * TILE, down * TILE)
        start, count = starts[number], starts[number + 1] - starts[number]
        order = -1
        if needs_sorting(entries, start, count):
            order = sort_by_depth(entries, start, count, scratch)
        for index in range(count):
            entry = np.uint64(start + (index if order < 0 else scratch[order + index] & 0xFFFFFFFF))
            splat, blocks = splats[entry], np.int64(entries[entry, BLOCKS])
            paint_splat(tile, corner, splat, blocks, images, display != 0)
        copy_out(tile, film, across * TILE, down * TILE)


class Painter:
    """Paints at any size, and keeps its buffers from one picture to the next."""

    def __init__(self, pool: Pool, images: Textures, display: bool = False) -> None:
        self._pool, self._images, self._display = pool, images, display
        self._entries = np.empty((0, ENTRY), np.uint32)

    def paint(self, splats: Splats, onto: Film) -> None:
        """Replace all that the film holds. The splats must have been put on a canvas within it."""
        film = onto.planes
        if film.ctypes.data % (4 * LANES):
            raise ValueError("the film must come from Film.blank")
        columns = film.shape[2] // TILE
        tiles, total = film.shape[1] // TILE * columns, splats.values.shape[1]
        share = max(-(-total // self._pool.size), 4096)
        parts = [splats.part(start, start + share) for start in range(0, max(total, 1), share)]
        counts = np.zeros((len(parts), tiles), np.int64)
        self._pool.each(
            lambda part: count_entries(parts[part].boxes, columns, counts[part]), range(len(parts))
        )
        starts = np.concatenate([[0], counts.sum(axis=0).cumsum()])
        first = 0
        while first < tiles:
            last = max(
                int(starts.searchsorted(starts[first] + MOST_ENTRIES, "right")) - 1, first + 1
            )
            self._paint_tiles(parts, counts, starts - starts[first], film, first, last)
            first = last

    def _paint_tiles(
        self,
        parts: list[Splats],
        counts: np.ndarray,
        starts: IntArray,
        film: Planes,
        first: int,
        last: int,
    ) -> None:
        if len(self._entries) < starts[last]:
            self._entries = np.empty((starts[last] * 5 // 4, ENTRY), np.uint32)
        entries, columns = self._entries, film.shape[2] // TILE
        cursors = starts[:-1] + counts.cumsum(axis=0) - counts

        def fill(part: int) -> None:
            values, boxes = parts[part]
            fill_entries(
                values.view(np.uint32), boxes, columns, cursors[part], entries, first, last
            )

        self._pool.each(fill, range(len(parts)))

        # Stretches of tiles with about equal work; the heaviest go first, so threads end together.
        loads = np.diff(starts[first : last + 1])
        work = np.concatenate([[0], (loads + 200).cumsum()])
        marks = np.linspace(0, work[-1], 1 + (1 if self._pool.size == 1 else 8 * self._pool.size))
        edges = sorted(set(work.searchsorted(marks).tolist()))
        stretches = sorted(pairwise(edges), key=lambda edge: work[edge[0]] - work[edge[1]])

        def paint(stretch: tuple[int, int]) -> None:
            begin, end = stretch
            scratch = np.empty(PASSES * DIGITS + 2 * loads[begin:end].max(), np.int64)
            paint_tiles(
                entries,
                entries.view(np.float32),
                starts,
                self._images,
                self._display,
                film,
                aligned_zeros(TILE_FLOATS),
                scratch,
                first + begin,
                first + end,
            )

        self._pool.each(paint, stretches)
