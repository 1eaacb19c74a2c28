"""Adds glow to a film, as Gaussian blurs made from a pyramid of halved copies.

Bloom is six of them an octave apart, and glare is a narrow one. Each is shared between the two
nearest levels, so the glow looks the same at every resolution. Every filter is finite, and so is
the glow's reach. It is left at half or quarter size, and `develop` enlarges it as it goes.
"""

import math
from itertools import pairwise

import numpy as np

from firesim.backend.threads import Pool
from firesim.preset.schema import Image
from firesim.renderer.draw.camera import Framing
from firesim.renderer.film.pyramid import grow, halved, shrink
from firesim.renderer.raster.film import Film

OCTAVES = 6
GLARE_SIGMA = 0.0027  # picture heights
FADE = 0.3  # of the shorter side, over which a contained glow dies away
LEVEL_SIGMA = 0.91  # down to level k and up again is a blur of this many times 2^k pixels
WIDE = 1.5  # a glow with nothing finer than this level does without level 1
LIKE_LEVEL_1 = 0.2  # this share of level 2, and the rest of level 0, spread light as widely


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
    levels: list[np.ndarray] = []
    for number in range(1, len(weights)):
        if (x | y) & 1:  # a box must start on an even texel
            fine, x, y = levels[-1], 0, 0
        (height, width), shape, x, y = halved(*fine.shape[1:]), halved(*shape), x // 2, y // 2
        if number < finest:
            coarse = pool.arrays.empty((3, height, width), np.float32)
        else:
            levels.append(pool.arrays.zeros((3, *shape), np.float32))
            coarse = levels[-1][:, y : y + height, x : x + width]
        pool.variant(shrink)(pool, fine, coarse)
        fine = coarse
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
