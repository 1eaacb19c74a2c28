"""What `remove` and `truncate` were told goes in; the stretches of places to erase come out."""

import numpy as np

from firesim.ecs.catalogue import Integers
from firesim.ecs.table import Gaps, Table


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
        """However often and through whichever component a particle was marked, it is in one."""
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
