"""A world in, one list of splats out: emitters in the file's order, and particles by birth."""

from typing import NamedTuple

import numpy as np

from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.draw.appearance import COLOR_OF_MOTE, MOTE_FIELDS, Sketch
from firesim.draw.camera import Camera
from firesim.draw.dots import draw_dots
from firesim.effect.clock import Moment
from firesim.effect.compile import Effect, Source
from firesim.raster.splats import Splats
from firesim.sim.world import World

GRAIN = 4096  # splats


class Drawing(NamedTuple):
    splats: Splats
    sketches: dict[str, Sketch]  # each emitter's part of them


class Easel:
    """Draws one effect, and keeps its buffers from one drawing to the next."""

    def __init__(self, effect: Effect, pool: Pool) -> None:
        self._effect, self._pool = effect, pool
        self._lamps = {light.emitter for light in effect.preset.lights.values()}
        self._buffers: dict[tuple[str, str], np.ndarray] = {}

    def draw(self, world: World, camera: Camera, moments: dict[str, Moment]) -> Drawing:
        """Lit emitters are left with only their own glow."""
        sources = self._effect.sources.values()
        sizes = [_splat_count(source, world) for source in sources]
        blank = Splats.empty(0)
        splats = Splats(
            *(self._buffer("", name, like, sum(sizes)) for name, like in blank._asdict().items())
        )
        sketches, start = {}, 0
        for source, size in zip(sources, sizes, strict=True):
            name, motes = source.name, np.empty((MOTE_FIELDS, 0), np.float32)
            sketches[name] = Sketch(
                splats.part(start, start + size),
                self._buffer(name, "motes", motes, size if source.look.lit else 0),
                self._buffer(
                    name, "lamps", motes[: COLOR_OF_MOTE + 3], size if name in self._lamps else 0
                ),
            )
            self._draw_source(source, world, camera, moments[name], sketches[name])
            start += size
        return Drawing(splats, sketches)

    def _buffer(self, owner: str, name: str, like: np.ndarray, rows: int) -> np.ndarray:
        held = self._buffers.get((owner, name))
        if held is None or held.shape[1] < rows:
            room = (rows * 3 // 2 // LANES | 1) * LANES + 2 * LANES
            held = self._pool.arrays.empty((len(like), room), like.dtype)
            self._buffers[owner, name] = held
        return held[:, :rows]

    def _draw_source(
        self, source: Source, world: World, camera: Camera, moment: Moment, sketch: Sketch
    ) -> None:
        runs, pool, trail = world.runs(source.group), self._pool, source.look.trail
        spacing, start = sum(_padded(run.count) for run in runs), 0
        for run in runs:
            scene = source.look, camera, self._effect.solids, moment, world.particles(run)
            if source.billow is not None:
                from firesim.draw.puffs import draw_puffs

                size = run.count * source.billow.shape[1]
                pool.rows(
                    draw_puffs, size, GRAIN, *scene, sketch.part(start, start + size), source.billow
                )
            elif source.weave:
                from firesim.draw.sheets import draw_sheet

                size = _padded(run.count)
                pool.rows(draw_sheet, size, GRAIN, *scene, sketch.part(start, start + size))
            else:
                size, heads = _padded(run.count), start + trail.samples * spacing
                if trail.samples:
                    from firesim.draw.trails import draw_trails

                    grain = max(GRAIN // trail.samples, LANES)
                    pool.rows(draw_trails, size, grain, *scene, sketch.part(start, heads), spacing)
                pool.rows(draw_dots, size, GRAIN, *scene, sketch.part(heads, heads + size))
            start += size


def _padded(count: int) -> int:
    """Kernels write whole gangs, and the lanes past the last particle draw nothing."""
    return count + -count % LANES


def _splat_count(source: Source, world: World) -> int:
    counts = [run.count for run in world.runs(source.group)]
    if source.billow is not None:
        return int(sum(counts) * source.billow.shape[1])
    return sum(map(_padded, counts)) * (1 + source.look.trail.samples)
