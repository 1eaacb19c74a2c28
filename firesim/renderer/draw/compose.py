"""Draws a snapshot as one list of splats: emitters in the file's order, particles by birth.

It also has what every kind of particle needs to become a splat: age, place, colour and light.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, VectorField
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Mask,
    Vec3,
    floats,
    fma,
    lane_numbers,
    maximum,
    minimum,
    vec3,
    where,
)
from firesim.backend.threads import Pool
from firesim.effect.clock import Moment, moment
from firesim.effect.compile import NO_SOLIDS, Effect, Kind, Source, System
from firesim.effect.components import Particles, age_at, end_of, key_of, share_lived
from firesim.effect.look import COLOR, COLOR_END, Look, picked
from firesim.effect.placing import frame_of, placed, scale_of
from firesim.maths.curves import along, follow, follow_from, shade_of
from firesim.maths.elementary import clamp, saturate
from firesim.maths.random import Key, slot, uniform, uniform3, wander
from firesim.maths.solids import Solids
from firesim.maths.vector import dot
from firesim.renderer.draw.camera import Camera, project, visibility
from firesim.renderer.raster.splats import Splats, put_color
from firesim.sim.world import Snapshot

FLICKER = slot("flicker")
INSTANT = 1e-4  # steps; a birth or death this close to a frame has happened
NEWBORN = 0.01  # steps; a younger particle has not moved yet, so its velocity is used instead
DARKEST, UNIT_HEAT = 900.0, 1000.0  # kelvins: where glow starts, and how far above that it is 1
SWEEP = 10 / 12  # a sweep's variance is a twelfth of its length squared; a dot's, a tenth

DRAWS, RANK = slot("mark"), slot("rank")
GRAIN = 4096  # particles
B = TypeVar("B", bound=Buffer)


class LightSamples(Buffer):
    """Splats that are a light: their places in world units, and their power as colour."""

    place: VectorField
    color: VectorField


class LitSamples(Buffer):
    """Splats to be lit, in world units. A missing one is at NaN. Place and mass cast shadows."""

    place: VectorField
    mass: FloatField  # the area that it blocks
    color: VectorField  # what it reflects, times its opacity
    normal: VectorField


class DrawList(NamedTuple):
    """Where a drawing kernel puts its work. It has no rows of what nothing needs."""

    splats: Splats
    lit: LitSamples  # of a lit emitter
    lights: LightSamples  # of an emitter that is a light

    def part(self, start: int, stop: int) -> "DrawList":
        return DrawList._make(buffer.part(start, stop) for buffer in self)


class Viewing(NamedTuple):
    """Everything that a drawing kernel reads, apart from the particles."""

    look: Look
    camera: Camera
    solids: Solids
    moment: Moment
    layer: int  # rows of the draw list from one layer to the next


class Age(NamedTuple):
    seconds: Floats
    life: Floats  # the share of it that has passed
    behind: Floats  # how far back along the last step the moment lies
    alive: Mask


class Glow(NamedTuple):
    intensity: Floats
    warmth: Floats  # scales how far the temperature is above glowing at all


class Paint(NamedTuple):
    place: Vec3
    color: Vec3  # what it reflects
    light: Vec3  # what it gives off
    peak: Floats  # its opacity at its centre
    area: Floats  # its whole opacity, in world units


@subroutine
def age_of(moment: Moment, particles: Particles, row: int) -> Age:
    latest, end = age_at(particles, row, moment.step), end_of(particles, row)
    age = latest - moment.back
    behind = (minimum(latest, end) - age) / maximum(share_lived(latest, end), 1e-6)
    present = lane_numbers() + row < len(particles.body)
    alive = (age + INSTANT >= 0.0) & (age + INSTANT < end) & present
    life = saturate(age * particles.lifetime.pace[row])
    return Age(maximum(age, 0.0) * moment.tick, life, minimum(behind, 1.0), alive)


@inline
def rewound(now: Vec3, before: Vec3, behind: Floats) -> Vec3:
    return fma(before - now, behind, now)


@inline
def travel(moment: Moment, particles: Particles, row: int) -> Vec3:
    """Returns how far a particle moves in a step, in world units."""
    lived = share_lived(age_at(particles, row, moment.step), end_of(particles, row))
    moved = particles.body.position[row] - particles.body.previous[row]
    return where(lived > NEWBORN, moved / lived, particles.velocity.own[row] * moment.tick)


@inline
def smeared(centre: Vec3, ellipse: Vec3, way: Vec3, steps: Floats) -> tuple[Vec3, Vec3]:
    """Motion blur: spreads light as widely as an even sweep over the last `steps` would."""
    x, y = way.x * steps, way.y * steps
    middle = vec3(fma(x, -0.5, centre.x), fma(y, -0.5, centre.y), centre.z)
    return middle, ellipse + vec3(x * x, x * y, y * y) * SWEEP


@subroutine
def color_of(
    look: Look, particles: Particles, row: int, key: Key, life: Floats
) -> tuple[Vec3, Floats]:
    """Returns a particle's colour and opacity."""
    color, alpha = particles.tint.color[row], particles.tint.alpha[row]
    if not len(particles.tint):
        color, alpha = picked(look.colors, key, COLOR)
    if look.end_colors.count:
        last, last_alpha = picked(look.end_colors, key, COLOR_END)
        color, alpha = fma(last - color, life, color), fma(last_alpha - alpha, life, alpha)
    alpha *= along(look.opacity_over_life, life) * follow(look.alpha, key, life)
    return color * shade_of(look.color_over_life, life), alpha * (1.0 - particles.fade.share[row])


