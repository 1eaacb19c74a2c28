"""Blooms and develops a film on a GPU, with a thread for each texel or pixel."""

from functools import cache

import numpy as np

from firesim.backend.arguments import ByteArray, Columns
from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.kernel import inline
from firesim.backend.lanes import fma, load, store, vec3
from firesim.backend.threads import Pool
from firesim.renderer.film.bloom import Level, enlarged, filtered, filtered_down, half_size_glow
from firesim.renderer.film.pixel import Process, composed, encoded, put_dithered, with_own_light
from firesim.renderer.raster.film import Film, Planes


@inline
def place_of(level: np.ndarray, texel: int) -> tuple[int, int, int]:
    """Splits a texel's number into its channel, y and x."""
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


@device_kernel
def develop_pixels(
    process: Process,
    planes: Planes,
    glow: Planes,
    backdrop: Columns,
    pixels: ByteArray,
    first: int,
    last: int,
) -> None:
    for pixel in range(first, last):
        (y, x), light = divmod(pixel, process.width), vec3(0.0, 0.0, 0.0)
        if glow.shape[1]:
            light = vec3(enlarged(glow[0], y, x), enlarged(glow[1], y, x), enlarged(glow[2], y, x))
        light, coverage = with_own_light(process, planes, light, x, y)
        shown = composed(process, light, coverage, backdrop, x, y)
        levels, alpha = encoded(process, shown, coverage)
        put_dithered(process, pixels, x, y, x + 1, levels, alpha)


def develop(
    pool: Pool, process: Process, film: Film, backdrop: np.ndarray, pixels: np.ndarray
) -> None:
    glow = _no_glow() if film.glow is None else half_size_glow(film, pool)
    count = film.width * film.height
    pool.rows(develop_pixels, count, 1, process, film.planes, glow, backdrop, pixels)


@cache
def _no_glow() -> np.ndarray:
    return np.zeros((3, 0, 0), np.float32)
