"""Chooses how coarsely each tile is painted.

All that covers in a tile goes on one grid, so that it blends in its true order, and the smallest
such splat sets that grid's level. Added light goes there too if it is large enough, and else on a
finer grid. In a tile at full size, what lies behind all that is fine still takes a coarse grid.
A tile with little to paint is painted exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    LANES,
    Mask,
    Words,
    fma,
    maximum,
    minimum,
    read,
    sqrt,
    where,
    words,
    write,
)
from firesim.renderer.raster.film import COARSEST, TILE, Real
from firesim.renderer.raster.splats import SOFT, Splats

# The least radius, in samples, that a grid draws well. A splat that covers would make its whole
# tile finer, so it may be smaller the fainter it is: by the fourth root of its alpha or its light.
LIGHT_RADIUS, OPAQUE_RADIUS, FAINT_RADIUS = 2.0, 2.2, 1.0
BRIGHTEST = 1.2  # more light than this looks no more jagged
COARSEST_STEP = 11.5  # pixels that a sample of the coarsest grid counts as; its blocks show sooner
# Those hold from this height on. In a lower picture each pixel matters more, so they grow.
FULL_HEIGHT, MOST_FINENESS = 1080, 1.8
CROWDED = 24 * TILE * TILE  # the area of large splats' boxes, from which a tile is painted coarsely
FADING, FADING_EXACTLY = 0.012, 2.0**-17  # transmittances: in a crowded tile, and in any other

BEHIND = 2  # the level for what lies behind all that is finer, in a crowded tile of level 0

LEVEL, COVERS, IS_SOFT = 3, 4, 8  # the bits of a grade; the level is the coarsest that it allows

# A tile's census has lanes for each of these. The first is a sum, and the others are maxima.
AREA, FINEST, FIRST, LAST, TESTS, LAST_FINE, MEASURES = range(7)
AREA_BITS = 4  # left out, so that the sum fits


class Plan(NamedTuple):
    """How one tile is painted."""

    level: int  # of the grid that covers
    before: int  # the keys of light in front of all that covers, and behind it; equal if none does
    after: int
    tests: int  # whether any splat lies among the tile's surfaces
    crowded: int  # whether it may be painted coarsely
    last_fine: int  # the key beyond which splats go on the grid BEHIND


def fineness(height: int) -> float:
    return min(math.sqrt(max(FULL_HEIGHT / height, 1)), MOST_FINENESS)


@inline
def fading_in(plan: Plan) -> Real:
    return np.float32(FADING if plan.crowded else FADING_EXACTLY)


@inline
def extent(box: Words) -> Words:
    return (box >> 16) - (box & 0xFFFF)


@inline
def grade(splats: Splats, row: int, fineness: float) -> Words:
    shape, alpha = splats.shape[row], splats.alpha[row]
    narrow, lean, squat = shape.x, shape.y, shape.z
    # The larger eigenvalue of the ellipse's quadratic form is 1 / its least radius squared.
    xx, determinant = narrow * narrow, narrow * narrow * squat * squat
    middle = fma(xx, fma(lean, lean, 1.0), squat * squat) * 0.5
    curvature = middle + sqrt(maximum(fma(middle, middle, -determinant), 0.0))
    covers, is_soft = alpha > 0.0, splats.kind[row] == SOFT
    light = splats.color[row]
    strength = maximum(alpha, minimum(maximum(maximum(light.x, light.y), light.z), BRIGHTEST))
    needed = maximum(sqrt(strength) * (OPAQUE_RADIUS * OPAQUE_RADIUS), FAINT_RADIUS * FAINT_RADIUS)
    needed = where(covers, needed, LIGHT_RADIUS * LIGHT_RADIUS) * (fineness * fineness)
    cramp, level = where(is_soft, curvature * needed, 1.0), words(0)
    for coarser in range(1, COARSEST + 1):
        step = COARSEST_STEP if coarser == COARSEST else np.float32(1 << coarser)
        level = where(cramp * (step * step) < 1.0, words(coarser), level)
    return level | where(covers, words(COVERS), 0) | where(is_soft, words(IS_SOFT), 0)


@inline
def raise_to(census: np.ndarray, at: int, counted: Mask, value: Words) -> None:
    # A stride is even, so this is 0. If LLVM knew, it would use a masked store, which is slow.
    zero = words(census.strides[0] & 1)
    write(census, at * LANES, maximum(read(census, at * LANES), where(counted, value, zero)))


@inline
def count_in(
    census: np.ndarray, tile: int, shown: Mask, tested: Mask, grades: Words, key: Words, area: Words
) -> None:
    """Adds splats to a tile's census, in integers, so that their packing changes nothing."""
    at, level = tile * MEASURES, where(tested, 0, grades & LEVEL)
    large = where(shown & (level > 0), area >> AREA_BITS, 0)
    write(census, (at + AREA) * LANES, read(census, (at + AREA) * LANES) + large)
    covers = shown & (grades & COVERS > 0)
    raise_to(census, at + FINEST, covers, COARSEST - level)
    raise_to(census, at + FIRST, covers, ~key)
    raise_to(census, at + LAST, covers, key)
    raise_to(census, at + LAST_FINE, shown & (level < BEHIND), key)
    raise_to(census, at + TESTS, shown & tested, words(1))


def plans(census: np.ndarray, display: bool) -> np.ndarray:
    """Turns a census of (parts, tiles, MEASURES, LANES) into a row of `Plan` for each tile."""
    area = census[:, :, AREA].sum(axis=(0, 2), dtype=np.int64) << AREA_BITS
    most = census.max(axis=0).max(axis=2).T.astype(np.int64)
    crowded = (area > CROWDED) & (not display)
    level = (COARSEST - most[FINEST]) * crowded
    covers = most[LAST] > 0
    before, after = (0xFFFFFFFE - most[FIRST]) * covers, (most[LAST] + 1) * covers
    last_fine = np.where(crowded & (level == 0), most[LAST_FINE], 0xFFFFFFFF)
    return np.stack([level, before, after, most[TESTS], crowded, last_fine], axis=1)
