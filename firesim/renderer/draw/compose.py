"""Draws a snapshot as one list of splats: emitters in the file's order, particles by birth."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from firesim.backend.arguments import Buffer, FloatField, VectorField
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, maximum, vec3, where
from firesim.backend.threads import Pool
from firesim.effect.clock import Moment, moment
from firesim.effect.compile import NO_SOLIDS, Effect, Kind, Source, System
from firesim.effect.components import Particles, key_of
from firesim.effect.placing import frame_of, placed, scale_of
from firesim.maths.random import slot, uniform, uniform3
from firesim.maths.solids import Solids
from firesim.renderer.draw.appearance import (
    DrawList,
    LightSamples,
    LitSamples,
    Viewing,
    age_of,
    color_of,
    emission,
    glow_of,
    rewound,
    size_of,
)
from firesim.renderer.draw.camera import Camera, project, visibility
from firesim.renderer.raster.splats import Splats
from firesim.sim.world import Snapshot

DRAWS, RANK = slot("mark"), slot("rank")
GRAIN = 4096  # particles
B = TypeVar("B", bound=Buffer)


class Marks(Buffer):
    centre: VectorField  # x, y and depth towards the eye, all in pixels
    radius: FloatField
    life: FloatField
    alpha: FloatField  # 0 for one that is dead or hidden
    glow: FloatField
    rank: FloatField  # random for life, from 0 to 1: keep the lowest to thin the marks out
    draws: VectorField  # three more random numbers


@kernel
def draw_marks(viewing: Viewing, particles: Particles, marks: Marks, first: int, last: int) -> None:
    look, camera, solids, moment, _ = viewing
    for row in range(first, last, LANES):
        key, (seconds, life, behind, alive) = key_of(particles, row), age_of(moment, particles, row)
        place = rewound(particles.body.position[row], particles.body.previous[row], behind)
        size, frame = (
            size_of(look, particles, row, key, life),
            frame_of(look.placing, particles, row),
        )
        if look.placing.active:
            place, size = placed(frame, place), size * scale_of(frame)
        centre, scale = project(camera, place)
        color, alpha = color_of(look, particles, row, key, life)
        light = emission(look, key, life, seconds, color, glow_of(look, particles, row, key, life))
        marks.centre[row] = vec3(centre.x, centre.y, centre.z * camera.scale)
        marks.radius[row] = size * scale * 0.5
        marks.life[row] = life
        marks.alpha[row] = where(alive, alpha * visibility(camera, solids, place), 0.0)
        marks.glow[row] = maximum(light.x, maximum(light.y, light.z))
        marks.rank[row], marks.draws[row] = uniform(key, RANK), uniform3(key, DRAWS)


class Drawing(NamedTuple):
    splats: Splats
    lists: dict[str, DrawList]  # each emitter's part of them


class Batch(NamedTuple):
    """What one system draws of one emitter."""

    system: System
    kind: Kind
    runs: list[tuple[Particles, int]]  # each with the number of its splats in one layer

    @property
    def layer(self) -> int:
        return sum(size for _, size in self.runs)


class Drawer:
    """Draws one effect, and keeps its buffers from one drawing to the next."""

    def __init__(self, effect: Effect, pool: Pool) -> None:
        self._effect, self._pool = effect, pool
        self._lamps = {light.emitter for light in effect.preset.lights.values()}
        if effect.preset.props:
            self._lamps |= {
                name for name, one in effect.preset.emitters.items() if one.lights_props
            }
        self._samples: dict[tuple[str, type], Buffer] = {}

    def draw(
        self,
        snapshot: Snapshot,
        camera: Camera,
        moments: dict[str, Moment],
        solids: Solids = NO_SOLIDS,
    ) -> Drawing:
        """Draws the emitters in `moments`, faded behind `solids`. Lit ones have only their glow."""
        sources = {name: self._effect.sources[name] for name in moments}
        batches = {name: [*self._batches(source, snapshot)] for name, source in sources.items()}
        sizes = {name: sum(b.layer * b.kind.layers for b in batches[name]) for name in sources}
        splats, lists, start = self._room("", Splats, sum(sizes.values())), {}, 0
        for name, size in sizes.items():
            look = sources[name].look
            lists[name] = left = DrawList(
                splats.part(start, start := start + size),
                self._room(name, LitSamples, size if look.lit else 0),
                self._room(name, LightSamples, size if name in self._lamps else 0),
            )
            for batch in batches[name]:
                system, kind, out = batch.system, batch.kind, left
                viewing = Viewing(look, camera, solids, moments[name], batch.layer)
                for particles, rows in batch.runs:
                    given = kind.record, viewing, particles, out
                    grain = max(system.grain // kind.layers, LANES)
                    self._pool.rows(system.kernel, rows, grain, *given)
                    out = out.part(rows, size)
                left = left.part(batch.layer * kind.layers, size)
        return Drawing(splats, lists)

    def marks(self, snapshot: Snapshot, camera: Camera, name: str) -> Marks:
        """One emitter's particles as bare marks, in the host's memory."""
        source, pool, seconds = self._effect.sources[name], self._pool, snapshot.time
        solids, now = self._effect.hiding_solids(seconds), moment(source.clock, seconds)
        viewing = Viewing(source.look, camera, solids, now, 0)
        runs = snapshot.runs.get(source.group, [])
        marks, start = Marks.zeros(sum(run.count for run, _ in runs), pool.arrays), 0
        for run, particles in runs:
            out = marks.part(start, start := start + run.count)
            pool.rows(draw_marks, run.count, GRAIN, viewing, particles, out)
        return Marks(pool.fetch(marks.columns))

    def _batches(self, source: Source, snapshot: Snapshot) -> Iterator[Batch]:
        """Kernels write all their lanes, and those past the last particle draw nothing."""
        every = snapshot.runs.get(source.group, ())
        for system in self._effect.systems.draw:
            if runs := [(run, particles) for run, particles in every if system.tag in run]:
                kind = source.kinds[system.kind]
                sizes = ((particles, run.count * kind.splats) for run, particles in runs)
                yield Batch(system, kind, [(each, size + -size % LANES) for each, size in sizes])

    def _room(self, owner: str, buffer: type[B], rows: int) -> B:
        held = self._samples.get((owner, buffer))
        if not isinstance(held, buffer) or len(held) < rows:
            held = self._samples[owner, buffer] = buffer.with_room(rows * 3 // 2, self._pool.arrays)
        return held.part(0, rows)
