"""Keeps the table of runs, which is all that is stored about living particles.

Run r holds rows `bounds[c, r]` up to `bounds[c, r + 1]` of component c: none, or one a particle.
A run is consecutive particles of one kind, with a slice of rows for each component.
"""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

Integers = np.ndarray[Any, np.dtype[np.int64]]  # numpy.typing takes 2 ms to import

# Number 0 is a nameless component that every particle has. A row of it is a particle's place
# among all particles, which is the nearest thing to an id and never leaves this package.
PLACE = 0

# The store has a column for each boundary between runs. Its first lines describe the run that
# ends there, and the others say how many rows each component has used so far.
_GROUP, _ARCHETYPE = 0, 1
_LABELS, _BOUNDS = slice(2), slice(2, None)
_SPARE_RUNS = 16


class Rule(NamedTuple):
    """Gives a derived tag to each particle that has all of `has` and none of `lacks`."""

    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


class Archetype(NamedTuple):
    """One set of components, its derived tags included."""

    serial: int
    numbers: dict[str, int]  # of its own components only
    footprint: Integers  # the rows that one particle takes in each component: 1 or 0


class Catalogue:
    """Every declared name, and every set of them that has been asked for."""

    def __init__(
        self, components: Iterable[str], tags: Iterable[str], derived: Mapping[str, Rule]
    ) -> None:
        self.numbers: dict[str, int] = {}
        for name in (*_names(components), *_names(tags), *derived):
            if name in self.numbers:
                raise ValueError(f"{name!r} is declared twice; give each component its own name")
            self.numbers[name] = len(self.numbers) + 1
        self.width = len(self.numbers) + 1
        self.archetypes: list[Archetype] = []
        self._archetype_by_set: dict[frozenset[str], Archetype] = {}
        self._rules = self._in_order_of_need(derived)

    def number(self, name: str) -> int:
        try:
            return self.numbers[name]
        except KeyError:
            known = ", ".join(self.numbers)
            raise ValueError(f"there is no component {name!r}; there are: {known}") from None

    def archetype(self, components: Iterable[str]) -> Archetype:
        given = frozenset(_names(components))
        if given not in self._archetype_by_set:
            archetype = self._new_archetype(given)
            self._archetype_by_set[given] = archetype
            self.archetypes.append(archetype)
        return self._archetype_by_set[given]

    def _new_archetype(self, given: frozenset[str]) -> Archetype:
        if not given:
            raise ValueError("a particle needs at least one component or tag")
        numbers = {name: self.number(name) for name in sorted(given)}
        for tag, rule in self._rules.items():
            if tag in given:
                raise ValueError(f"{tag!r} is a derived tag; leave it out, and its rule applies it")
            if numbers.keys() >= set(rule.has) and numbers.keys().isdisjoint(rule.lacks):
                numbers[tag] = self.numbers[tag]
        footprint = np.zeros(self.width, np.int64)
        footprint[[PLACE, *numbers.values()]] = 1
        return Archetype(len(self.archetypes), numbers, footprint)

    def _in_order_of_need(self, derived: Mapping[str, Rule]) -> dict[str, Rule]:
        """Puts each rule after the rules of the derived tags that it mentions."""
        needs = {tag: (*_names(rule.has), *_names(rule.lacks)) for tag, rule in derived.items()}
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            cycle = " -> ".join(error.args[1])
            raise ValueError(f"the rules of derived tags form a cycle: {cycle}") from None
        for name in order:
            self.number(name)
        return {name: derived[name] for name in order if name in derived}


def _names(names: Iterable[str]) -> Iterable[str]:
    """Refuses a lone string, which would otherwise be read letter by letter."""
    if isinstance(names, str):
        raise TypeError(f"expected several names; for just one, write ({names!r},)")
    return names


class Run:
    """Consecutive particles with one set of components and one group.

    The i-th row of each of its slices belongs to the same particle, so a system loops over dense
    arrays with no look-ups. It is a value, and describes the rows until the next `arrange`.
    """

    __slots__ = ("_count", "_group", "_numbers", "_starts")

    def __init__(
        self, numbers: Mapping[str, int], starts: Sequence[int], count: int, group: int
    ) -> None:
        self._numbers = numbers
        self._starts = starts
        self._count = count
        self._group = group

    @property
    def count(self) -> int:
        """The number of particles."""
        return self._count

    @property
    def group(self) -> int:
        """The group that they were added to."""
        return self._group

    def first_row(self, component: str) -> int:
        try:
            return self._starts[self._numbers[component]]
        except KeyError:
            held = ", ".join(self._numbers)
            raise ValueError(f"this run has no component {component!r}; it has: {held}") from None

    def rows(self, component: str) -> slice:
        """Their rows in `component`."""
        return slice(start := self.first_row(component), start + self._count)

    def _places(self) -> range:
        """Where they stand among all particles."""
        return range(self._starts[PLACE], self._starts[PLACE] + self._count)

    def __contains__(self, component: object) -> bool:
        return component in self._numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self._value() == other._value()

    def __hash__(self) -> int:
        return hash(self._value())

    def __repr__(self) -> str:
        count, group, starts = self._value()
        return f"Run(count={count}, group={group}, first_rows={dict(starts)})"

    def _value(self) -> tuple[int, int, tuple[tuple[str, int], ...]]:
        starts = sorted((name, self._starts[number]) for name, number in self._numbers.items())
        return self._count, self._group, tuple(starts)


class Gaps(NamedTuple):
    """Stretches of places, each within one run: rising, apart, and perhaps empty."""

    starts: Integers
    stops: Integers


