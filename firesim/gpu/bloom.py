"""The two filters of the bloom pyramid, with a thread to each texel that they write."""

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.lanes import floats, fma, load, store
from firesim.backend.threads import Pool
from firesim.film.bloom import between_rows, filtered, tap


@device_kernel
def shrink_texels(fine: Columns, coarse: Columns, first: int, last: int) -> None:
    for texel in range(first, last):
        y, x = divmod(texel, coarse.shape[1])
        total = floats(0.0)
        for source in range(max(2 * y - 4, 0), min(2 * y + 2, fine.shape[0])):
            line = filtered(fine[source : source + 1], 2 * x - 4)
            total = fma(line, tap(source - 2 * y + 4), total)
        store(coarse, y, x, total * (1.0 / 1024.0))


@device_kernel
def grow_texels(
    coarse: Columns, gain: float, fine: Columns, keep: float, first: int, last: int
) -> None:
    for texel in range(first, last):
        y, x = divmod(texel, fine.shape[1])
        near, far = (x // 2 + 2, x // 2) if x & 1 else (x // 2, x // 2 + 2)
        total = fma(between_rows(coarse, y, near), 5.0, between_rows(coarse, y, x // 2 + 1) * 10.0)
        total = (total + between_rows(coarse, y, far)) * (gain * (1.0 / 256.0))
        store(fine, y, x, fma(load(fine, y, x), keep, total))


def shrink(pool: Pool, fine: np.ndarray, coarse: np.ndarray, _line: np.ndarray) -> None:
    pool.rows(shrink_texels, coarse.size, 1, fine, coarse)


def grow(pool: Pool, coarse: np.ndarray, gain: float, fine: np.ndarray, keep: float) -> None:
    pool.rows(grow_texels, fine.size, 1, coarse, gain, fine, keep)