@inline
def size_of(look: Look, particles: Particles, row: int, key: Key, life: Floats) -> Floats:
    """Returns a particle's size, in its effect's own units."""
    if look.keyed_size:
        return follow_from(particles.initial.size[row], look.size, key, life)
    return follow(look.size, key, life)


@inline
def glow_of(look: Look, particles: Particles, row: int, key: Key, life: Floats) -> Glow:
    if look.keyed_intensity:
        start = particles.initial.intensity[row]
        return Glow(follow_from(start, look.intensity, key, life), floats(1.0))
    return Glow(follow(look.intensity, key, life), floats(1.0))


@subroutine
def emission(look: Look, key: Key, life: Floats, seconds: Floats, color: Vec3, glow: Glow) -> Vec3:
    """Returns the light that a particle gives off.

    True black bodies brighten far too steeply to look at, so the glow rises as a square.
    """
    strength, warmth = glow
    if look.flicker > 0.0:
        strength *= fma(wander(key, FLICKER, seconds * look.flicker_frequency).x, look.flicker, 1.0)
    if not look.temperature.active:
        return color * (strength * (0.0 if look.lit else 1.0))
    heat = maximum(follow(look.temperature, key, life) - DARKEST, 0.0) * warmth
    strength = heat * heat * strength * (1.0 / (UNIT_HEAT * UNIT_HEAT))
    light = shade_of(look.ramp, heat + DARKEST) * strength
    return light if look.lit else light * color


@subroutine
def write_splat(look: Look, out: DrawList, row: int, paint: Paint) -> None:
    """Writes a splat's colour and its lighting samples. The caller has written its footprint."""
    place, color, light, peak, area = paint
    put_color(out.splats, row, light * peak, peak if look.covers else floats(0.0))
    if len(out.lit):
        out.lit.place[row], out.lit.color[row] = where(area > 0.0, place, np.nan), color * peak
        out.lit.normal[row], out.lit.mass[row] = 0.0, area
    if len(out.lights):
        counts = (area > 0.0) & (dot(place, place) < 1e18)  # so that its moments stay finite
        out.lights.place[row] = where(counts, place, 0.0)
        out.lights.color[row] = where(counts, clamp(light * area, 0.0, 1e18), 0.0)


@inline
def opacity(look: Look, depth: Floats) -> Floats:
    """Converts optical depth to opacity, about 1 - exp(-depth), for a splat that covers."""
    return 1.0 - 1.0 / fma(fma(depth, 0.5, 1.0), depth, 1.0) if look.covers else depth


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
