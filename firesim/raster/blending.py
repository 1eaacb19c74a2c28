"""Lays one block of a splat's samples on a tile.

Light is painted front to back: it is dimmed by the coverage so far, and then adds its own.
Display values are clipped under each splat, so those alone are painted back to front.
"""

from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    lane_numbers,
    minimum,
    read,
    where,
    write,
)
from firesim.raster.depth import unhidden
from firesim.raster.tiles import (
    BLOCK,
    BLOCK_FLOATS,
    COVERAGE,
    ROW_FLOATS,
    TILE,
    Real,
    Truth,
    coverage_within,
    showing,
)

ADD = 0  # light with nothing in front of it
UNDER = 1  # behind what the same grid holds
UNDER_COARSE = 2  # light on the fine grid, behind what the coarse grid holds
OVER = 3  # in front, as a display blends


class Target(NamedTuple):
    """One grid of a tile, ready for a splat."""

    tile: np.ndarray
    grid: int  # where it starts in the tile
    x: Floats  # of the samples in its first block, in pixels
    y: Floats
    step: Real  # pixels between samples
    level: int  # of the tile's coarse grid
    opaque: Real  # the transmittance at which nothing more shows
    surfaces: np.ndarray
    depth: float  # the splat's, in the units of the surfaces


@inline
def lay(
    target: Target,
    blend: Index,
    tested: Truth,
    down: int,
    across: int,
    color: Vec3,
    alpha: Floats,
    weight: Floats,
) -> None:
    """`tested` says whether surfaces may hide a part of the splat."""
    tile, at = target.tile, target.grid + down * ROW_FLOATS + across * BLOCK_FLOATS
    if tested:
        weight *= unhidden(target.surfaces, at, target.depth)
    if blend == UNDER:
        coverage = read(tile, at + COVERAGE * LANES)
        write(tile, at + COVERAGE * LANES, fma(alpha * weight, 1.0 - coverage, coverage))
        weight *= showing(coverage, target.opaque)
    elif blend == UNDER_COARSE:
        weight *= showing(enlarged_coverage(tile, target.level, down, across), target.opaque)
    elif blend == OVER:
        make_way(tile, at, alpha * weight)
    write(tile, at, fma(color.x, weight, read(tile, at)))
    write(tile, at + LANES, fma(color.y, weight, read(tile, at + LANES)))
    write(tile, at + 2 * LANES, fma(color.z, weight, read(tile, at + 2 * LANES)))


@inline
def make_way(tile: np.ndarray, at: int, alpha: Floats) -> None:
    """A display cannot hold more than white, so that is all there is to cover."""
    ceiling, kept = where(alpha > 0.0, 1.0, 1e30), 1.0 - alpha
    for channel in range(at, at + COVERAGE * LANES, LANES):
        write(tile, channel, minimum(read(tile, channel), ceiling) * kept)
    write(tile, at + COVERAGE * LANES, fma(read(tile, at + COVERAGE * LANES), kept, alpha))


@inline
def enlarged_coverage(tile: np.ndarray, level: int, down: int, across: int) -> Floats:
    """Over a fine block, from the coarse samples at its corners."""
    span = BLOCK >> level
    right, low = (floats(lane_numbers() & 3) + 0.5) / 4.0, (floats(lane_numbers() >> 2) + 0.5) / 4.0
    return coverage_within(tile, across * span + 1, down * span + 1, span, right, low)


@inline
def showing_at(target: Target, x: Any, y: Any) -> Floats:
    """What the coarse grid lets through at one place, which is given from the fine one's start."""
    per_pixel = 1.0 / np.float32(1 << target.level)
    x = min(max(x + 0.5, 0.0), np.float32(TILE)) * per_pixel + 1.0
    y = min(max(y + 0.5, 0.0), np.float32(TILE)) * per_pixel + 1.0
    column, row = np.int64(x), np.int64(y)
    right, low = floats(x - np.float32(column)), floats(y - np.float32(row))
    return showing(
        coverage_within(target.tile, column, row, np.int64(1), right, low), target.opaque
    )
