"""Blends one block of a splat's samples into a tile.

Light is painted front to back: it is dimmed by the transmittance so far, and then lowers that.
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
    maximum,
    minimum,
    read,
    where,
    write,
)
from firesim.renderer.raster.depth import unhidden
from firesim.renderer.raster.tiles import (
    BLOCK,
    BLOCK_FLOATS,
    CLEAR,
    ROW_FLOATS,
    Real,
    Truth,
    clear_within,
    grid_start,
)

ADD = 0  # light with nothing in front of it
UNDER = 1  # behind what the same grid holds
DIMMED = 2  # small light, dimmed evenly by what a coarser grid holds at its centre
UNDER_COARSE = 3  # long light at level 0, behind what a coarser grid holds
OVER = 4  # in front, as a display blends


class Target(NamedTuple):
    """One grid of a tile, ready for a splat."""

    tile: np.ndarray
    grid: Index  # where it starts in the tile
    x: Floats  # of the samples in its first block, in pixels
    y: Floats
    step: Real  # pixels between samples
    covering: Index  # the level of the grid that holds the transmittance
    fading: Real
    surfaces: np.ndarray
    depth: Real  # the splat's, in the units of the surfaces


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
        weight = slip_under(tile, at, alpha, weight, target.fading)
    elif blend == UNDER_COARSE:
        weight *= clear_over(tile, target.covering, down * BLOCK, across * BLOCK)
    elif blend == OVER:
        make_way(tile, at, alpha * weight)
    add_light(tile, at, color, weight)


@inline
def add_light(tile: np.ndarray, at: Index, color: Vec3, weight: Floats) -> None:
    write(tile, at, fma(color.x, weight, read(tile, at)))
    write(tile, at + LANES, fma(color.y, weight, read(tile, at + LANES)))
    write(tile, at + 2 * LANES, fma(color.z, weight, read(tile, at + 2 * LANES)))


@inline
def slip_under(tile: np.ndarray, at: Index, alpha: Floats, weight: Floats, fading: Real) -> Floats:
    """Lowers the transmittance, and returns the weight that shows through it as it was.

    Below `fading` it falls in a straight line, and so reaches 0, behind which all can be skipped.
    """
    clear = read(tile, at + CLEAR * LANES)
    left = fma(-(alpha * weight), maximum(clear, fading), clear)
    write(tile, at + CLEAR * LANES, maximum(left, 0.0))
    return weight * clear


@inline
def make_way(tile: np.ndarray, at: Index, alpha: Floats) -> None:
    """Dims what is already there under a splat, after clipping it to white as a display does."""
    ceiling, kept = where(alpha > 0.0, 1.0, 1e30), 1.0 - alpha
    for channel in range(at, at + (CLEAR + 1) * LANES, LANES):
        write(tile, channel, minimum(read(tile, channel), ceiling) * kept)


@inline
def clear_over(tile: np.ndarray, level: Index, top: int, left: int) -> Floats:
    """What a coarse grid lets through to the block of pixels from (left, top)."""
    side = max(1 << level, BLOCK)
    right = (floats((lane_numbers() & 3) + (left & (side - 1))) + 0.5) / side
    low = (floats((lane_numbers() >> 2) + (top & (side - 1))) + 0.5) / side
    x, y = (left >> level) + 1, (top >> level) + 1
    return clear_within(tile, grid_start(level), x, y, side >> level, right, low)


@inline
def clear_at(tile: np.ndarray, level: Index, x: Any, y: Any) -> Floats:
    """What a coarse grid lets through at one place, which is given in its samples."""
    column, row = np.int64(x), np.int64(y)
    right, low = floats(x - np.float32(column)), floats(y - np.float32(row))
    return clear_within(tile, grid_start(level), column, row, np.int64(1), right, low)
