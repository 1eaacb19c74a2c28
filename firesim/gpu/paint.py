"""Splats in, film out, on a GPU: sort by depth, list by tile, and paint with a thread a pixel.

Both sorts are of distinct integers, so their results repeat. The footprints are the CPU's.
"""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import Index, IntArray, WordColumns, layout
from firesim.backend.cuda.kernel import device_kernel, private_pixel
from firesim.backend.kernel import inline
from firesim.backend.threads import Pool
from firesim.raster.bins import BLOCKS, ENTRY, Entries, pixels
from firesim.raster.film import Film, Planes
from firesim.raster.footprints import first_block
from firesim.raster.order import sortable
from firesim.raster.paint import paint_splat
from firesim.raster.splats import ACROSS, DEPTH, DOWN, FIELDS, Splats
from firesim.raster.textures import Textures

TILE_BITS = 4  # 16 pixels a side: one block of threads, and 4x4 of the CPU's blocks of pixels
ROW_BITS = 31  # a key is a depth or a tile, above a row or a rank
ROW_MASK = (1 << ROW_BITS) - 1
MOST_ENTRIES = 1 << 23  # listed at a time, which bounds memory however large the splats are


@inline
def tiles_of(box: Index) -> tuple[Index, Index]:
    """The first tile and one past the last."""
    start, end = pixels(box)
    return start >> TILE_BITS, (end >> TILE_BITS) + 1


@device_kernel
def measure_splats(
    values: WordColumns, boxes: WordColumns, order: IntArray, sizes: IntArray, first: int, last: int
) -> None:
    """Gives each splat its key by depth, and the number of tiles that it touches."""
    for row in range(first, last):
        left, right = tiles_of(boxes[ACROSS, row])
        top, bottom = tiles_of(boxes[DOWN, row])
        order[row] = sortable(values[DEPTH, row]) << ROW_BITS | row
        sizes[row] = (right - left) * (bottom - top)


@device_kernel
def list_entries(
    boxes: WordColumns,
    order: IntArray,
    ends: IntArray,
    columns: int,
    keys: IntArray,
    first: int,
    last: int,
) -> None:
    """The keys of the splat of each rank stop at its entry in `ends`."""
    for rank in range(first, last):
        left, right = tiles_of(boxes[ACROSS, order[rank]])
        top, bottom = tiles_of(boxes[DOWN, order[rank]])
        at = ends[rank]
        for down in range(top, bottom):
            for across in range(left, right):
                at -= 1
                keys[at] = (down * columns + across) << ROW_BITS | rank


@inline
def blocks_touched(box: Index, tile: Index) -> Index:
    """A bit for each of the tile's four columns, or rows, of blocks."""
    start, end = pixels(box)
    return (2 << min((end >> 2) - 4 * tile, 3)) - (1 << max((start >> 2) - 4 * tile, 0))


@device_kernel
def copy_entries(
    values: WordColumns,
    boxes: WordColumns,
    order: IntArray,
    keys: IntArray,
    columns: int,
    entries: Entries,
    first: int,
    last: int,
) -> None:
    for entry in range(first, last):
        row = order[keys[entry] & ROW_MASK]
        down, across = divmod(keys[entry] >> ROW_BITS, columns)
        for field in range(FIELDS):
            entries[entry, field] = values[field, row]
        wide = blocks_touched(boxes[ACROSS, row], across)
        entries[entry, BLOCKS] = wide | blocks_touched(boxes[DOWN, row], down) << 4


@device_kernel
def paint_pixels(
    entries: Entries,
    splats: Annotated[np.ndarray, layout(np.float32, 2)],
    starts: IntArray,
    images: Textures,
    display: int,
    film: Planes,
    first: int,
    last: int,
) -> None:
    """The range counts pixels by tile, then by block, so that a warp skips a splat as one.

    To a footprint, each pixel is a tile of one block, with one lane.
    """
    pixel = private_pixel()
    for number in range(first, last):
        tile = number >> 2 * TILE_BITS
        start, stop = starts[tile], starts[tile + 1]
        if start == stop:
            continue
        down, across = divmod(tile, film.shape[2] >> TILE_BITS)
        block_x, block_y = number >> 4 & 3, number >> 6 & 3
        x = across << TILE_BITS | block_x << 2 | number & 3
        y = down << TILE_BITS | block_y << 2 | number >> 2 & 3
        centre, own = first_block(x, y), 1 << block_x | 16 << block_y
        for channel in range(4):
            pixel[channel] = film[channel, y, x]
        for entry in range(start, stop):
            if entries[entry, BLOCKS] & own == own:
                paint_splat(pixel, centre, splats[entry], 0, images, display != 0)
        for channel in range(4):
            film[channel, y, x] = pixel[channel]


class DevicePainter:
    def __init__(self, pool: Pool, images: Textures, display: bool = False) -> None:
        self._pool, self._images, self._display = pool, images, display

    def paint(self, splats: Splats, onto: Film) -> None:
        """Replace all that the film holds. Too many entries are painted in coats, far to near."""
        film = onto.planes
        film.fill(0)
        pool, values, count = self._pool, splats.values.view(np.uint32), splats.values.shape[1]
        if not count:
            return
        order, sizes = pool.arrays.empty(count, np.int64), pool.arrays.empty(count, np.int64)
        pool.rows(measure_splats, count, 1, values, splats.boxes, order, sizes)
        order.sort()
        order &= ROW_MASK
        ends = sizes[order].cumsum()
        first, done, total = 0, 0, int(ends[-1])
        while done < total:
            last = max(int(np.count_nonzero(ends <= done + MOST_ENTRIES)), first + 1)
            self._coat(values, splats.boxes, order[first:last], ends[first:last] - done, film)
            first, done = last, int(ends[last - 1])

    def _coat(
        self, values: np.ndarray, boxes: np.ndarray, order: IntArray, ends: IntArray, film: Planes
    ) -> None:
        pool, (_, height, width), count = self._pool, film.shape, int(ends[-1])
        columns, tiles = width >> TILE_BITS, height * width >> 2 * TILE_BITS
        keys = pool.arrays.empty(count, np.int64)
        pool.rows(list_entries, len(order), 1, boxes, order, ends, columns, keys)
        keys.sort()
        starts = keys.searchsorted(pool.arrays.arange(tiles + 1) << ROW_BITS)
        entries = pool.arrays.empty((count, ENTRY), np.uint32)
        pool.rows(copy_entries, count, 1, values, boxes, order, keys, columns, entries)
        scene = entries, entries.view(np.float32), starts, self._images, self._display
        pool.rows(paint_pixels, height * width, 1, *scene, film)
