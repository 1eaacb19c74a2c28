"""Replaces the CPU's stages that a GPU does differently, and maps each to its replacement.

The dead are marked and removed on the GPU, and only counts come back. A film is bloomed and
developed with a thread for each texel or pixel.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import pairwise

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, FloatArray, IntArray, WordColumns
from firesim.backend.cuda.kernel import add_atomically, device_kernel
from firesim.backend.cuda.pool import Variants, gpu
from firesim.backend.kernel import inline
from firesim.backend.lanes import fma, lane, load, minimum, nearest, some, store, vec3
from firesim.backend.threads import Pool
from firesim.effect.compile import Effect
from firesim.gpu import paint
from firesim.renderer.draw.compose import LightSamples
from firesim.renderer.draw.lighting import moments
from firesim.renderer.draw.shadows import Casters, Grid, bounds, cell_of, optical_depths
from firesim.renderer.film import bloom, spans
from firesim.renderer.film.bloom import Level, enlarged, filtered, filtered_down, half_size_glow
from firesim.renderer.film.pixel import (
    Process,
    backdrop_at,
    compressed,
    encoded,
    graded,
    laid_over,
    put_dithered,
    through_lens,
    with_own_light,
)
from firesim.renderer.raster.film import Film, Planes, aligned_zeros
from firesim.renderer.raster.paint import Painter
from firesim.sim.world import World

GRAINS = 2.0**22  # to an optical depth of 1
OPAQUE = 2.0**14  # the most that one sample adds; 2^27 such samples still fit in a sum


@device_kernel
def copy_kept(
    source: WordColumns, kept: IntArray, start: int, target: WordColumns, first: int, last: int
) -> None:
    """`kept` counts the source's rows from `start`."""
    for row in range(first, last):
        for field in range(source.shape[0]):
            target[field, row] = source[field, kept[row] - start]


class DeviceWorld(World):
    def __init__(self, effect: Effect, pool: Pool) -> None:
        super().__init__(effect, pool)
        self._dead: list[np.ndarray] = []  # rows of "body", which every particle has

    def _mark(self, rows: np.ndarray) -> None:
        self._dead.append(rows)

    def _close_up(self) -> None:
        """Compacts the rows. The manager is told only how many of each run survive."""
        pool, manager, runs = self._pool, self.manager, self.manager.runs()
        if not self._dead and runs == sorted(runs, key=lambda run: run.group):
            manager.arrange()
            return
        alive = pool.arrays.ones(manager.count("body"), bool)
        while self._dead:
            alive[self._dead.pop()] = False
        kept = alive.nonzero()[0]
        bounds = pool.arrays.asarray([0, *(run.rows("body").stop for run in runs)])
        edges = kept.searchsorted(bounds).tolist()
        survivors = [
            (run, kept[slice(*ends)]) for run, ends in zip(runs, pairwise(edges), strict=True)
        ]
        for run, rows in survivors:
            manager.truncate(run, len(rows))
        remap = manager.arrange()
        for name, old in self._buffers.items():
            new = self._buffers[name] = type(old)(pool.arrays.empty(old.storage.shape, np.float32))
            targets = {source: target for source, target, _ in remap.moves(name).tolist()}
            for run, rows in survivors:
                if name in run:
                    held, start = run.rows(name), run.rows("body").start
                    source = old.storage.view(np.uint32)[:, held]
                    target = new.storage.view(np.uint32)[:, targets.get(held.start, held.start) :]
                    pool.rows(copy_kept, len(rows), 1, source, rows, start, target)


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


def device_depths(pool: Pool, grid: Grid, casters: Sequence[Casters], depths: np.ndarray) -> None:
    """Sums the smoke's optical depths.

    Threads add to a cell in any order, so the depths are summed as integers, and come out the same.
    """
    grains = pool.arrays.zeros(grid.size, np.int64)
    for part in casters:
        pool.rows(deposit_grains, len(part), 1, grid, part, grains)
    pool.rows(sum_grains, grid.slice, 1, grid, grains, depths)


