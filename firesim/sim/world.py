"""Stores the particles: a component manager for the relations, and columns for the data."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, IntTable, WordColumns, members
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, load, move_rows, store
from firesim.backend.threads import Pool
from firesim.ecs import Manager, Run
from firesim.effect.clock import moment
from firesim.effect.compile import Effect, Source, Systems
from firesim.effect.components import TAGS, Fade, Lifetime, Particles
from firesim.fields.color import smooth
from firesim.sim.schedule import parents_in

SPARE_ROWS = 4_000_000  # up to this a buffer grows fourfold, since each copy touches new memory
WORTH_A_THREAD = 50_000  # rows

FRONT = 0.5  # of a life: how gradually the fading passes along a plume
SHORTEST = 1e-3  # of a life


@inline
def block_of(moves: np.ndarray, block: int) -> tuple[int, int, int]:
    """Returns one move's source row, target row and count."""
    return moves[block, 0], moves[block, 1], moves[block, 2]


@kernel
def shift_rows(
    columns: WordColumns, moves: IntTable, settled: int, stash: WordColumns, first: int, last: int
) -> None:
    """Applies a remap in place, to a range of fields.

    Settled rows keep their order, so they can slide: down from the front, then up from the back.
    Newcomers may overtake them, and wait in the stash meanwhile.
    """
    for field in range(first, last):
        for row in range(0, stash.shape[1], LANES):
            store(stash, field, row, load(columns, field, settled + row))
        for turn in range(2 * len(moves)):
            block = min(turn, 2 * len(moves) - 1 - turn)
            source, target, count = block_of(moves, block)
            if source < settled and (target < source) == (turn == block):
                move_rows(columns, field, source, target, count)
        for block in range(len(moves)):
            source, target, count = block_of(moves, block)
            for offset in range(count if source >= settled else 0):
                waiting = stash[field, np.uint64(source - settled + offset)]
                columns[field, np.uint64(target + offset)] = waiting


class Snapshot(NamedTuple):
    """The particles at one moment. This is all that later stages see of the simulation."""

    time: float  # seconds from the simulation's start
    runs: dict[int, list[tuple[Run, Particles]]]  # by group, in order of birth