class Table:
    """Runs in order of place. It only grows: erasing and sorting make a new one."""

    def __init__(self, catalogue: Catalogue, room: int = 0) -> None:
        self._catalogue = catalogue
        self._store = np.zeros((_BOUNDS.start + catalogue.width, room + _SPARE_RUNS), np.int64)
        self._length = 0
        self.totals = [0] * catalogue.width  # the last bounds, as quick Python integers

    @property
    def groups(self) -> Integers:
        return self._store[_GROUP, 1 : self._length + 1]

    @property
    def bounds(self) -> Integers:
        return self._store[_BOUNDS, : self._length + 1]

    def holds(self) -> np.ndarray:
        """Whether each component (down) is part of each run (across)."""
        bounds = self.bounds
        return bounds[:, 1:] > bounds[:, :-1]

    def append(self, archetype: Archetype, group: int, count: int) -> None:
        """Lengthens the last run if these particles are like it, or else starts another."""
        last = self._store[_LABELS, self._length].tolist()
        if not self._length or last != [group, archetype.serial]:
            self._length += 1
            if self._length == self._store.shape[1]:
                self._store = np.hstack((self._store, np.zeros_like(self._store)))
        # A new list, because runs that were handed out keep the old one as their starts.
        totals = self.totals.copy()
        totals[PLACE] += count
        for number in archetype.numbers.values():
            totals[number] += count
        self._store[:, self._length] = (group, archetype.serial, *totals)
        self.totals = totals

    def runs(self) -> list[Run]:
        archetypes = self._catalogue.archetypes
        runs = []
        starts = [0] * self._catalogue.width
        for group, serial, *stops in self._store[:, 1 : self._length + 1].T.tolist():
            runs.append(
                Run(archetypes[serial].numbers, starts, stops[PLACE] - starts[PLACE], group)
            )
            starts = stops
        return runs

    def sibling(self, number: int, row: int, other: int) -> int | None:
        bounds = self.bounds
        run = bounds[number].searchsorted(row, "right") - 1
        start, stop = bounds[other, run : run + 2].tolist()
        return int(start + row - bounds[number, run]) if start < stop else None

    def places(self, number: int, rows: Integers) -> Integers:
        """Where the owners of these rows stand among all particles."""
        bounds = self.bounds
        own = bounds[number]
        runs = own[1:].searchsorted(rows, "right")
        shifts: Integers = (bounds[PLACE] - own)[runs]
        return rows + shifts

    def arranged(self, dead: Gaps) -> "Table":
        """The table without the particles in `dead`, sorted by group."""
        edges = self.bounds[PLACE]
        erased = np.concatenate(([0], (dead.stops - dead.starts).cumsum()))
        edges = edges - erased[dead.stops.searchsorted(edges, "right")]
        survivors = edges[1:] - edges[:-1]
        order = self.groups.argsort(kind="stable")
        order = order[survivors[order].nonzero()]

        columns = self._store.take(order + 1, axis=1)
        sizes = self.holds().take(order, axis=1) * survivors[order]
        np.add.accumulate(sizes, axis=1, out=columns[_BOUNDS])
        # Bounds are running totals, so dropping a column joins its run to the next.
        columns = columns.compress(_differs_from_next(columns), axis=1)

        table = Table(self._catalogue, room=columns.shape[1])
        table._length = columns.shape[1]
        table._store[:, 1 : table._length + 1] = columns
        table.totals = table._store[_BOUNDS, table._length].tolist()
        return table

    def invariants(self) -> dict[str, bool]:
        """Each thing that must be true of a table, and whether it is."""
        bounds, archetypes = self.bounds, self._catalogue.archetypes
        columns = self._store[:, 1 : self._length + 1]
        sizes = np.diff(bounds)
        footprints = np.array([archetype.footprint for archetype in archetypes]).reshape(
            -1, len(bounds)
        )
        known = np.isin(columns[_ARCHETYPE], range(len(archetypes))).all()
        return {
            "rows start at 0": not bounds[:, 0].any(),
            "no run is empty": bool((sizes[PLACE] > 0).all()),
            "a particle has one row in each of its components and none elsewhere": bool(known)
            and np.array_equal(sizes, footprints[columns[_ARCHETYPE]].T * sizes[PLACE]),
            "neighbouring runs differ": bool(_differs_from_next(columns).all()),
            "counts match the runs": self.totals == bounds[:, -1].tolist(),
        }


def _differs_from_next(columns: Integers) -> np.ndarray:
    differs = np.ones(columns.shape[1], np.bool_)
    changes = columns[_LABELS, 1:] != columns[_LABELS, :-1]
    np.logical_or(changes[_GROUP], changes[_ARCHETYPE], out=differs[:-1])
    return differs


class Marks:
    """Removed rows by component number, kept as given: a living particle costs nothing here."""

    def __init__(self) -> None:
        self._batches: dict[int, list[Integers]] = {}
        self.tails: list[tuple[int, int]] = []  # of runs, as places

    def __bool__(self) -> bool:
        return bool(self._batches or self.tails)

    def add(self, number: int, rows: Integers) -> None:
        self._batches.setdefault(number, []).append(rows)

    def gaps(self, table: Table) -> Gaps:
        """Returns the stretches to erase. A particle that was marked several times counts once."""
        tails = np.array(self.tails, np.int64).reshape(-1, 2)
        places = [
            table.places(number, np.concatenate(rows)) for number, rows in self._batches.items()
        ]
        starts = np.concatenate([tails[:, 0], *places])
        stops = np.concatenate([tails[:, 1], starts[len(tails) :] + 1])
        starts.sort(kind="stable")
        stops.sort(kind="stable")
        np.maximum(starts[1:], stops[:-1], out=starts[1:])
        return Gaps(starts, stops)

    def lie_within(self, table: Table) -> bool:
        return all(
            rows.min() >= 0 and rows.max() < table.totals[number]
            for number, batches in self._batches.items()
            for rows in batches
        )
