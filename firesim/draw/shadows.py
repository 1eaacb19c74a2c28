"""Lit samples in, the optical depth between any point and one light out.

Their mass is spread on a grid that faces the light, and summed away from it in fixed slices. The
grid's cells keep their size and place from frame to frame, so shadows do not swim.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    floor,
    fma,
    gather,
    lane,
    load,
    store,
    vec3,
    words,
)
from firesim.backend.threads import Pool
from firesim.draw.appearance import LitSamples
from firesim.maths.elementary import clamp
from firesim.maths.frames import frame
from firesim.maths.vector import dot, vector

MOST_CELLS = 128  # each way from the camera's target; smoke beyond that takes the edge's shadow


class Grid(Record):
    casts: bool
    across: Triple  # the axes, in cells per unit
    down: Triple
    away: Triple
    corner: Triple
    last: Triple  # the last place that has a cell after it on every axis
    line: int  # cells
    slice: int
    cell: float


class Shadow(NamedTuple):
    grid: Grid
    depths: np.ndarray


NO_SHADOW = Shadow(Grid(), np.zeros((1, 1), np.float32))


@inline
def cell_of(grid: Grid, place: Vec3, nearer: float) -> tuple[Words, Vec3]:
    """The first of the eight cells around a point, and the shares of the later ones."""
    x, y = dot(place, vector(grid.across)), dot(place, vector(grid.down))
    at = vec3(x, y, dot(place, vector(grid.away)) - nearer) - vector(grid.corner)
    at = clamp(at, 0.0, vector(grid.last))
    return words(at.x) + words(at.y) * grid.line + words(at.z) * grid.slice, at - floor(at)


@kernel
def deposit(grid: Grid, samples: LitSamples, depths: Columns) -> None:
    for row in range(0, len(samples), LANES):
        cells, shares = cell_of(grid, samples.place[row], 0.0)
        masses = samples.mass[row] / (grid.cell * grid.cell)
        for sample in range(LANES):
            mass, x, y, z = (
                lane(masses, sample),
                lane(shares.x, sample),
                lane(shares.y, sample),
                lane(shares.z, sample),
            )
            if 0.0 < mass < 1e30:
                for corner in range(4):
                    at = (
                        np.int64(lane(cells, sample))
                        + (corner & 1) * grid.line
                        + (corner >> 1) * grid.slice
                    )
                    part = mass * (y if corner & 1 else 1.0 - y) * (z if corner >> 1 else 1.0 - z)
                    depths[0, np.uint64(at)] += part * (1.0 - x)
                    depths[0, np.uint64(at + 1)] += part * x


@kernel
def accumulate(slices: Columns) -> None:
    for index in range(1, slices.shape[0]):
        for cell in range(0, slices.shape[1], LANES):
            store(slices, index, cell, load(slices, index, cell) + load(slices, index - 1, cell))


@subroutine
def depth_at(grid: Grid, depths: np.ndarray, place: Vec3) -> Floats:
    """Read from a little nearer the light, so that a sample does not shadow itself."""
    cells, shares = cell_of(grid, place, 1.5)
    total = floats(0.0)
    for corner in range(4):
        at = cells + ((corner & 1) * grid.line + (corner >> 1) * grid.slice)
        near = gather(depths, 0, at)
        share = (shares.y if corner & 1 else 1.0 - shares.y) * (
            shares.z if corner >> 1 else 1.0 - shares.z
        )
        total = fma(fma(gather(depths, 0, at + 1) - near, shares.x, near), share, total)
    return total


def shadow(
    samples: Sequence[LitSamples],
    bounds: np.ndarray,
    towards: Sequence[float],
    centre: Sequence[float],
    cell: float,
    pool: Pool,
) -> Shadow:
    """`bounds` is the lowest and the highest corner of a box around the samples."""
    across, up, down = frame(towards) / cell
    axes = np.array([across, down, -up])
    middle, half = axes @ bounds.mean(axis=0), np.abs(axes) @ (bounds[1] - bounds[0]) / 2
    limits = axes @ centre - MOST_CELLS, axes @ centre + MOST_CELLS
    corner = np.floor(np.clip(middle - half, *limits)) - 3
    size = (np.ceil(np.clip(middle + half, *limits)) - corner + 2).astype(int)
    width, height, length = size.tolist()
    grid = Grid(
        casts=True,
        across=axes[0],
        down=axes[1],
        away=axes[2],
        corner=corner,
        last=size - 1.01,
        line=width,
        slice=width * height,
        cell=cell,
    )
    return Shadow(grid, pool.variant(optical_depths)(grid, length, samples))


def optical_depths(grid: Grid, length: int, samples: Sequence[LitSamples]) -> np.ndarray:
    """One row of cells, in `length` slices."""
    depths = np.zeros((1, length * grid.slice), np.float32)
    for part in samples:
        deposit(grid, part, depths)
    accumulate(depths.reshape(length, -1))
    return depths
