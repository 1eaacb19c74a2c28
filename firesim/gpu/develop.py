"""A film in, its pixels out, with a thread to each."""

from functools import cache

import numpy as np

from firesim.backend.arguments import ByteArray, Columns
from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.lanes import vec3
from firesim.backend.threads import Pool
from firesim.renderer.film.bloom import half_size_glow
from firesim.renderer.film.pixel import Process, composed, encoded, put_dithered, with_own_light
from firesim.renderer.film.pyramid import enlarged
from firesim.renderer.raster.film import Film, Planes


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
