"""Compares the manager with a plain list of particles, under random operations."""

from itertools import count, groupby
from typing import NamedTuple

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from firesim.ecs import CapacityError, Manager, Rule

GIVEN = ["a", "b", "c", "tag"]
# "rest" comes first although it needs "both": the order of declaration must not matter.
DERIVED = {"rest": Rule(has=("a",), lacks=("both", "tag")), "both": Rule(has=("a", "b"))}
NAMES = [*GIVEN, *DERIVED]
CAPACITY = 40


class Particle(NamedTuple):
    birth: int
    group: int
    names: frozenset


def with_derived(names):
    if {"a", "b"} <= names:
        return frozenset({*names, "both"})
    if "a" in names and "tag" not in names:
        return frozenset({*names, "rest"})
    return frozenset(names)


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.manager = Manager(GIVEN[:3], GIVEN[3:], DERIVED, CAPACITY)
        self.births = count()
        self.particles = []
        self.settled = set()
        self.marked = set()
        # Each row holds its particle's birth number, and is moved only by remaps.
        self.arrays = {name: np.full(CAPACITY, -1) for name in NAMES}
        self.lists = {name: [-1] * CAPACITY for name in NAMES}

    def owners(self, name):
        return [particle.birth for particle in self.particles if name in particle.names]

    @rule(
        names=st.sampled_from([{"a"}, {"a", "b"}]) | st.sets(st.sampled_from(GIVEN), min_size=1),
        n=st.integers(0, 7),
        group=st.integers(0, 2),
    )
    def add(self, names, n, group):
        fits = len(self.particles) + n <= CAPACITY
        try:
            run = self.manager.add(names, n, group=group)
        except CapacityError:
            assert not fits
            return
        assert fits
        assert (run.count, run.group) == (n, group)
        births = [next(self.births) for _ in range(n)]
        self.particles += [Particle(birth, group, with_derived(names)) for birth in births]
        for name in with_derived(names):
            self.arrays[name][run.rows(name)] = self.lists[name][run.rows(name)] = births

    @rule(name=st.sampled_from(NAMES), picks=st.lists(st.integers(0, CAPACITY)), bulk=st.booleans())
    def remove(self, name, picks, bulk):
        owners = self.owners(name)
        rows = [pick % len(owners) for pick in picks] if owners else []
        for row in [np.array(rows, np.int32)] if bulk else rows:
            self.manager.remove(name, row)
        self.marked |= {owners[row] for row in rows}

    @rule()
    def arrange(self):
        before = {name: self.owners(name) for name in NAMES}
        self.particles = sorted(
            (particle for particle in self.particles if particle.birth not in self.marked),
            key=lambda particle: (particle.group, particle.birth),
        )
        remap = self.manager.arrange()
        for name in NAMES:
            self.check_moves(remap, name, before[name])
            remap.apply(name, self.arrays[name])
            remap.apply(name, self.lists[name])
        self.marked = set()
        self.settled = {particle.birth for particle in self.particles}

    def check_moves(self, remap, name, before):
        moves, settled = remap.moves(name), remap.settled(name)
        assert (moves.dtype, moves.shape[1:], moves.flags.c_contiguous) == (np.int64, (3,), True)
        assert settled == len(self.settled.intersection(before))
        every = [(before.index(birth), row) for row, birth in enumerate(self.owners(name))]
        told = [(source + i, target + i) for source, target, n in moves for i in range(n)]
        assert told == [(source, target) for source, target in every if source != target]
        assert all(n > 0 and not source < settled < source + n for source, _, n in moves)
        old = [source for source, _ in every if source < settled]
        assert old == sorted(old)

    @invariant()
    def data_follows_its_particle(self):
        self.manager.verify()
        for name in NAMES:
            rows = self.manager.count(name)
            assert self.arrays[name][:rows].tolist() == self.lists[name][:rows] == self.owners(name)

    @invariant()
    def siblings_agree(self):
        rows = {name: {b: row for row, b in enumerate(self.owners(name))} for name in NAMES}
        for name, other in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True):
            for birth, row in rows[name].items():
                assert self.manager.sibling(name, row, other) == rows[other].get(birth)

    @invariant()
    def runs_are_maximal_and_aligned(self):
        runs = self.manager.runs()
        stretches = groupby(self.particles, lambda particle: (particle.group, particle.names))
        for run, ((group, names), members) in zip(runs, stretches, strict=True):
            births = [particle.birth for particle in members]
            assert (run.count, run.group) == (len(births), group)
            assert {name for name in NAMES if name in run} == names
            assert all(self.lists[name][run.rows(name)] == births for name in names)
        for name in NAMES:
            assert self.manager.runs(name) == [run for run in runs if name in run]


TestAgainstModel = Machine.TestCase
TestAgainstModel.settings = settings(
    max_examples=100, stateful_step_count=40, derandomize=True, deadline=None, database=None
)
