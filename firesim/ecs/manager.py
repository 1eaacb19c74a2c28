"""Adds and removes particles, and tells the caller which rows to fill, walk and move."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import index
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from firesim.ecs.table import PLACE, Catalogue, Gaps, Integers, Marks, Rule, Run, Table
from firesim.errors import FiresimError

_LARGEST = 2**63 - 1  # the table holds 64-bit integers


class _Pieces(NamedTuple):
    """Unbroken stretches of survivors, in their new order."""

    runs: Integers
    offsets: Integers  # from the start of the run
    counts: Integers


class Remap:
    """What one `arrange` did to the rows. Apply it once to each array, before using any new row."""

    def __init__(
        self, catalogue: Catalogue, before: Table | None, dead: Gaps, settled: Sequence[int]
    ) -> None:
        """`before` is the table that was replaced, or None if nothing had changed."""
        self._catalogue = catalogue
        self._before = before or Table(catalogue)
        self._dead = dead
        self._settled = settled
        self._moves: dict[bytes, Integers] = {}

    def moves(self, component: str) -> Integers:
        """An (n, 3) array of (source, target, count), by rising target. Do not write to it.

        Rows that stay put are left out. All blocks move at once: a target may overlap any source.
        """
        number = self._catalogue.number(component)
        # Components that are found in the same runs have the same rows, and so the same moves.
        runs = self._holds[number].tobytes()
        if runs not in self._moves:
            self._moves[runs] = self._blocks(number)
        return self._moves[runs]

    def settled(self, component: str) -> int:
        """Sources below this row were there at the previous `arrange`, and keep their order.

        Only sources at or above it can overtake others, and no block straddles it.
        """
        return self._settled[self._catalogue.number(component)]

    def apply(self, component: str, array: np.ndarray | list[Any]) -> None:
        """Moves the rows of `array` in place, along its first axis. Its length does not change."""
        moves = self.moves(component)
        needed = max(
            self._before.totals[self._catalogue.number(component)], self.settled(component)
        )
        if len(array) < needed:
            raise ValueError(
                f"{component!r} had {needed} rows, but this array has only {len(array)}; "
                "shorten it after applying the remap, not before"
            )
        if isinstance(array, list):
            original = array.copy()
            for source, target, count in moves.tolist():
                array[target : target + count] = original[source : source + count]
        else:
            sources, targets, counts = moves.T
            within_block = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
            moved = array[np.repeat(sources, counts) + within_block]
            array[np.repeat(targets, counts) + within_block] = moved

    @cached_property
    def _holds(self) -> np.ndarray:
        return self._before.holds()

    @cached_property
    def _pieces(self) -> _Pieces:
        edges = self._before.bounds[PLACE]
        # A piece starts at an edge or after a gap, and stops at an edge or at one.
        # Sorting pairs each start with its stop; cuts that touch leave an empty piece.
        newcomers = self._settled[PLACE : PLACE + 1]
        starts = np.concatenate((edges[:-1], newcomers, self._dead.stops))
        stops = np.concatenate((edges[1:], newcomers, self._dead.starts))
        starts.sort(kind="stable")
        stops.sort(kind="stable")
        kept = (starts < stops).nonzero()[0]
        runs = edges[1:].searchsorted(starts[kept], "right")
        order = self._before.groups[runs].argsort(kind="stable")
        kept, runs = kept[order], runs[order]
        starts = starts[kept]
        return _Pieces(runs, starts - edges[runs], stops[kept] - starts)

    def _blocks(self, number: int) -> Integers:
        if not self._before.totals[number]:
            return np.empty((0, 3), np.int64)
        runs, offsets, counts = self._pieces
        held = self._holds[number][runs]
        counts = counts * held
        blocks = np.empty((len(runs), 3), np.int64)
        blocks[:, 0] = sources = self._before.bounds[number][runs] + offsets
        blocks[:, 1] = targets = counts.cumsum() - counts
        blocks[:, 2] = counts
        return blocks.compress(held & (sources != targets), axis=0)


class CapacityError(FiresimError):
    """An `add` did not fit, and added nothing."""


class Manager:
    """Keeps particles, each a set of components fixed at birth, as dense rows by component.

    A tag is a component without data, and a derived tag is one that a rule gives out. Both have
    rows like any component. `capacity` limits the particles held at once, the marked included.
    """

    def __init__(
        self,
        components: Iterable[str],
        tags: Iterable[str] = (),
        derived: Mapping[str, Rule] | None = None,
        capacity: int = 2**31 - 1,
    ) -> None:
        self._catalogue = Catalogue(components, tags, derived or {})
        self._capacity = _whole_number("capacity", capacity)
        self._table = Table(self._catalogue)
        self._marks = Marks()
        self._settled = self._table.totals  # each component's count at the last arrange
        self._runs: list[Run] | None = None

    def add(self, components: Iterable[str], n: int = 1, *, group: int = 0) -> Run:
        """Adds `n` particles after all others, and returns the rows for the caller to fill."""
        archetype = self._catalogue.archetype(components)
        n, group = _whole_number("n", n), _whole_number("group", group)
        starts = self._table.totals
        if starts[PLACE] + n > self._capacity:
            raise CapacityError(
                f"no room for {n:,} more particles: {starts[PLACE]:,} of {self._capacity:,} are "
                "in use; raise the capacity, or remove some and arrange"
            )
        if n:
            self._table.append(archetype, group, n)
            self._runs = None
        return Run(archetype.numbers, starts, n, group)

    def count(self, component: str) -> int:
        """The rows in use, those of marked particles included."""
        return self._table.totals[self._catalogue.number(component)]

    def runs(self, component: str | None = None) -> list[Run]:
        """All runs, or those that have `component`, in order of rows."""
        if self._runs is None:
            self._runs = self._table.runs()
        if component is None:
            return self._runs.copy()
        self._catalogue.number(component)
        return [run for run in self._runs if component in run]

    def sibling(self, component: str, row: int, other: str) -> int | None:
        """The same particle's row in `other`, or None if it has none."""
        row = index(row)
        if not 0 <= row < self.count(component):
            raise self._no_such_row(component, row)
        number = self._catalogue.number
        return self._table.sibling(number(component), row, number(other))

    def remove(self, component: str, row: SupportsIndex | np.ndarray) -> None:
        """Marks the whole particle that owns `row`, or each of an array of rows.

        It stays readable until `arrange`, and marking it again is harmless.
        """
        number = self._catalogue.number(component)
        given = np.asarray(row).ravel()
        if not given.size:
            return
        if given.dtype.kind not in "iu":
            raise TypeError(
                f"rows are 64-bit integers, not {given.dtype}; for a mask, use np.flatnonzero(mask)"
            )
        rows = given.astype(np.int64)  # a copy, so that the caller may reuse the array
        worst = rows.view(np.uint64).argmax()  # read as unsigned, a negative row is huge
        if not 0 <= rows[worst] < self._table.totals[number]:
            raise self._no_such_row(component, given[worst])
        self._marks.add(number, rows)

    def truncate(self, run: Run, count: int) -> None:
        """Marks all but the first `count` particles of a run, at a cost that does not grow."""
        places = run._places()
        if count < len(places):
            self._marks.tails.append((places[_whole_number("count", count)], places.stop))

    def arrange(self) -> Remap:
        """Erases the marked, closes the holes, and orders rows by group, then by birth."""
        before, settled = self._table, self._settled
        dead = self._marks.gaps(before)
        if not self._marks and before.totals == settled:
            return Remap(self._catalogue, None, dead, settled)
        self._table = before.arranged(dead)
        self._marks = Marks()
        self._settled = self._table.totals
        self._runs = None
        return Remap(self._catalogue, before, dead, settled)

    def verify(self) -> None:
        """Raises AssertionError, naming each invariant that does not hold."""
        table = self._table
        settled_groups = table.groups[table.bounds[PLACE, :-1] < self._settled[PLACE]]
        invariants = table.invariants() | {
            "particles fit the capacity": table.totals[PLACE] <= self._capacity,
            "marks name rows in use": self._marks.lie_within(table),
            "settled rows are in use": np.less_equal(self._settled, table.totals).all(),
            "settled rows are in order of group": (np.diff(settled_groups) >= 0).all(),
        }
        if all(invariants.values()):  # runs can be read only from a valid table
            invariants["remembered runs are current"] = self._runs in (None, table.runs())
        if broken := [claim for claim, holds in invariants.items() if not holds]:
            raise AssertionError(f"the manager is corrupt; no longer true: {'; '.join(broken)}")

    def _no_such_row(self, component: str, row: int) -> IndexError:
        return IndexError(f"{component!r} has no row {row}; {self.count(component)} are in use")


def _whole_number(name: str, value: int) -> int:
    value = index(value)
    if not 0 <= value <= _LARGEST:
        raise ValueError(f"{name} must be from 0 to {_LARGEST}, not {value}")
    return value
