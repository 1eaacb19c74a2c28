"""Works out the blocks of rows that each component must move when the dead are erased."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from firesim.ecs.catalogue import PLACE, Catalogue, Integers
from firesim.ecs.table import Gaps, Table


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
