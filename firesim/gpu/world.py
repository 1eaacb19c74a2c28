"""Stores particles on a GPU. The dead are marked and removed there, and only counts come back."""

from itertools import pairwise

import numpy as np

from firesim.backend.arguments import IntArray, WordColumns
from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.threads import Pool
from firesim.effect.compile import Effect
from firesim.sim.world import World


@device_kernel
def copy_kept(
    source: WordColumns, kept: IntArray, start: int, target: WordColumns, first: int, last: int
) -> None:
    """`kept` counts the source's rows from `start`."""
    for row in range(first, last):
        for field in range(source.shape[0]):
            target[field, row] = source[field, kept[row] - start]


class DeviceWorld(World):
    def __init__(self, effect: Effect, pool: Pool) -> None:
        super().__init__(effect, pool)
        self._dead: list[np.ndarray] = []  # rows of "body", which every particle has

    def _mark(self, rows: np.ndarray) -> None:
        self._dead.append(rows)

    def _close_up(self) -> None:
        """Compacts the rows. The manager is told only how many of each run survive."""
        pool, manager, runs = self._pool, self.manager, self.manager.runs()
        if not self._dead and runs == sorted(runs, key=lambda run: run.group):
            manager.arrange()
            return
        alive = pool.arrays.ones(manager.count("body"), bool)
        while self._dead:
            alive[self._dead.pop()] = False
        kept = alive.nonzero()[0]
        bounds = pool.arrays.asarray([0, *(run.rows("body").stop for run in runs)])
        edges = kept.searchsorted(bounds).tolist()
        survivors = [
            (run, kept[slice(*ends)]) for run, ends in zip(runs, pairwise(edges), strict=True)
        ]
        for run, rows in survivors:
            manager.truncate(run, len(rows))
        remap = manager.arrange()
        for name, old in self._buffers.items():
            new = self._buffers[name] = type(old)(pool.arrays.empty(old.storage.shape, np.float32))
            targets = {source: target for source, target, _ in remap.moves(name).tolist()}
            for run, rows in survivors:
                if name in run:
                    held, start = run.rows(name), run.rows("body").start
                    source = old.storage.view(np.uint32)[:, held]
                    target = new.storage.view(np.uint32)[:, targets.get(held.start, held.start) :]
                    pool.rows(copy_kept, len(rows), 1, source, rows, start, target)
