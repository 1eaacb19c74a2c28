"""The store: a component manager for the relations, and columns for the data."""

from collections.abc import Iterable

import numpy as np

from firesim.backend.arguments import IntTable, WordColumns
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, load, move_rows, store
from firesim.backend.threads import Pool
from firesim.ecs import Manager, Run
from firesim.effect.components import Particles, field_counts

SOURCE, TARGET, COUNT = 0, 1, 2
WORDS = ("identity", "emitter")  # the components whose fields are not floats
WORTH_A_THREAD = 50_000  # rows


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
            source, target = moves[block, SOURCE], moves[block, TARGET]
            if source < settled and (target < source) == (turn == block):
                move_rows(columns, field, source, target, moves[block, COUNT])
        for block in range(len(moves)):
            source, target = moves[block, SOURCE] - settled, moves[block, TARGET]
            for offset in range(moves[block, COUNT] if source >= 0 else 0):
                columns[field, np.uint64(target + offset)] = stash[
                    field, np.uint64(source + offset)
                ]


class World:
    def __init__(self, trail_samples: int, pool: Pool) -> None:
        self.manager, self._pool = Manager(Particles._fields), pool
        self._columns = {
            name: pool.arrays.zeros((fields, LANES), np.uint32 if name in WORDS else np.float32)
            for name, fields in field_counts(trail_samples).items()
        }
        self._absent = {name: columns[:, :0] for name, columns in self._columns.items()}

    def add(self, components: Iterable[str], count: int, group: int) -> Run:
        """The caller fills the new rows."""
        run = self.manager.add(components, count, group=group)
        for name in components:
            rows, old = run.rows(name), self._columns[name]
            if rows.stop > old.shape[1]:
                # Untouched room costs no memory. An odd number of cache lines keeps the fields
                # from competing for the same few places in the cache.
                room = (2 * rows.stop // LANES | 1) * LANES + 2 * LANES
                self._columns[name] = self._pool.arrays.empty((len(old), room), old.dtype)
                self._columns[name][:, : rows.start] = old[:, : rows.start]
        return run

    def runs(self, group: int) -> list[Run]:
        """In order of birth."""
        return [run for run in self.manager.runs() if run.group == group]

    def particles(self, run: Run) -> Particles:
        """Views, which hold until the next `add` or `arrange`."""
        return Particles._make(
            columns[:, run.rows(name)] if name in run else self._absent[name]
            for name, columns in self._columns.items()
        )

    def remove(self, run: Run, indices: np.ndarray) -> None:
        self.manager.remove("body", indices + run.rows("body").start)

    def arrange(self) -> None:
        held = {name: self.manager.count(name) for name in self._columns}
        remap = self.manager.arrange()
        for name, columns in self._columns.items():
            if held[name] and len(moves := remap.moves(name)):
                fields, settled = len(columns), remap.settled(name)
                stash = np.empty((fields, held[name] - settled), np.uint32)
                grain = 1 if held[name] > WORTH_A_THREAD else fields
                self._pool.rows(
                    shift_rows, fields, grain, columns.view(np.uint32), moves, settled, stash
                )
