"""Advances an effect's world to any time by fixed steps, which spawn, move and remove particles."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import partial

from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.ecs import Run
from firesim.effect.clock import NEVER, step_at
from firesim.effect.compile import Effect, Family, Source
from firesim.effect.components import Particles
from firesim.effect.forces import Dynamics
from firesim.errors import RenderError
from firesim.limits import MAX_PARTICLES
from firesim.maths.random import Stream
from firesim.sim.schedule import (
    ROUNDING,
    Parents,
    Slots,
    due,
    due_at_sites,
    expired,
    next_birth,
    parents_in,
)
from firesim.sim.spawn import Spawning, apply_keyframes, birth_tables
from firesim.sim.world import World

ROOT = ("identity", "body", "lifetime", "emitter")
# A kernel call is limited in steps, and in steps times particles, so that Ctrl-C gets through.
MOST_STEPS_A_CALL, MOST_WORK_A_CALL = 256, 200_000_000
# Dead particles do no harm, so they are removed only after this share of births, or these rounds.
UNTIDY_SHARE, UNTIDY_ROUNDS = 0.1, 4

Report = Callable[[float], None]
Carrier = Callable[[Dynamics, Particles, int], AbstractContextManager[None]]


class Progress:
    """How far one family has come."""

    def __init__(self, family: Family, roots: int, loop: bool) -> None:
        self.family, self.roots = family, roots  # the group of its root particles
        self.step = self.target = -NEVER if loop else -1
        self.next_cycle = -NEVER if loop else 0
        self.idle_until = -math.inf  # the step before which its roots owe nothing


class Simulation:
    def __init__(self, effect: Effect, pool: Pool, carriers: Mapping[str, Carrier] = {}) -> None:
        """`carriers` has what else moves the particles of some emitters, such as a fluid."""
        self._carriers = carriers
        self.effect, self._pool, self._sources = effect, pool, list(effect.sources.values())
        self.world = pool.variant(World)(effect, pool)
        self._families = [
            Progress(family, len(self._sources) + index, effect.preset.time.loop)
            for index, family in enumerate(effect.families)
        ]
        self._slots = {
            one.name: Slots(one, pool)
            for one in self._sources
            if one.emitter.capacity and one.emitter.rate
        }
        self._costs = [
            max((kind.cost for kind in one.kinds.values()), default=1) for one in self._sources
        ]
        self._unreaped: dict[Progress, None] = {}  # those that have stepped since the last reaping
        self._cost = self._newcomers = self._rounds = 0

    def advance(self, seconds: float, report: Report = lambda _: None) -> None:
        """Brings each family to the step that holds this time, which must not be an earlier one.

        `report` is told now and then what share of the steps has been taken.
        """
        for one in self._families:
            one.target = step_at(one.family.clock, seconds)
            # What is born before the horizon is gone, with all its line, by the wanted time.
            horizon = one.target - 2 - max(source.reach for source in one.family.root_emitters)
            if one.step < horizon:
                one.step = math.floor(horizon)
                for run in self._runs(one.family):
                    self.world.remove(run, self._pool.arrays.arange(run.count))
        if self.world.has_marks:
            self._arrange()
        # Families take their steps side by side, so that the world is arranged once for them all.
        stepping = [one for one in self._families if one.family.stepwise]
        steps = sum(max(one.target - one.step, 0) for one in self._families)
        done = 0.0

        def taken(more: float) -> None:
            nonlocal done
            report((done := done + more) / steps)

        while stepping := [one for one in stepping if one.step < one.target]:
            for one in stepping:
                self._step(one)
            self._tidy(stepping, in_order=True)
            taken(len(stepping))
        if leaping := [one for one in self._families if one.step < one.target]:
            self._leap(leaping, taken)

    def _leap(self, families: list[Progress], taken: Report) -> None:
        """Spawns all of these childless particles first, and then takes all their steps at once."""
        began = [one.step for one in families]
        for one in families:
            self._spawn_from_roots(one, one.target)
        self._tidy(families, in_order=False)
        for one, step in zip(families, began, strict=True):
            runs = self._runs(one.family)
            count = sum(run.count for run in runs)
            stride = min(MOST_STEPS_A_CALL, math.ceil(MOST_WORK_A_CALL / max(count, 1)))
            for first in range(step + 1, one.target + 1, stride) if count else ():
                last = min(first + stride - 1, one.target)
                for run in runs:
                    self._move(run, self.world.particles(run), first, last)
                taken(last + 1 - first)

    def _step(self, one: Progress) -> None:
        """Each run moves, and then spawns. The newborn live out the rest of the step in turn."""
        waiting = deque(self._runs(one.family))
        waiting += self._spawn_from_roots(one, one.step + 1)
        while waiting:
            particles = self.world.particles(run := waiting.popleft())
            self._move(run, particles, one.step, one.step)
            if "emitter" in run:
                parents = parents_in(particles, one.step, is_root=False)
                for name in self._sources[run.group].children:
                    child = self.effect.sources[name]
                    delay = child.emitter.start * child.clock.rate
                    if one.step + delay + child.reach >= one.target - 2:  # or it is never seen
                        waiting += self._spawn(child, parents, 1)

    def _runs(self, family: Family) -> list[Run]:
        return [run for source in family.members for run in self.world.runs(source.group)]

    def _move(self, run: Run, particles: Particles, first_step: int, last_step: int) -> None:
        source = self._sources[run.group]
        if not (carrier := self._carriers.get(source.name)):
            self._move_freely(run, particles, first_step, last_step)
            return
        for step in range(first_step, last_step + 1):
            with carrier(source.dynamics, particles, step):
                self._move_freely(run, particles, step, step)

    def _move_freely(self, run: Run, particles: Particles, first_step: int, last_step: int) -> None:
        source = self._sources[run.group]
        winds = source.keyed.winds
        for dynamics, first, last in winds.stretches(source.dynamics, first_step, last_step):
            for system in self.world.systems(run).move:
                grain = max(system.grain // (last - first + 1), LANES)
                given = *system.records(source.kinds), dynamics, particles, first, last
                self._pool.rows(system.kernel, run.count, grain, *given)

    def _spawn(self, source: Source, parents: Parents, steps: float) -> list[Run]:
        slots, born = self._slots.get(source.name), []
        owed = partial(due_at_sites if source.sites else due, source)
        for total, batches in (slots.due if slots and not source.sites else owed)(parents, steps):
            self._make_room(source, total * source.per_birth)
            for batch in batches:
                count = len(batch.number) * source.per_birth
                born.append(run := self.world.add(source.components, count, source.group))
                tables = birth_tables(source, parents, batch)
                spawning = Spawning(source.birth, source.points, source.dynamics, *tables)
                particles = self.world.particles(run)
                for system in self.world.systems(run).spawn:
                    given = *system.records(source.kinds), spawning, particles
                    self._pool.rows(system.kernel, count, system.grain, *given)
                apply_keyframes(source, parents, batch, spawning.births, particles)
        return born

    def _spawn_from_roots(self, one: Progress, until: int) -> list[Run]:
        """Takes the family to step `until`, with those births on the way that its target needs."""
        if until + ROUNDING < one.idle_until:
            one.step = until
            return []
        self._add_roots(one, until)
        born, runs = [], self.world.runs(one.roots)
        roots = [parents_in(self.world.particles(run), until, is_root=True) for run in runs]
        for source in one.family.root_emitters:
            steps = until - max(one.step, one.target - 2 - source.reach)
            for parents in roots if steps > 0 else ():
                born += self._spawn(source, parents, steps)
        one.step, period = until, one.family.clock.period
        if sum(run.count for run in runs) <= 1:
            ages = (next_birth(source, until % period) for source in one.family.root_emitters)
            one.idle_until = until // period * period + min(*ages, period)
        return born

    def _add_roots(self, one: Progress, until: int) -> None:
        """One root is born at step 0, and in a loop another every period before and after."""
        end = max(0, *(source.last_from_root for source in one.family.root_emitters)) + 1
        period = one.family.clock.period
        first = max(one.next_cycle, math.floor((one.step - min(end, NEVER)) / period))
        if first <= until // period:
            one.next_cycle = until // period + 1
            births = self._pool.arrays.arange(first, one.next_cycle) * period
            roots = self.world.particles(self.world.add(ROOT, len(births), one.roots))
            key = Stream(one.family.seed, "root").bits()
            roots.identity.key_high, roots.identity.key_low = divmod(key, 1 << 32)
            roots.identity.born, roots.lifetime.end = births, end
            roots.body.columns[:] = roots.emitter.passes = 0

    def _tidy(self, stepped: Iterable[Progress], in_order: bool) -> None:
        """Removes the dead now and then. `in_order` makes each group one run, in birth order."""
        self._unreaped |= dict.fromkeys(stepped)
        self._rounds += 1
        crowded = self._newcomers > UNTIDY_SHARE * self.world.manager.count("body")
        if crowded or self._rounds >= UNTIDY_ROUNDS:
            for one in self._unreaped:
                self._reap(one)
            self._unreaped, self._newcomers, self._rounds = {}, 0, 0
        if in_order or not self._rounds:
            self._arrange()

    def _reap(self, one: Progress) -> None:
        """Marks what was gone, trail and all, before the family's latest step began."""
        lingering = {source.group: source.dynamics.history.steps for source in one.family.members}
        for group, steps in (*lingering.items(), (one.roots, 0)):
            for run in self.world.runs(group):
                if "lifetime" in run:
                    self.world.remove(run, expired(self.world.particles(run), one.step - 1, steps))

    def _arrange(self) -> None:
        self.world.arrange()
        held = self.world.manager.runs("velocity")
        self._cost = sum(self._costs[run.group] * run.count for run in held)

    def _make_room(self, source: Source, count: int) -> None:
        """Enforces the particle limit, which hits and chains of chances can pass unforeseen."""
        self._newcomers += count
        self._cost += self._costs[source.group] * count
        if self._cost > MAX_PARTICLES * (1 + UNTIDY_SHARE):
            raise RenderError(
                f"emitter.{source.name} took the live particles past the limit of "
                f"{MAX_PARTICLES:,}. Lower its burst, rate, chance or generations."
            )
