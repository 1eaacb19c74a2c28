"""The two filters of the bloom pyramid, with a thread to each texel that they write."""

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.lanes import fma, load, store
from firesim.backend.threads import Pool
from firesim.film.bloom import enlarged, filtered, filtered_down


@device_kernel
def shrink_texels(fine: Columns, coarse: Columns, first: int, last: int) -> None:
    for texel in range(first, last):
        y, x = divmod(texel, coarse.shape[1])
        top, left = 2 * y - 4, 2 * x - 4
        a, b = filtered_down(fine, top, left), filtered_down(fine, top, left + 1)
        c, d = filtered_down(fine, top, left + 2), filtered_down(fine, top, left + 3)
        e, f = filtered_down(fine, top, left + 4), filtered_down(fine, top, left + 5)
        store(coarse, y, x, filtered(a, b, c, d, e, f) * (1.0 / 1024.0))


@device_kernel
def grow_texels(coarse: Columns, fine: Columns, keep: float, first: int, last: int) -> None:
    for texel in range(first, last):
        y, x = divmod(texel, fine.shape[1])
        store(fine, y, x, fma(load(fine, y, x), keep, enlarged(coarse, y, x)))


def shrink(pool: Pool, fine: np.ndarray, coarse: np.ndarray, _line: np.ndarray) -> None:
    pool.rows(shrink_texels, coarse.size, 1, fine, coarse)


def grow(pool: Pool, coarse: np.ndarray, fine: np.ndarray, keep: float) -> None:
    pool.rows(grow_texels, fine.size, 1, coarse, fine, keep)
