"""Adds glow to a film, as Gaussian blurs made from a pyramid of halved copies.

Bloom is six of them an octave apart, and glare is a narrow one. Each is shared between the two
nearest levels, so the glow looks the same at every resolution. Every filter is finite, and so is
the glow's reach. It is left at half or quarter size, and `develop` enlarges it as it goes.
"""

import math
from itertools import pairwise
from typing import Annotated

import numpy as np

from firesim.backend.arguments import ENTRY, Columns, IntTable, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    evens,
    floats,
    fma,
    lane_numbers,
    load,
    odds,
    prefetch,
    read,
    store,
    write,
    zip_high,
    zip_low,
)
from firesim.backend.threads import Pool
from firesim.preset.schema import Image
from firesim.renderer.draw.camera import Framing
from firesim.renderer.raster.film import TILE_BITS, Film

Level = Annotated[np.ndarray, layout(np.float32, 3, strided=True)]
"""(channel, row, column). A kernel's range counts the rows of each channel in turn."""

FILTER = 1, 5, 10, 10, 5, 1
BAND = 16  # rows; the fewest for a call
WORTH_A_THREAD = 100_000  # texels

OCTAVES = 6
GLARE_SIGMA = 0.0027  # picture heights
FADE = 0.3  # of the shorter side, over which a contained glow dies away
LEVEL_SIGMA = 0.91  # down to level k and up again is a blur of this many times 2^k pixels
WIDE = 1.5  # a glow with nothing finer than this level does without level 1
LIKE_LEVEL_1 = 0.2  # this share of level 2, and the rest of level 0, spread light as widely


# Halves or doubles the size of planes of light, with a filter that keeps all their light. Both ways
# the filter is (1 5 10 10 5 1). Coarse texel i covers fine ones 2i - 4 to 2i + 1, so each level is
# two texels larger than half, and no light is lost over its edge.


def halved(height: int, width: int) -> tuple[int, int]:
    return (height + 1) // 2 + 2, (width + 1) // 2 + 2


