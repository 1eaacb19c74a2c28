"""Keeps the depth buffer: the solid surfaces at each pixel, which hide the splats behind them.

Depth is as `project` gives it, so larger is nearer the eye. A pixel on an outline holds two
surfaces, and a splat's weight there is multiplied by

    share * soft(depth - near) + (1 - share) * soft(depth - far)
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Index
from firesim.backend.kernel import inline
from firesim.backend.lanes import LANES, Floats, fma, maximum, read, read_fours, some, write
from firesim.backend.threads import Pool
from firesim.maths.elementary import smooth
from firesim.renderer.raster.film import BLOCK, BLOCK_FLOATS, BLOCKS, ROW_FLOATS, TILE, Planes, Real

NOTHING = -1e30  # the depth where there is no surface
SHARPEST = 1e-6  # units of softness
NEAR, FAR, SHARE, PLANES = 0, 1, 2, 3
CLEARS, BURIED = 0, 1


class DepthPlanes(NamedTuple):
    """A depth buffer as kernels take it. Depths are in units of its softness."""

    planes: Planes
    limits: Columns  # of each tile, the depths from which a splat CLEARS it all, or is BURIED


class DepthBuffer:
    """`share` of each pixel lies at depth `near` and the rest at `far`. Each is (height, width).

    A splat fades out as it sinks through `softness` units, and is half gone at the surface.
    With `spares_smoke` it hides only added light, so that smoke may still be painted coarsely.
    """

    def __init__(
        self,
        near: np.ndarray,
        far: np.ndarray,
        share: np.ndarray,
        softness: float,
        pool: Pool,
        *,
        spares_smoke: bool = False,
    ) -> None:
        self.near, self.far, self.share, self.softness = near, far, share, softness
        self.sharpness, self.spares_smoke = 1 / max(softness, SHARPEST), spares_smoke
        height, width = near.shape
        planes = np.empty((PLANES, height + -height % TILE, width + -width % TILE), np.float32)
        inner = planes[:, :height, :width]
        inner[NEAR], inner[FAR], inner[SHARE] = near * self.sharpness, far * self.sharpness, share
        planes[:, :height, width:] = inner[..., -1:]
        planes[:, height:] = planes[:, height - 1 : height]
        near, far, share = planes.reshape(PLANES, -1, TILE, planes.shape[2] // TILE, TILE)
        clears = np.where(share > 0, near, far).max(axis=(1, 3)) + 0.5
        buried = np.where(share < 1, far, near).min(axis=(1, 3)) - 0.5
        limits = np.stack([clears.ravel(), buried.ravel()])
        self.surfaces = DepthPlanes(pool.arrays.asarray(planes), pool.arrays.asarray(limits))


@cache
def no_surfaces() -> DepthPlanes:
    return DepthPlanes(np.zeros((PLANES, 0, 0), np.float32), np.zeros((2, 0), np.float32))


@inline
def limits_of(surfaces: DepthPlanes, tile: int) -> tuple[Real, Real]:
    if not surfaces.limits.shape[1]:
        return np.float32(NOTHING), np.float32(NOTHING)
    return surfaces.limits[CLEARS, tile], surfaces.limits[BURIED, tile]


@inline
def copy_in(planes: np.ndarray, left: int, top: int, blocks: np.ndarray) -> None:
    """Copies one tile of the depth planes into the block layout of the finest grid."""
    for down in range(BLOCKS):
        for plane in range(PLANES):
            start = (plane * planes.shape[1] + top + down * BLOCK) * planes.shape[2] + left
            for across in range(BLOCKS):
                depths = read_fours(planes, start + across * BLOCK, planes.shape[2])
                write(blocks, down * ROW_FLOATS + across * BLOCK_FLOATS + plane * LANES, depths)


@inline
def may_hide(blocks: np.ndarray, at: Index, depth: Real) -> bool:
    """A quick test, which is false if `unhidden` would be 1 throughout the block."""
    nearest = maximum(read(blocks, at + NEAR * LANES), read(blocks, at + FAR * LANES))
    return some((depth + 0.5) - nearest < 1.0)


@inline
def unhidden(blocks: np.ndarray, at: Index, depth: Real) -> Floats:
    """The soft per-pixel depth test: from 0, hidden, to 1, for the block at `at`."""
    near = smooth((depth + 0.5) - read(blocks, at + NEAR * LANES))
    far = smooth((depth + 0.5) - read(blocks, at + FAR * LANES))
    return fma(near - far, read(blocks, at + SHARE * LANES), far)
