"""Gives a fluid at any time, solving no step twice while there is room to keep it."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, where
from firesim.backend.threads import Pool
from firesim.effect.components import Particles, Velocity, age_at, end_of, lived, share_lived
from firesim.effect.forces import Dynamics, in_space
from firesim.fluid.grids import Cells, Space, Window, coarse_place, sample
from firesim.fluid.noise import Beat
from firesim.fluid.solver import COARSE, Packed, Solver, State, space_of
from firesim.fluid.volume import EVERYWHERE, FRONT, Share, VolumeCells, cells_of
from firesim.maths.curves import follow
from firesim.maths.random import Stream
from firesim.maths.vector import vector
from firesim.preset.values import Vector
from firesim.scene import Part
from firesim.scene.fluid import Grid
from firesim.sim.world import Phase

PACKED_BYTES, CHECKPOINT_BYTES = 80e6, 50e6
CHECKPOINT_STEPS = 32  # between checkpoints, until they must be thinned out
BEAT = 6  # steps from one set of billows to the next
MOST_BEATS = 1024  # after which the billows repeat, before a float32 loses count


class Volume(NamedTuple):
    """One fluid at one moment. Nothing changes it, and it does not depend on the camera."""

    part: Part
    grid: Grid
    seconds: float  # the scene's
    window: Window
    grids: VolumeCells

    def glow(self, pool: Pool) -> tuple[np.ndarray, np.ndarray]:
        """The places of its flame in the scene, and the area that each shows at a heat of 1."""
        glow, pose = pool.fetch(self.grids.medium)[..., 1], self.part.placement.at(self.seconds)
        y, x, z = np.nonzero(glow > 1e-3)
        cells = np.stack([x, y, z]) * 2 + 0.5 + np.reshape(self.window.corner, (3, 1))
        own = cells * self.grid.cell + np.reshape(self.grid.corner, (3, 1))
        area = (2 * self.grid.cell * pose.scale) ** 2
        return np.stack(pose.point(Vector(*own))), glow[y, x, z] * area


class Fluid:
    """The fluid of one part. Threads may share it."""

    def __init__(self, solver: Solver) -> None:
        self.solver, self.steps_solved = solver, 0
        self.part, self.grid, self._pool = solver.part, solver.grid, solver.pool
        self._kept: dict[int, Packed | None] = {}
        self._checkpoints: list[State] = []
        self._spacing, self._lock = CHECKPOINT_STEPS, threading.Lock()
        self._has_forgotten = False  # until then no checkpoint is needed
        stream = Stream(self.part.preset.seed, "billows")
        self._origin = [stream.between(0, 100) for _ in range(3)]

    def at(self, seconds: float, phase: Phase | None = None) -> Volume | None:
        """None while there is no smoke. In a loop's phase it comes or goes from the floor up."""
        grid, step, shares = self.grid, self._step_at(seconds), self.shares(seconds)
        if phase:
            front, (low, high) = phase.progress * (1 + FRONT), EVERYWHERE
            levels = (low, front) if phase.kind == "start" else (front - FRONT, high)
            shares = [share._replace(levels=levels) for share in shares]
        beats = 2 * max(round(grid.period / BEAT / 2), 1) if grid.period else MOST_BEATS
        steps = grid.period / beats or BEAT
        beat = Beat(time=step / steps % beats, steps=steps, period=beats, origin=self._origin)
        density = self.part.preset.fluid.density
        found = cells_of(shares, grid, self.solver.solids, beat, density, self._pool)
        return found and Volume(self.part, grid, seconds, *found)

    def shares(self, seconds: float) -> list[Share]:
        """The steps on either side. Towards its end a loop turns into what led up to its start."""
        step, period, handover = self._step_at(seconds), self.grid.period, self.grid.handover
        before = math.floor(step)
        parts = [(before, 1 - (step - before)), (before + 1, step - before)]
        shares = [(at, step - at, weight) for at, weight in parts]
        if period and (gone := (step - period + handover) / handover) > 0:
            early = [(at - period, since, weight * gone) for at, since, weight in shares]
            shares = early + [(at, since, weight * (1 - gone)) for at, since, weight in shares]
        found = [(self.packed(at), since, weight) for at, since, weight in shares if weight > 0]
        return [Share(packed, since, weight) for packed, since, weight in found if packed]

    @contextmanager
    def carrying(self, dynamics: Dynamics, particles: Particles, step: int) -> Iterator[None]:
        """Surrounds the particles' own move through one step, and has the air carry them in it."""
        clock, grid, pool, count = dynamics.clock, self.grid, self._pool, len(particles.body)
        lent = Velocity.zeros(count, pool.arrays)
        if shares := self.shares(clock.start + (step % clock.period - 0.5) * clock.tick):
            packed = max(shares, key=lambda share: share.weight).packed
            space = space_of(grid, packed.window)
            pool.rows(blow, count, 4096, space, packed.air, dynamics, step, particles, lent)
        yield
        particles.velocity.own -= lent.own

    def packed(self, step: int) -> Packed | None:
        if step < self.grid.first:
            return None
        with self._lock:
            if step not in self._kept:
                self._solve_to(step)
            return self._kept[step]

    def _step_at(self, seconds: float) -> float:
        """Rounded, so that two sums that give the same time give the same picture."""
        step = round((seconds - self.part.start) * self.grid.rate, 4)
        return round(step % self.grid.period, 4) if self.grid.period else step

    def _solve_to(self, step: int) -> None:
        solver = self.solver
        start = next((one for one in reversed(self._checkpoints) if one.step < step), None)
        if solver.step >= step or (start and start.step > solver.step):
            solver.restore(start)
        while solver.step < step:
            try:
                packed = solver.advance()
            except BaseException:  # it may have been left in the middle of a step
                solver.restore(None)
                raise
            self._kept[solver.step] = packed
            self.steps_solved += 1
            self._forget()
            if self._has_forgotten:
                self._keep_checkpoint()

    def _forget(self) -> None:
        """First a loop's warm-up, and then what is furthest in time; never a loop's lead-in."""
        now, lead_in = self.solver.step, -self.grid.handover
        sizes = {at: sum(a.nbytes for a in one[2:]) for at, one in self._kept.items() if one}
        excess = sum(sizes.values()) - PACKED_BYTES
        spare = [at for at in sizes if abs(at - now) > 1 and not lead_in <= at <= 0]
        for at in sorted(spare, key=lambda at: (at >= lead_in, -abs(at - now))):
            if excess > 0:
                excess -= sizes[at]
                del self._kept[at]
                self._has_forgotten = True

    def _keep_checkpoint(self) -> None:
        step, kept = self.solver.step, self._checkpoints
        if step % self._spacing or (kept and kept[-1].step >= step):
            return
        kept.append(self.solver.state())
        while len(kept) > 1 and sum(one.gas.nbytes for one in kept) > CHECKPOINT_BYTES:
            self._spacing *= 2
            kept[:] = [one for one in kept if one.step % self._spacing == 0 and one.step]


@kernel
def blow(
    space: Space,
    air: Cells,
    dynamics: Dynamics,
    number: int,
    particles: Particles,
    lent: Velocity,
    first: int,
    last: int,
) -> None:
    """Gives the kick that drag would in a step, or else lends the air's whole velocity."""
    forces, clock, own = dynamics.forces, dynamics.clock, particles.velocity.own
    for row in range(first, last, LANES):
        place = (particles.body.position[row] - vector(space.corner)) / space.cell
        wind, _ = sample(air, coarse_place(place, COARSE))
        wind = in_space(forces, wind * (space.cell * space.rate))
        age = age_at(particles, row, number)
        share = share_lived(age, end_of(particles, row))
        if forces.drag.active:
            step = lived(clock, number % clock.period, particles, row, age, share)
            own[row] = own[row] + wind * (follow(forces.drag, step.key, step.life) * step.seconds)
        else:
            lent.own[row] = where(share > 0.0, wind, 0.0)
            own[row] = own[row] + lent.own[row]
