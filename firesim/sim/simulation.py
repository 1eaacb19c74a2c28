"""The order of the systems. Warm-up is no different from any other stretch of steps."""

import math
from collections import deque

import numpy as np

from firesim.backend.threads import Pool
from firesim.ecs import Run
from firesim.effect.clock import NEVER, moment
from firesim.effect.compile import Effect, Family, Source
from firesim.effect.components import BORN, END, KEY, LEAD
from firesim.errors import RenderError
from firesim.maths.random import Stream
from firesim.preset.limits import MAX_PARTICLES
from firesim.preset.population import TRAIL_COST
from firesim.sim.bear import bear
from firesim.sim.coast import coast
from firesim.sim.drift import drift
from firesim.sim.move import move
from firesim.sim.origins import origins
from firesim.sim.schedule import Berths, Carriers, carriers, due
from firesim.sim.weave import weave_rows
from firesim.sim.world import World

ROOT = ("identity", "body", "lifetime", "emitter")
GRAIN = 2048  # the fewest particle-steps that are worth handing to a thread
MOST_STEPS_A_CALL = 256  # so that Ctrl-C gets through
UNTIDY_SHARE, UNTIDY_ROUNDS = 0.1, 8  # of new particles, or rounds of births, before arranging


class Simulation:
    def __init__(self, effect: Effect, pool: Pool) -> None:
        sources = list(effect.sources.values())
        self.effect, self._pool, self._sources = effect, pool, sources
        trail_samples = max((one.motion.trail.samples for one in sources), default=0)
        self.world = pool.variant(World)(trail_samples, pool)
        self._steps = [-NEVER if effect.preset.time.loop else -1] * len(effect.families)
        self._berths = {
            one.name: Berths(one, pool)
            for one in sources
            if one.emitter.capacity and one.emitter.rate
        }
        self._cycles = [-NEVER if effect.preset.time.loop else 0] * len(effect.families)  # the next
        self._newcomers = self._rounds = 0

    def advance(self, seconds: float) -> None:
        """Brings each family to the step that holds this time, which must not be an earlier one."""
        for index, family in enumerate(self.effect.families):
            now, target = self._steps[index], moment(family.clock, seconds).step
            if target == now:
                continue
            # What is born before the horizon is gone, with all its line, by the wanted time.
            horizon = target - 2 - max(source.reach for source in family.founders)
            if now < horizon:
                now = math.floor(horizon)
                self._clear(family)
            if family.stepwise:
                for step in range(now + 1, target + 1):
                    self._step(index, step, target)
            else:
                self._leap(index, now, target)

    def _leap(self, index: int, now: int, target: int) -> None:
        """Nothing waits on these particles, so all are born first and take every step at once."""
        self._found(index, now, target, target)
        self._steps[index] = target
        self._rounds += 1
        # The dead are inert and never drawn, so a large world may keep them for a while.
        if (
            self._rounds >= UNTIDY_ROUNDS
            or self._newcomers > UNTIDY_SHARE * self.world.manager.count("body")
        ):
            self._reap()
        for source in self.effect.families[index].members:
            for run in self.world.runs(source.group):
                for first in range(now + 1, target + 1, MOST_STEPS_A_CALL):
                    self._move(source, run, first, min(first + MOST_STEPS_A_CALL - 1, target))

    def _step(self, index: int, step: int, target: int) -> None:
        """Each run moves, and then bears. The newborn live out the rest of the step in turn."""
        members = self.effect.families[index].members
        self._steps[index] = step
        waiting = deque(run for source in members for run in self.world.runs(source.group))
        waiting += self._found(index, step - 1, step, target)
        while waiting:
            run = waiting.popleft()
            source = self._sources[run.group]
            self._move(source, run, step, step)
            if source.children:
                parents = carriers(self.world.particles(run), step, is_root=False)
                for child in map(self.effect.sources.__getitem__, source.children):
                    delay = child.emitter.start * child.clock.rate
                    if step + delay + child.reach >= target - 2:  # or it would never be seen
                        waiting += self._bear(child, parents, 1)
        self._reap()

    def _move(self, source: Source, run: Run, first_step: int, last_step: int) -> None:
        motion, around = source.motion, (source.air, self.effect.solids)
        steps = source.clock, self.world.particles(run), first_step, last_step
        grain = max(GRAIN // (last_step - first_step + 1), 16)
        if source.weave:
            self._pool.rows(drift, run.count, grain, motion, source.weave, *around, *steps)
        elif motion.coasts:
            self._pool.rows(coast, run.count, 4 * grain, motion, *steps)
        else:
            self._pool.rows(move, run.count, 4 * grain, motion, *around, *steps)

    def _found(self, index: int, now: int, until: int, target: int) -> list[Run]:
        """The births that the family's roots owe after step `now` and that matter at `target`."""
        family, group = self.effect.families[index], len(self._sources) + index
        self._add_roots(index, group, now, until)
        born = []
        for source in family.founders:
            steps = until - max(now, target - 2 - source.reach)
            for run in self.world.runs(group) if steps > 0 else ():
                born += self._bear(source, carriers(self.world.particles(run), until, True), steps)
        return born

    def _bear(self, source: Source, parents: Carriers, steps: float) -> list[Run]:
        berths, born = self._berths.get(source.name), []
        width = source.seats.shape[1] if source.weave else 1
        for total, batches in berths.due(parents, steps) if berths else due(source, parents, steps):
            self._check_room(source, total * width)
            for batch in batches:
                run = self.world.add(source.components, len(batch.number) * width, source.group)
                tables = source.seats, origins(source, parents, batch), self.world.particles(run)
                if source.weave:
                    records = (
                        source.birth,
                        source.weave,
                        source.air,
                        self.effect.solids,
                        source.clock,
                    )
                    self._pool.rows(weave_rows, run.count, GRAIN, *records, *tables)
                else:
                    self._pool.rows(bear, run.count, 4 * GRAIN, source.birth, source.clock, *tables)
                self._newcomers += run.count
                born.append(run)
        return born

    def _add_roots(self, index: int, group: int, now: int, until: int) -> None:
        """One root is born at step 0, and in a loop another every period before and after."""
        family = self.effect.families[index]
        end = max(0, *(source.last_from_root for source in family.founders)) + 1
        period = family.clock.period
        first = max(self._cycles[index], math.floor((now - min(end, NEVER)) / period))
        if first <= until // period:
            self._cycles[index] = until // period + 1
            births = self._pool.arrays.arange(first, self._cycles[index]) * period
            roots = self.world.particles(self.world.add(ROOT, len(births), group))
            key = Stream(self.effect.preset.seed, "root").bits()
            roots.identity[KEY + 1], roots.identity[KEY] = divmod(key, 1 << 32)
            roots.identity[BORN], roots.lifetime[END] = births, end
            roots.body[:] = roots.emitter[:] = 0

    def _clear(self, family: Family) -> None:
        if runs := [run for source in family.members for run in self.world.runs(source.group)]:
            for run in runs:
                self.world.remove(run, self._pool.arrays.arange(run.count))
            self.world.arrange()

    def _reap(self) -> None:
        """Removes what was gone, trail and all, before its family's latest step began."""
        for index, family in enumerate(self.effect.families):
            lingering = {source.group: source.motion.trail.steps for source in family.members}
            for group, steps in (*lingering.items(), (len(self._sources) + index, 0)):
                for run in self.world.runs(group):
                    if "lifetime" in run:
                        particles = self.world.particles(run)
                        age = (
                            self._steps[index] - 1 - particles.identity[BORN].view(np.int32)
                        ).astype(np.float32)
                        age += particles.body[LEAD]
                        self.world.remove(
                            run, (age - (steps + 0.01) > particles.lifetime[END]).nonzero()[0]
                        )
        self.world.arrange()
        self._newcomers = self._rounds = 0

    def _check_room(self, source: Source, count: int) -> None:
        """Hits and long chains of chances can bear more than any estimate foresaw."""
        held = [
            (self._sources[run.group], run.count) for run in self.world.manager.runs("velocity")
        ]
        if sum(_cost(one) * rows for one, rows in (*held, (source, count))) > MAX_PARTICLES * (
            1 + UNTIDY_SHARE
        ):
            raise RenderError(
                f"emitter.{source.name} took the live particles past the limit of "
                f"{MAX_PARTICLES:,}. Lower its burst, rate, chance or generations."
            )


def _cost(source: Source) -> int:
    if source.billow is not None:
        return int(source.billow.shape[1])
    return TRAIL_COST if source.emitter.trail else 1