def device_bounds(
    pool: Pool, grid: Grid, samples: Sequence[Casters]
) -> tuple[np.ndarray, np.ndarray]:
    """Finds the samples' bounds along the grid's axes, skipping NaN without `fmin.reduce`."""
    x, y, z = np.concatenate([part.place for part in samples], axis=1)
    axes = (map(float, axis) for axis in (grid.across, grid.down, grid.away))
    along = [x * a + y * b + z * c for a, b, c in axes]
    lowest = [np.where(np.isnan(axis), np.inf, axis).min() for axis in along]
    highest = [np.where(np.isnan(axis), -np.inf, axis).max() for axis in along]
    return pool.fetch(np.stack(lowest)), pool.fetch(np.stack(highest))


def device_moments(pool: Pool, samples: LightSamples) -> tuple[np.ndarray, np.ndarray, float]:
    places, power = samples.place, samples.color
    weighted = places * (power[0] + power[1] + power[2])
    return (
        pool.fetch(power.sum(axis=1, dtype=float)),
        pool.fetch(weighted.sum(axis=1, dtype=float)),
        float((weighted * places).sum(dtype=float)),
    )


@inline
def place_of(level: np.ndarray, texel: int) -> tuple[int, int, int]:
    """Splits a texel's number into its channel, y and x."""
    row, x = divmod(texel, level.shape[2])
    return row // level.shape[1], row % level.shape[1], x


@device_kernel
def shrink_texels(fines: Level, coarses: Level, first: int, last: int) -> None:
    for texel in range(first, last):
        channel, y, x = place_of(coarses, texel)
        fine, top, left = fines[channel], 2 * y - 4, 2 * x - 4
        a, b = filtered_down(fine, top, left), filtered_down(fine, top, left + 1)
        c, d = filtered_down(fine, top, left + 2), filtered_down(fine, top, left + 3)
        e, f = filtered_down(fine, top, left + 4), filtered_down(fine, top, left + 5)
        store(coarses[channel], y, x, filtered(a, b, c, d, e, f) * (1.0 / 1024.0))


@device_kernel
def grow_texels(coarses: Level, fines: Level, keep: float, first: int, last: int) -> None:
    for texel in range(first, last):
        channel, y, x = place_of(fines, texel)
        fine = fines[channel]
        store(fine, y, x, fma(load(fine, y, x), keep, enlarged(coarses[channel], y, x)))


def device_shrink(pool: Pool, fine: np.ndarray, coarse: np.ndarray, _inked: np.ndarray) -> None:
    pool.rows(shrink_texels, coarse.size, 1, fine, coarse)


def device_grow(pool: Pool, coarse: np.ndarray, fine: np.ndarray, keep: float) -> None:
    pool.rows(grow_texels, fine.size, 1, coarse, fine, keep)


@device_kernel
def develop_pixels(
    process: Process,
    planes: Planes,
    glow: Planes,
    backdrop: Columns,
    pixels: ByteArray,
    first: int,
    last: int,
) -> None:
    for pixel in range(first, last):
        (y, x), light = divmod(pixel, process.width), vec3(0.0, 0.0, 0.0)
        if glow.shape[1]:
            light = vec3(enlarged(glow[0], y, x), enlarged(glow[1], y, x), enlarged(glow[2], y, x))
        light, coverage = with_own_light(process, planes, light, x, y)
        passed, tone = through_lens(process, x, y), process.tone
        light = compressed(graded(light * process.exposure * passed, tone), tone)
        shown = laid_over(process, light, coverage, backdrop_at(process, backdrop, x, y) * passed)
        levels, alpha = encoded(process, shown, coverage)
        put_dithered(process, pixels, x, y, x + 1, levels, alpha)


def device_develop(
    pool: Pool, process: Process, film: Film, backdrop: np.ndarray, pixels: np.ndarray
) -> None:
    glow = _no_glow() if film.glow is None else half_size_glow(film, pool)
    count = film.width * film.height
    pool.rows(develop_pixels, count, 1, process, film.planes, glow, backdrop, pixels)


@cache
def _no_glow() -> np.ndarray:
    return np.zeros((3, 0, 0), np.float32)


def variants(pool: Pool) -> Variants:
    return {
        World: DeviceWorld,
        moments: partial(device_moments, pool),
        bounds: partial(device_bounds, pool),
        optical_depths: partial(device_depths, pool),
        Painter: paint.DevicePainter,
        aligned_zeros: lambda *shape: pool.arrays.zeros(shape, "float32"),
        bloom.shrink: device_shrink,
        bloom.grow: device_grow,
        spans.develop: device_develop,
    }


def opened() -> AbstractContextManager[Pool]:
    return gpu(variants)
