"""Turns the particles that feed a fluid into blobs of gas. They are not drawn."""

import numpy as np

from firesim.backend.arguments import Record
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, fma, minimum, vec3, where
from firesim.backend.threads import Pool
from firesim.effect.clock import Moment, moment
from firesim.effect.compile import Effect
from firesim.effect.components import Particles, key_of
from firesim.effect.look import Look
from firesim.fluid.feed import Blobs
from firesim.fluid.grids import Space
from firesim.fluid.history import Fluid
from firesim.fluid.solver import Solver
from firesim.maths.curves import Track, follow, track
from firesim.maths.elementary import clamp
from firesim.maths.vector import dot, vector
from firesim.preset.table import Table
from firesim.preset.values import Varying, value_at
from firesim.renderer.draw.compose import age_of, color_of, glow_of, rewound, size_of, travel
from firesim.scene import Part
from firesim.scene.fluid import Grid
from firesim.sim.simulation import Simulation

THINNEST = 0.9  # cells of radius; a smaller particle is spread out to this, and is fainter
SOOT_OF_FUEL = 0.25  # a flame is seen by its soot, so all fuel makes some


class Amounts(Record):
    fuel: Track
    soot: Track
    dust: Track
    heat: Track


def _amounts(feed: Table) -> Amounts:
    return Amounts(
        **{key: track(key, Varying(getattr(feed, key), None, None)) for key in feed.fields}
    )


class Sources:
    """A simulation of their own, since the fluid may be at another time than the picture."""

    def __init__(self, effect: Effect, part: Part, grid: Grid, pool: Pool) -> None:
        own = (effect.sources[part.prefix + name] for name in part.preset.emitters)
        self._feeders = [(one, _amounts(one.emitter.fluid)) for one in own if one.emitter.fluid]
        self._effect = effect.only({one.name for one, _ in self._feeders})
        self._part, self._grid, self._pool, self._step = part, grid, pool, np.inf

    def at(self, step: int) -> Blobs:
        """Those that are alive, on the host."""
        if step <= self._step:
            self._simulation = Simulation(self._effect, self._pool)
        self._step, grid, own_time = step, self._grid, step / self._grid.rate
        seconds, world, pool = self._part.start + own_time, self._simulation.world, self._pool
        self._simulation.advance(seconds)
        space = Space(corner=grid.corner, cell=grid.cell, rate=grid.rate)
        found = [Blobs.zeros(0).columns]
        for source, amounts in self._feeders:
            for run in world.runs(source.group):
                blobs, now = Blobs.zeros(run.count, pool.arrays), moment(source.clock, seconds)
                given = amounts, space, source.look, now, world.particles(run), blobs
                pool.rows(make_blobs, run.count, 4096, *given)
                found.append(pool.fetch(blobs.columns))
        every = Blobs(np.hstack(found))
        alive = Blobs(every.columns[:, every.radius > 0].copy("C"))
        alive.radius *= value_at(self._part.strength, own_time) ** 0.3
        return alive


@kernel
def make_blobs(
    feed: Amounts,
    space: Space,
    look: Look,
    now: Moment,
    particles: Particles,
    out: Blobs,
    first: int,
    last: int,
) -> None:
    for row in range(first, last, LANES):
        key, (seconds, life, behind, alive) = key_of(particles, row), age_of(now, particles, row)
        place = rewound(particles.body.position[row], particles.body.previous[row], behind)
        head = (place - vector(space.corner)) / space.cell
        steps = minimum(seconds, 1.0 / space.rate) / now.tick
        way = travel(now, particles, row) * (steps / space.cell)
        radius = size_of(look, particles, row, key, life) * (0.5 / space.cell)
        thinned = minimum(radius * (1.0 / THINNEST), 1.0)
        share = color_of(look, particles, row, key, life)[1] * thinned * thinned
        fuel = follow(feed.fuel, key, life)
        soot = fma(fuel, SOOT_OF_FUEL, follow(feed.soot, key, life))
        glow = minimum(fuel * 2.0, 1.0) * glow_of(look, particles, row, key, life).intensity
        shown = alive & (share > 0.0) & (dot(head, head) + dot(way, way) < 1e12)
        out.head[row], out.tail[row] = head, head - way
        out.radius[row] = where(shown, clamp(radius, THINNEST, 1e4), 0.0)
        out.seen[row] = vec3(soot, follow(feed.dust, key, life), glow) * share
        out.heat[row] = (minimum(fuel * 2.0, 1.0) + follow(feed.heat, key, life)) * share
        out.fuel[row] = fuel * share


def fluids_of(effect: Effect, pool: Pool) -> tuple[Fluid, ...]:
    """One for each part that feeds one. Nothing is solved until it is asked for."""
    fluids = []
    for part, grid in effect.scene.fluids:
        solids = effect.sources[part.prefix + min(part.preset.emitters)].dynamics.solids
        fluids.append(Fluid(Solver(part, grid, solids, Sources(effect, part, grid, pool).at, pool)))
    return tuple(fluids)
