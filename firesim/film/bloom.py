"""Adds glow to a film: six Gaussians an octave apart, from a pyramid of halved copies.

Their widths are given in pixels by the caller and shared between the two nearest levels, so the
glow looks the same at every resolution. Every filter is finite, and so is the glow's reach.
"""

import math
from itertools import pairwise

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, Floats, evens, floats, fma, load, store, zip_high, zip_low
from firesim.backend.threads import Pool
from firesim.draw.camera import Framing
from firesim.preset.schema import Image
from firesim.raster.film import Film

OCTAVES = 6
FADE = 0.3  # of the shorter side, over which a contained glow dies away
LEVEL_SIGMA = 0.91  # down to level k and up again is a blur of this many times 2^k pixels

# Both ways the filter is (1 5 10 10 5 1). Coarse texel i covers fine ones 2i - 4 to 2i + 1,
# so each level is two texels larger than half, and no light is lost over its edge.


@inline
def tap(index: int) -> float:
    inwards = min(index, 5 - index)
    return 1.0 if inwards == 0 else 5.0 if inwards == 1 else 10.0


@inline
def filtered(line: np.ndarray, x: int) -> Floats:
    outer = load(line, 0, x) + load(line, 0, x + 5)
    outer = fma(load(line, 0, x + 1) + load(line, 0, x + 4), 5.0, outer)
    return fma(load(line, 0, x + 2) + load(line, 0, x + 3), 10.0, outer)


@kernel
def shrink(fine: Columns, coarse: Columns, line: Columns) -> None:
    for y in range(coarse.shape[0]):
        for x in range(0, fine.shape[1], LANES):
            total = floats(0.0)
            for source in range(max(2 * y - 4, 0), min(2 * y + 2, fine.shape[0])):
                total = fma(load(fine, source, x), tap(source - 2 * y + 4), total)
            store(line, 0, x, total)
        for x in range(0, coarse.shape[1], LANES):
            both = evens(filtered(line, 2 * x - 4), filtered(line, 2 * x - 4 + LANES))
            store(coarse, y, x, both * (1.0 / 1024.0))


@inline
def between_rows(coarse: np.ndarray, y: int, x: int) -> Floats:
    near, far = (y // 2 + 2, y // 2) if y & 1 else (y // 2, y // 2 + 2)
    return fma(
        load(coarse, y // 2 + 1, x), 10.0, fma(load(coarse, near, x), 5.0, load(coarse, far, x))
    )


@kernel
def grow(coarse: Columns, gain: float, fine: Columns, keep: float) -> None:
    """fine = keep * fine + gain * enlarged(coarse)."""
    gain *= 1.0 / 256.0
    for y in range(fine.shape[0]):
        for x in range(0, fine.shape[1], 2 * LANES):
            left, right = between_rows(coarse, y, x // 2), between_rows(coarse, y, x // 2 + 2)
            middle = between_rows(coarse, y, x // 2 + 1) * 10.0
            even, odd = (
                (fma(left, 5.0, middle) + right) * gain,
                (fma(right, 5.0, middle) + left) * gain,
            )
            store(fine, y, x, fma(load(fine, y, x), keep, zip_low(even, odd)))
            store(fine, y, x + LANES, fma(load(fine, y, x + LANES), keep, zip_high(even, odd)))


def level_weights(strength: float, sigma: float) -> list[float]:
    """The share of the light that each level adds. Level 0 is the film itself."""
    widest = min(math.log2(sigma / LEVEL_SIGMA), 20)
    weights = [0.0] * (max(math.floor(widest), 0) + 2)
    for octave in range(OCTAVES):
        level, share = divmod(max(widest - octave, 0), 1)
        weights[int(level)] += (1 - share) * strength / OCTAVES
        weights[int(level) + 1] += share * strength / OCTAVES
    return weights


def bloom(film: Film, image: Image, framing: Framing, pool: Pool) -> Film:
    """In place."""
    if image.bloom:
        sigma = image.bloom_radius * image.height * framing.zoom
        add = add_contained_bloom if framing.contained else add_bloom
        add(film.light, image.bloom, sigma, pool)
    return film


def add_bloom(planes: np.ndarray, strength: float, sigma: float, pool: Pool) -> None:
    """In place, on (channels, height, width). `sigma` is that of the widest Gaussian, in pixels."""
    weights = level_weights(strength, sigma)
    weights[0] += 1

    def bloom_plane(plane: np.ndarray) -> None:
        levels = [plane]
        for _ in weights[1:]:
            height, width = levels[-1].shape
            shape = (height + 1) // 2 + 2, (width + 1) // 2 + 2
            levels.append(pool.arrays.empty(shape, np.float32))
            pool.variant(shrink)(levels[-2], levels[-1], pool.arrays.empty((1, width), np.float32))
        gain = weights[-1]
        for (coarse, fine), keep in zip(pairwise(levels[::-1]), weights[-2::-1], strict=True):
            pool.variant(grow)(coarse, gain, fine, keep)
            gain = 1.0

    pool.each(bloom_plane, planes)


def add_contained_bloom(planes: np.ndarray, strength: float, sigma: float, pool: Pool) -> None:
    """The same, with a glow that dies away before the edges, so that a sprite shows no box."""
    bare = planes.copy()
    add_bloom(planes, strength, sigma, pool)
    planes -= bare
    height, width = planes.shape[1:]
    for size, shape in ((height, (-1, 1)), (width, (-1,))):
        inwards = np.minimum(np.arange(size), np.arange(size)[::-1]) / (FADE * min(height, width))
        fade = np.sin(np.minimum(inwards, 1) * (np.pi / 2)) ** 3
        planes *= pool.arrays.asarray(fade, np.float32).reshape(shape)
    planes += bare
