"""The two filters of the bloom pyramid, with a thread to each texel that they write."""

import numpy as np

from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.kernel import inline
from firesim.backend.lanes import fma, load, store
from firesim.backend.threads import Pool
from firesim.renderer.film.pyramid import Level, enlarged, filtered, filtered_down


@inline
def place_of(level: np.ndarray, texel: int) -> tuple[int, int, int]:
    """The channel, y and x."""
    row, x = divmod(texel, level.shape[2])
    return row // level.shape[1], row % level.shape[1], x


@device_kernel
def shrink_texels(fines: Level, coarses: Level, first: int, last: int) -> None:
    for texel in range(first, last):
        channel, y, x = place_of(coarses, texel)
        fine, top, left = fines[channel], 2 * y - 4, 2 * x - 4
        a, b = filtered_down(fine, top, left), filtered_down(fine, top, left + 1)
        c, d = filtered_down(fine, top, left + 2), filtered_down(fine, top, left + 3)
        e, f = filtered_down(fine, top, left + 4), filtered_down(fine, top, left + 5)
        store(coarses[channel], y, x, filtered(a, b, c, d, e, f) * (1.0 / 1024.0))


@device_kernel
def grow_texels(coarses: Level, fines: Level, keep: float, first: int, last: int) -> None:
    for texel in range(first, last):
        channel, y, x = place_of(fines, texel)
        fine = fines[channel]
        store(fine, y, x, fma(load(fine, y, x), keep, enlarged(coarses[channel], y, x)))


def shrink(pool: Pool, fine: np.ndarray, coarse: np.ndarray) -> None:
    pool.rows(shrink_texels, coarse.size, 1, fine, coarse)


def grow(pool: Pool, coarse: np.ndarray, fine: np.ndarray, keep: float) -> None:
    pool.rows(grow_texels, fine.size, 1, coarse, fine, keep)