class World:
    def __init__(self, effect: Effect, pool: Pool) -> None:
        kinds, *stages = effect.systems
        wanted = (name for source in effect.sources.values() for name in source.components)
        self._pool, self._buffers = pool, dict[str, Buffer]()
        for name in (*Particles._fields, *(name for name in wanted if "*" in name)):
            field, _, repeats = name.partition("*")
            self._buffers[name] = members(Particles)[field].with_room(
                0, pool.arrays, int(repeats or 1)
            )
        rules = {system.tag: system.rule for stage in stages for system in stage}
        self.manager = Manager(self._buffers, (*TAGS, *kinds), rules)
        self.has_marks = False
        self._absent = [self._buffers[name].part(0, 0) for name in Particles._fields]
        self._held: dict[int, list[tuple[int, str]]] = {}  # by group: places in `Particles`, names
        self._all, self._systems = effect.systems, dict[int, Systems]()  # by group
        self._runs: dict[int, list[Run]] = {}  # by group

    def add(self, components: Iterable[str], count: int, group: int) -> Run:
        """Adds rows for the caller to fill. All of one group have the same components."""
        run = self.manager.add(components, count, group=group)
        self._runs[group] = [*self.runs(group), run]
        if group not in self._held:
            kinds, *stages = self._all
            chosen = (tuple(one for one in stage if one.tag in run) for stage in stages)
            self._systems[group] = Systems(kinds, *chosen)
            names = filter(run.__contains__, self._buffers)
            self._held[group] = [(Particles._fields.index(one.split("*")[0]), one) for one in names]
        for _, name in self._held[group]:
            rows, old = run.rows(name), self._buffers[name]
            if rows.stop > len(old):
                repeats = len(old.storage) // old.width
                # Growth follows the old size, since a warm-up's births come once, all together.
                room = rows.stop + max(rows.stop // 4, rows.start, min(3 * rows.start, SPARE_ROWS))
                new = self._buffers[name] = old.with_room(room, self._pool.arrays, repeats)
                new.storage[:, : rows.start] = old.storage[:, : rows.start]
        return run

    def runs(self, group: int) -> list[Run]:
        """Returns a group's runs in order of birth."""
        return self._runs.get(group, [])

    def systems(self, run: Run) -> Systems:
        """Returns the systems whose rules the run meets."""
        return self._systems[run.group]

    def particles(self, run: Run) -> Particles:
        """Returns views of a run's components, which hold until the next `add` or `arrange`."""
        return self._views(run, self._buffers)

    def snapshot(self, time: float, room: dict[str, Buffer] | None = None) -> Snapshot:
        """With `room`, the particles are copied into it, so that the world is free to move on."""
        buffers = self._buffers if room is None else self._copied(room)
        runs = {
            group: [(run, self._views(run, buffers)) for run in runs]
            for group, runs in self._runs.items()
        }
        return Snapshot(time, runs)

    def _copied(self, room: dict[str, Buffer]) -> dict[str, Buffer]:
        for name, own in self._buffers.items():
            rows = self.manager.count(name)
            if name not in room or len(room[name]) < rows:
                repeats = len(own.storage) // own.width
                room[name] = own.with_room(rows * 3 // 2, self._pool.arrays, repeats)
            room[name].storage[:, :rows] = own.storage[:, :rows]
        return room

    def _views(self, run: Run, buffers: dict[str, Buffer]) -> Particles:
        views, count, first_row = self._absent.copy(), run.count, run.first_row
        for place, name in self._held[run.group]:
            start = first_row(name)
            views[place] = buffers[name].part(start, start + count)
        return Particles._make(views)

    def remove(self, run: Run, indices: np.ndarray) -> None:
        """Marks particles of a run. They stay until `arrange`."""
        if len(indices):
            self.has_marks = True
            self._mark(indices + run.rows("body").start)

    def arrange(self) -> None:
        self._close_up()
        self.has_marks, self._runs = False, {run.group: [run] for run in self.manager.runs()}

    def _mark(self, rows: np.ndarray) -> None:
        self.manager.remove("body", rows)

    def _close_up(self) -> None:
        held = {name: self.manager.count(name) for name in self._buffers}
        remap = self.manager.arrange()
        for name, buffer in self._buffers.items():
            if held[name] and len(moves := remap.moves(name)):
                columns, settled = buffer.storage.view(np.uint32), remap.settled(name)
                if not settled and (moves[1:, 0] > moves[:-1, 0]).all():  # none overtakes
                    settled = held[name]
                stash = np.empty((len(columns), held[name] - settled), np.uint32)
                grain = 1 if held[name] > WORTH_A_THREAD else len(columns)
                self._pool.rows(shift_rows, len(columns), grain, columns, moves, settled, stash)


class Phase(NamedTuple):
    kind: Literal["start", "end"]
    progress: float  # from 0 to 1
    seconds: float  # its whole length


def phased(snapshot: Snapshot, effect: Effect, phase: Phase) -> Snapshot:
    """Shows a looping fire as it catches or dies, for the phases of a sprite sheet.

    The simulation is the loop's own throughout, so the last moment of catching and the first of
    dying are the loop's exactly, however short the phase is beside a particle's life. Only lives
    and opacities differ. A flame is short while its particles live briefly; smoke that outlasts the
    phase is faded instead, from its source outwards.
    """
    runs = {
        source.group: [
            (run, _phased(particles, source, snapshot.time, phase))
            for run, particles in snapshot.runs.get(source.group, ())
        ]
        for source in effect.sources.values()
    }
    return snapshot._replace(runs=runs)


def _phased(particles: Particles, source: Source, time: float, phase: Phase) -> Particles:
    (kind, progress, seconds), now = phase, moment(source.clock, time)
    _, ages, _, _ = parents_in(particles, now.step, is_root=False)
    # From here on times are in lengths of the phase. What lives forever has a pace of 0.
    age = (ages - now.back) * (now.tick / seconds)
    pace = particles.lifetime.pace * (seconds / now.tick) if len(particles.lifetime) else age * 0
    life = np.clip(age * pace, 0, 1)
    strength, shown = (_catching if kind == "start" else _dying)(progress, age, life)
    is_brief = source.emitter.lifetime.high <= seconds or not source.look.covers
    if is_brief and len(particles.lifetime):
        share = np.maximum(strength, SHORTEST)
        lifetime = np.stack([particles.lifetime.pace / share, particles.lifetime.end * share])
        particles = particles._replace(lifetime=Lifetime(lifetime.astype(np.float32)))
        shown = np.minimum(3 * strength, 1)
    return particles._replace(fade=Fade((1 - shown)[None].astype(np.float32)))


def _catching(progress: float, age: np.ndarray, life: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the share of life left to short-lived particles, and the opacity of the others."""
    strength = age * 0 + progress**1.5 * (2.5 - 1.5 * progress)
    return strength, smooth((progress * (1 + FRONT) - life) / FRONT) ** 2


def _dying(progress: float, age: np.ndarray, life: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `_catching`. Each keeps the strength it was born with, and all fade by the end."""
    fuel, left = 1 - smooth(progress - age), 1 - progress
    return np.sqrt(fuel) * left**0.7, fuel * smooth((left * (1 + FRONT) - 1 + life) / FRONT)
