"""Rows named to `remove` go in; the places of the particles to erase come out."""

import numpy as np

from firesim.ecs.catalogue import Integers
from firesim.ecs.table import Table


class Marks:
    """Removed rows by component number, kept as given: a living particle costs nothing here."""

    def __init__(self) -> None:
        self._batches: dict[int, list[Integers]] = {}

    def __bool__(self) -> bool:
        return bool(self._batches)

    def add(self, number: int, rows: Integers) -> None:
        self._batches.setdefault(number, []).append(rows)

    def places(self, table: Table) -> Integers:
        """Rising and distinct, however often and through whichever component each was marked."""
        if not self._batches:
            return np.empty(0, np.int64)
        places = np.concatenate(
            [table.places(number, np.concatenate(rows)) for number, rows in self._batches.items()]
        )
        # Several times quicker than np.unique, which hashes before it sorts.
        places.sort()
        repeats = (places[1:] == places[:-1]).nonzero()[0]
        return np.delete(places, repeats) if len(repeats) else places

    def lie_within(self, table: Table) -> bool:
        return all(
            rows.min() >= 0 and rows.max() < table.totals[number]
            for number, batches in self._batches.items()
            for rows in batches
        )
