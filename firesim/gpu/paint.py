"""Paints splats on a GPU: it sorts them by depth, bins them by tile, and blends each pixel.

Both sorts are of distinct integers, so their results repeat. The footprints, the blending and the
depth test are the CPU's, and every tile is painted at full size.
"""

import numpy as np

from firesim.backend.arguments import Columns, Index, IntArray, single
from firesim.backend.cuda.kernel import device_kernel, private_pixel
from firesim.backend.kernel import inline
from firesim.backend.lanes import lane
from firesim.backend.threads import Pool
from firesim.renderer.raster.bins import Painting
from firesim.renderer.raster.depth import PLANES, DepthBuffer, DepthPlanes, no_surfaces
from firesim.renderer.raster.film import CLEAR, COVERAGE, Film, Planes, first_block
from firesim.renderer.raster.footprints import ADD, OVER, UNDER, Target, paint_splat, splat_at
from firesim.renderer.raster.order import sortable
from firesim.renderer.raster.resolution import FADING_EXACTLY
from firesim.renderer.raster.splats import Splats
from firesim.renderer.raster.textures import Textures

TILE_BITS = 4  # 16 pixels a side: one block of threads, and 4x4 of the CPU's blocks of pixels
ROW_BITS = 31  # a key is a depth or a tile, above a row or a rank
ROW_MASK = (1 << ROW_BITS) - 1
MOST_ENTRIES = 1 << 23  # listed at a time, which bounds memory however large the splats are


@inline
def pixels(box: Index) -> tuple[Index, Index]:
    """The first and last pixel. For an empty box the last is -1, so ranges over it are empty."""
    return np.int64(box) & 0xFFFF, (np.int64(box) >> 16) - 1


@inline
def tiles_of(box: Index) -> tuple[Index, Index]:
    """The first tile and one past the last."""
    start, end = pixels(box)
    return start >> TILE_BITS, (end >> TILE_BITS) + 1


@device_kernel
def measure_splats(splats: Splats, order: IntArray, sizes: IntArray, first: int, last: int) -> None:
    """Gives each splat its key by depth, and the number of tiles that it touches."""
    for row in range(first, last):
        left, right = tiles_of(single(splats.across, row))
        top, bottom = tiles_of(single(splats.down, row))
        order[row] = np.int64(lane(sortable(splats.centre[row].z), 0)) << ROW_BITS | row
        sizes[row] = (right - left) * (bottom - top)


@device_kernel
def list_entries(
    splats: Splats,
    order: IntArray,
    ends: IntArray,
    columns: int,
    keys: IntArray,
    first: int,
    last: int,
) -> None:
    """Writes a key for each tile that a splat touches, ending at the splat's entry in `ends`."""
    for rank in range(first, last):
        left, right = tiles_of(single(splats.across, order[rank]))
        top, bottom = tiles_of(single(splats.down, order[rank]))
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
def name_entries(
    splats: Splats, order: IntArray, columns: int, keys: IntArray, first: int, last: int
) -> None:
    """Replaces each key by its splat's row, above a byte for the blocks that it touches."""
    for entry in range(first, last):
        row = order[keys[entry] & ROW_MASK]
        down, across = divmod(keys[entry] >> ROW_BITS, columns)
        wide, tall = (
            blocks_touched(single(splats.across, row), across),
            blocks_touched(single(splats.down, row), down),
        )
        keys[entry] = row << 8 | tall << 4 | wide


@device_kernel
def paint_pixels(
    columns: Columns,
    entries: IntArray,
    starts: IntArray,
    images: Textures,
    surfaces: DepthPlanes,
    painting: Painting,
    film: Planes,
    first: int,
    last: int,
) -> None:
    """Paints pixels in order of tile and block, so that a whole warp skips a splat together.

    To a footprint, each pixel is a tile of one block, with one lane. Between passes the film holds
    transmittance, as a tile does.
    """
    pixel, surface, tested = private_pixel(), private_pixel(), surfaces.limits.shape[1] > 0
    for number in range(first, last):
        tile = number >> 2 * TILE_BITS
        start, stop = starts[tile], starts[tile + 1]
        if start == stop:
            continue
        down, across = divmod(tile, film.shape[2] >> TILE_BITS)
        block_x, block_y = number >> 4 & 3, number >> 6 & 3
        x = across << TILE_BITS | block_x << 2 | number & 3
        y = down << TILE_BITS | block_y << 2 | number >> 2 & 3
        centre, own = first_block(x, y, 0), 1 << block_x | 16 << block_y
        for channel in range(CLEAR + 1):
            pixel[channel] = film[channel, y, x]
        for plane in range(PLANES if tested else 0):
            surface[plane] = surfaces.planes[plane, y, x]
        for entry in range(start, stop):
            if entries[entry] & own == own:
                row = entries[entry] >> 8
                splat = splat_at(columns, row, 0, 0, 0, 0)
                depth = splat.depth * painting.sharpness
                target = Target(
                    pixel, 0, centre[0], centre[1], 1.0, 0, FADING_EXACTLY, surface, depth
                )
                blend = (OVER if splat.alpha > 0.0 else ADD) if painting.display else UNDER
                paint_splat(target, splat, images, blend, tested)
                if not painting.display and pixel[CLEAR] <= 0.0:
                    break
        for channel in range(CLEAR + 1):
            film[channel, y, x] = pixel[channel]


class DevicePainter:
    def __init__(self, pool: Pool, images: Textures, display: bool = False) -> None:
        self._pool, self._images, self._display = pool, images, display

    def paint(self, splats: Splats, film: Film, depth: DepthBuffer | None = None) -> None:
        """Replaces all that the film holds. Too many entries are painted in several passes."""
        film.planes.fill(0)
        film.inked.fill(1)
        pool, count = self._pool, len(splats)
        if not count:
            return
        film.planes[CLEAR] = 1
        order, sizes = pool.arrays.empty(count, np.int64), pool.arrays.empty(count, np.int64)
        pool.rows(measure_splats, count, 1, splats, order, sizes)
        order.sort()
        order = (order if self._display else order[::-1]) & ROW_MASK
        ends = sizes[order].cumsum()
        first, done, total = 0, 0, int(ends[-1])
        while done < total:
            last = max(int(np.count_nonzero(ends <= done + MOST_ENTRIES)), first + 1)
            self._paint_pass(splats, order[first:last], ends[first:last] - done, film.planes, depth)
            first, done = last, int(ends[last - 1])
        film.planes[COVERAGE] = 1 - film.planes[CLEAR]

    def _paint_pass(
        self,
        splats: Splats,
        order: IntArray,
        ends: IntArray,
        film: Planes,
        depth: DepthBuffer | None,
    ) -> None:
        pool, (_, height, width), count = self._pool, film.shape, int(ends[-1])
        columns, tiles = width >> TILE_BITS, height * width >> 2 * TILE_BITS
        keys = pool.arrays.empty(count, np.int64)
        pool.rows(list_entries, len(order), 1, splats, order, ends, columns, keys)
        keys.sort()
        starts = keys.searchsorted(pool.arrays.arange(tiles + 1) << ROW_BITS)
        pool.rows(name_entries, count, 1, splats, order, columns, keys)
        painting = Painting(display=self._display, sharpness=depth.sharpness if depth else 1)
        scene = self._images, depth.surfaces if depth else no_surfaces(), painting
        pool.rows(paint_pixels, height * width, 1, splats.columns, keys, starts, *scene, film)
