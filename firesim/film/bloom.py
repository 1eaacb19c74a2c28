"""A film in, the same with its glow out: Gaussians, from a pyramid of halved copies.

Bloom is six of them an octave apart, and glare is a narrow one. Each is shared between the two
nearest levels, so the glow looks the same at every resolution. Every filter is finite, and so is
the glow's reach. It is left at half size, and `develop` enlarges it as it goes.
"""

import math
from itertools import pairwise

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    evens,
    floats,
    fma,
    lane_numbers,
    load,
    store,
    zip_high,
    zip_low,
)
from firesim.backend.threads import Pool
from firesim.draw.camera import Framing
from firesim.preset.schema import Image
from firesim.raster.film import Film

OCTAVES = 6
GLARE_SIGMA = 0.0027  # picture heights
FADE = 0.3  # of the shorter side, over which a contained glow dies away
LEVEL_SIGMA = 0.91  # down to level k and up again is a blur of this many times 2^k pixels

# Both ways the filter is (1 5 10 10 5 1). Coarse texel i covers fine ones 2i - 4 to 2i + 1,
# so each level is two texels larger than half, and no light is lost over its edge.


@inline
def filtered(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats, f: Floats) -> Floats:
    return fma(c + d, 10.0, fma(b + e, 5.0, a + f))


@inline
def row_or_zero(fine: np.ndarray, y: int, x: int) -> Floats:
    return load(fine, y, x) if 0 <= y < fine.shape[0] else floats(0.0)


@inline
def filtered_down(fine: np.ndarray, y: int, x: int) -> Floats:
    a, b, c = row_or_zero(fine, y, x), row_or_zero(fine, y + 1, x), row_or_zero(fine, y + 2, x)
    d, e = row_or_zero(fine, y + 3, x), row_or_zero(fine, y + 4, x)
    return filtered(a, b, c, d, e, row_or_zero(fine, y + 5, x))


@inline
def filtered_across(line: np.ndarray, x: int) -> Floats:
    a, b, c = load(line, 0, x), load(line, 0, x + 1), load(line, 0, x + 2)
    return filtered(a, b, c, load(line, 0, x + 3), load(line, 0, x + 4), load(line, 0, x + 5))


@kernel
def shrink(fine: Columns, coarse: Columns, line: Columns) -> None:
    for y in range(coarse.shape[0]):
        for x in range(0, fine.shape[1], LANES):
            store(line, 0, x, filtered_down(fine, 2 * y - 4, x))
        for x in range(0, coarse.shape[1], LANES):
            low, high = filtered_across(line, 2 * x - 4), filtered_across(line, 2 * x - 4 + LANES)
            store(coarse, y, x, evens(low, high) * (1.0 / 1024.0))