def shrink(pool: Pool, fine: np.ndarray, coarse: np.ndarray, inked: np.ndarray) -> None:
    """`inked` says which tiles of `fine` may hold anything. If it is empty, all may."""
    rows, width = len(coarse) * coarse.shape[1], fine.shape[2]
    lines = np.empty((rows // BAND + 1, (width // (2 * LANES) + 4) * 2 * LANES), np.float32)
    pool.rows(shrink_rows, rows, max(WORTH_A_THREAD // width, BAND), fine, coarse, inked, lines)


def grow(pool: Pool, coarse: np.ndarray, fine: np.ndarray, keep: float) -> None:
    """fine = keep * fine + enlarged(coarse)."""
    grain = max(WORTH_A_THREAD // fine.shape[2], BAND)
    pool.rows(grow_rows, len(fine) * fine.shape[1], grain, coarse, fine, keep)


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
    """`line` holds the even texels and then the odd ones."""
    odd = x + len(line) // 2
    a, c, e = read(line, x), read(line, x + 1), read(line, x + 2)
    return filtered(a, read(line, odd), c, read(line, odd + 1), e, read(line, odd + 2))


@inline
def filtered_within(fine: np.ndarray, y: int, x: int) -> Floats:
    """`filtered_down`, where the edges are known to be far."""
    down = fine.strides[0] // ENTRY
    at = y * down + x
    prefetch(fine, at + 6 * down)
    prefetch(fine, at + 7 * down)
    a, b, c = read(fine, at), read(fine, at + down), read(fine, at + 2 * down)
    d, e = read(fine, at + 3 * down), read(fine, at + 4 * down)
    return filtered(a, b, c, d, e, read(fine, at + 5 * down))


@inline
def is_blank(inked: np.ndarray, top: int, x: int) -> bool:
    """Whether the filter's rows from `top` on lie in blank tiles there."""
    upper, lower, across = top >> TILE_BITS, (top + len(FILTER) - 1) >> TILE_BITS, x >> TILE_BITS
    return len(inked) > 0 and not (inked[upper, across] or inked[lower, across])


@kernel
def shrink_rows(
    fines: Level, coarses: Level, inked: IntTable, lines: Columns, first: int, last: int
) -> None:
    """Each call works in one of the `lines`. Its halves start with a packet of zeros."""
    line = lines[first // BAND]
    for x in range(0, len(line), LANES):
        write(line, x, floats(0.0))
    for row in range(first, last):
        channel, y = row // coarses.shape[1], row % coarses.shape[1]
        fine, coarse, top = fines[channel], coarses[channel], 2 * y - 4
        within = fine.shape[1] - 2 * LANES if 0 <= top <= fine.shape[0] - len(FILTER) else -1
        for x in range(0, fine.shape[1], 2 * LANES):
            if x <= within and is_blank(inked, top, x):
                low = high = floats(0.0)
            elif x <= within:
                low, high = filtered_within(fine, top, x), filtered_within(fine, top, x + LANES)
            else:
                low, high = filtered_down(fine, top, x), filtered_down(fine, top, x + LANES)
            write(line, LANES + x // 2, evens(low, high))
            write(line, len(line) // 2 + LANES + x // 2, odds(low, high))
        for x in range(0, coarse.shape[1], LANES):
            store(coarse, y, x, filtered_across(line, LANES + x - 2) * (1.0 / 1024.0))


@inline
def between_rows(coarse: np.ndarray, y: int, x: int) -> Floats:
    near, far = (y // 2 + 2, y // 2) if y & 1 else (y // 2, y // 2 + 2)
    return fma(
        load(coarse, y // 2 + 1, x), 10.0, fma(load(coarse, near, x), 5.0, load(coarse, far, x))
    )


@kernel
def grow_rows(coarses: Level, fines: Level, keep: float, first: int, last: int) -> None:
    for row in range(first, last):
        channel, y = row // fines.shape[1], row % fines.shape[1]
        coarse, fine = coarses[channel], fines[channel]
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
    """Weighs the pyramid's levels, from each Gaussian's share and sigma. Level 0 is the film."""
    levels = [min(max(math.log2(sigma / LEVEL_SIGMA), 0), 20) for _, sigma in gaussians]
    weights = [0.0] * (math.floor(max(levels)) + 2)
    for (strength, _), level in zip(gaussians, levels, strict=True):
        weights[int(level)] += (1 - level % 1) * strength
        weights[int(level) + 1] += level % 1 * strength
    if min(levels) >= WIDE:
        weights[0] += weights[1] * (1 - LIKE_LEVEL_1)
        weights[1:3] = 0, weights[2] + weights[1] * LIKE_LEVEL_1
    return weights


def bloom(film: Film, image: Image, framing: Framing, pool: Pool) -> Film:
    height = image.height * framing.zoom
    octaves = [(image.bloom / OCTAVES, image.bloom_radius * height / 2**n) for n in range(OCTAVES)]
    gaussians = [one for one in (*octaves, (image.glare, GLARE_SIGMA * height)) if one[0]]
    if not gaussians or not film.inked.any():
        return film
    weights = level_weights(gaussians)
    finest = 1 if weights[1] or len(weights) == 2 else 2
    glow = _glow(film, weights, finest, pool)
    bloomed = film._replace(gain=1 + weights[0], glow=glow, glow_level=finest)
    return _contained(film, bloomed, pool) if framing.contained else bloomed


def flattened(film: Film, pool: Pool) -> Film:
    """Returns a film with the glow added into its own planes."""
    if film.glow is None:
        return film
    flat = Film(film.planes.copy(), film.width, film.height, np.ones_like(film.inked))
    pool.variant(grow)(pool, half_size_glow(film, pool), flat.light, film.gain)
    return flat


def half_size_glow(film: Film, pool: Pool) -> np.ndarray:
    assert film.glow is not None
    if film.glow_level == 1:
        return film.glow
    glow: np.ndarray = pool.arrays.zeros((3, *halved(film.height, film.width)), np.float32)
    pool.variant(grow)(pool, film.glow, glow, 0.0)
    return glow


def _glow(film: Film, weights: list[float], finest: int, pool: Pool) -> np.ndarray:
    """The weighted sum of the levels from `finest` up. Only the film's inked box is read."""
    x, y, right, bottom = film.inked_box()
    fine, shape = film.planes[:3, y:bottom, x:right], (film.height, film.width)
    inked, levels = film.inked[y >> TILE_BITS :, x >> TILE_BITS :].copy(), list[np.ndarray]()
    for number in range(1, len(weights)):
        if (x | y) & 1:  # a box must start on an even texel
            fine, x, y = levels[-1], 0, 0
        (height, width), shape, x, y = halved(*fine.shape[1:]), halved(*shape), x // 2, y // 2
        if number < finest:
            coarse = pool.arrays.empty((3, height, width), np.float32)
        else:
            levels.append(pool.arrays.zeros((3, *shape), np.float32))
            coarse = levels[-1][:, y : y + height, x : x + width]
        pool.variant(shrink)(pool, fine, coarse, inked)
        fine, inked = coarse, inked[:0]
    levels[-1] *= weights[-1]
    for (coarse, fine), keep in zip(pairwise(levels[::-1]), weights[-2::-1], strict=False):
        pool.variant(grow)(pool, coarse, fine, keep)
    return levels[0]


def _contained(bare: Film, bloomed: Film, pool: Pool) -> Film:
    """Fades the glow out before the edges, so that a sprite shows no box."""
    film = flattened(bloomed, pool)
    light, height, width = film.light, film.height, film.width
    light -= bare.light
    for size, shape in ((height, (-1, 1)), (width, (-1,))):
        inwards = np.minimum(np.arange(size), np.arange(size)[::-1]) / (FADE * min(height, width))
        fade = np.sin(np.minimum(inwards, 1) * (np.pi / 2)) ** 3
        light *= pool.arrays.asarray(fade, np.float32).reshape(shape)
    light += bare.light
    return film
