"""Sums a fire's power, and smoke's optical depths, on a GPU.

Threads add to a cell in any order, so the depths are summed as integers, and come out the same.
"""

from collections.abc import Sequence

import numpy as np

from firesim.backend.arguments import FloatArray, IntArray
from firesim.backend.cuda.kernel import add_atomically, device_kernel
from firesim.backend.lanes import lane, minimum, nearest, some
from firesim.backend.threads import Pool
from firesim.renderer.draw.compose import LightSamples
from firesim.renderer.draw.shadows import Casters, Grid, cell_of

GRAINS = 2.0**22  # to an optical depth of 1
OPAQUE = 2.0**14  # the most that one sample adds; 2^27 such samples still fit in a sum


@device_kernel
def deposit_grains(grid: Grid, samples: Casters, grains: IntArray, first: int, last: int) -> None:
    for row in range(first, last):
        cell, shares = cell_of(grid, samples.place[row], 0.0)
        mass = samples.mass[row] * (1.0 / (grid.cell * grid.cell))
        if some((mass > 0.0) & (mass < 1e30)):
            for corner in range(8):
                x, y, z = corner & 1, corner >> 1 & 1, corner >> 2
                share = shares.x if x else 1.0 - shares.x
                share *= shares.y if y else 1.0 - shares.y
                share *= shares.z if z else 1.0 - shares.z
                at = np.int64(lane(cell, 0)) + x + y * grid.line + z * grid.slice
                part = nearest(minimum(mass * share, OPAQUE) * GRAINS)
                add_atomically(grains, at, np.int64(lane(part, 0)))


@device_kernel
def sum_grains(grid: Grid, grains: IntArray, depths: FloatArray, first: int, last: int) -> None:
    """Each thread walks one ray of cells, away from the light."""
    for ray in range(first, last):
        total = 0
        for cell in range(ray, len(grains), grid.slice):
            total += grains[cell]
            depths[cell] = np.float32(total) / GRAINS


def optical_depths(pool: Pool, grid: Grid, casters: Sequence[Casters], depths: np.ndarray) -> None:
    grains = pool.arrays.zeros(grid.size, np.int64)
    for part in casters:
        pool.rows(deposit_grains, len(part), 1, grid, part, grains)
    pool.rows(sum_grains, grid.slice, 1, grid, grains, depths)


def bounds(pool: Pool, grid: Grid, samples: Sequence[Casters]) -> tuple[np.ndarray, np.ndarray]:
    """Finds the samples' bounds along the grid's axes, skipping NaN without `fmin.reduce`."""
    x, y, z = np.concatenate([part.place for part in samples], axis=1)
    axes = (map(float, axis) for axis in (grid.across, grid.down, grid.away))
    along = [x * a + y * b + z * c for a, b, c in axes]
    lowest = [np.where(np.isnan(axis), np.inf, axis).min() for axis in along]
    highest = [np.where(np.isnan(axis), -np.inf, axis).max() for axis in along]
    return pool.fetch(np.stack(lowest)), pool.fetch(np.stack(highest))


def moments(pool: Pool, samples: LightSamples) -> tuple[np.ndarray, np.ndarray, float]:
    places, power = samples.place, samples.color
    weighted = places * (power[0] + power[1] + power[2])
    return (
        pool.fetch(power.sum(axis=1, dtype=float)),
        pool.fetch(weighted.sum(axis=1, dtype=float)),
        float((weighted * places).sum(dtype=float)),
    )