@inline
def between_rows(coarse: np.ndarray, y: int, x: int) -> Floats:
    near, far = (y // 2 + 2, y // 2) if y & 1 else (y // 2, y // 2 + 2)
    return fma(
        load(coarse, y // 2 + 1, x), 10.0, fma(load(coarse, near, x), 5.0, load(coarse, far, x))
    )


@kernel
def grow(coarse: Columns, fine: Columns, keep: float) -> None:
    """fine = keep * fine + enlarged(coarse)."""
    for y in range(fine.shape[0]):
        for x in range(0, fine.shape[1], 2 * LANES):
            left, right = between_rows(coarse, y, x // 2), between_rows(coarse, y, x // 2 + 2)
            middle = between_rows(coarse, y, x // 2 + 1) * 10.0
            even = (fma(left, 5.0, middle) + right) * (1.0 / 256.0)
            odd = (fma(right, 5.0, middle) + left) * (1.0 / 256.0)
            store(fine, y, x, fma(load(fine, y, x), keep, zip_low(even, odd)))
            store(fine, y, x + LANES, fma(load(fine, y, x + LANES), keep, zip_high(even, odd)))


@inline
def enlarged(coarse: np.ndarray, y: int, x: int) -> Floats:
    """The fine texels from `x` on, which is a multiple of the number of lanes."""
    left, middle = between_rows(coarse, y, x >> 1), between_rows(coarse, y, (x >> 1) + 1)
    right, odd = between_rows(coarse, y, (x >> 1) + 2), floats((lane_numbers() + x) & 1)
    total = fma(zip_low(left, left), fma(odd, -4.0, 5.0), zip_low(middle, middle) * 10.0)
    return fma(zip_low(right, right), fma(odd, 4.0, 1.0), total) * (1.0 / 256.0)


def level_weights(gaussians: list[tuple[float, float]]) -> list[float]:
    """From each one's share of the light and sigma in pixels. Level 0 is the film itself."""
    levels = [min(max(math.log2(sigma / LEVEL_SIGMA), 0), 20) for _, sigma in gaussians]
    weights = [0.0] * (math.floor(max(levels)) + 2)
    for (strength, _), level in zip(gaussians, levels, strict=True):
        weights[int(level)] += (1 - level % 1) * strength
        weights[int(level) + 1] += level % 1 * strength
    return weights


def bloom(film: Film, image: Image, framing: Framing, pool: Pool) -> Film:
    height = image.height * framing.zoom
    octaves = [(image.bloom / OCTAVES, image.bloom_radius * height / 2**n) for n in range(OCTAVES)]
    gaussians = [one for one in (*octaves, (image.glare, GLARE_SIGMA * height)) if one[0]]
    if not gaussians or not film.inked.any():
        return film
    weights = level_weights(gaussians)
    bloomed = film._replace(gain=1 + weights[0], glow=_glow(film, weights[1:], pool))
    return _contained(film, bloomed, pool) if framing.contained else bloomed


def flattened(film: Film, pool: Pool) -> Film:
    """A film with the glow in its own planes."""
    if film.glow is None:
        return film
    flat = Film(film.planes.copy(), film.width, film.height, np.ones_like(film.inked))
    pairs = zip(film.glow, flat.light, strict=True)
    pool.each(lambda pair: pool.variant(grow)(pair[0], pair[1], film.gain), pairs)
    return flat


def _glow(film: Film, weights: list[float], pool: Pool) -> np.ndarray:
    """Only what lies within the film's inked box is read."""
    left, top, right, bottom = film.inked_box()
    shapes = [(film.height, film.width)]
    for _ in weights:
        shapes.append(_halved(shapes[-1]))
    glow: np.ndarray = pool.arrays.zeros((3, *shapes[1]), np.float32)

    def glow_of(channel: int) -> None:
        levels = [glow[channel], *(pool.arrays.zeros(shape, np.float32) for shape in shapes[2:])]
        fine, x, y = film.planes[channel, top:bottom, left:right], left, top
        line = pool.arrays.empty((1, film.width + 2 * len(levels)), np.float32)
        for level, larger in zip(levels, [None, *levels], strict=False):
            if larger is not None and (x | y) & 1:  # a box must start on an even texel
                fine, x, y = larger, 0, 0
            (height, width), x, y = _halved(fine.shape), x // 2, y // 2
            coarse = level[y : y + height, x : x + width]
            pool.variant(shrink)(fine, coarse, line[:, : fine.shape[1]])
            fine = coarse
        levels[-1] *= weights[-1]
        for (coarse, fine), keep in zip(pairwise(levels[::-1]), weights[-2::-1], strict=True):
            pool.variant(grow)(coarse, fine, keep)

    pool.each(glow_of, range(3))
    return glow


def _halved(shape: tuple[int, ...]) -> tuple[int, int]:
    return (shape[0] + 1) // 2 + 2, (shape[1] + 1) // 2 + 2


def _contained(bare: Film, bloomed: Film, pool: Pool) -> Film:
    """The glow dies away before the edges, so that a sprite shows no box."""
    film = flattened(bloomed, pool)
    light, height, width = film.light, film.height, film.width
    light -= bare.light
    for size, shape in ((height, (-1, 1)), (width, (-1,))):
        inwards = np.minimum(np.arange(size), np.arange(size)[::-1]) / (FADE * min(height, width))
        fade = np.sin(np.minimum(inwards, 1) * (np.pi / 2)) ** 3
        light *= pool.arrays.asarray(fade, np.float32).reshape(shape)
    light += bare.light
    return film
