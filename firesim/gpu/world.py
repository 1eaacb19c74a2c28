"""The store on a GPU. The dead are marked and closed up there, and only counts come back."""

import numpy as np

from firesim.backend.arguments import IntArray, WordColumns
from firesim.backend.cuda.kernel import device_kernel
from firesim.backend.threads import Pool
from firesim.ecs import Manager, Run
from firesim.effect.components import Particles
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
    def __init__(self, trail_samples: int, pool: Pool) -> None:
        super().__init__(trail_samples, pool)
        self._dead: list[np.ndarray] = []  # rows of "body", which every particle has

    def remove(self, run: Run, indices: np.ndarray) -> None:
        if len(indices):
            self._dead.append(indices + run.rows("body").start)

    def arrange(self) -> None:
        """Gives the rows that `Manager.arrange` would, by adding the survivors to a new manager."""
        pool, runs = self._pool, self.manager.runs()
        order = sorted(range(len(runs)), key=lambda index: runs[index].group)
        if not self._dead and order == sorted(order):
            return
        alive = pool.arrays.ones(self.manager.count("body"), bool)
        for rows in self._dead:
            alive[rows] = False
        kept = alive.nonzero()[0]
        bounds = pool.arrays.asarray([0, *(run.rows("body").stop for run in runs)])
        edges = kept.searchsorted(bounds).tolist()

        self.manager, self._dead, moves = Manager(Particles._fields), [], []
        for index in order:
            run, survivors = runs[index], kept[edges[index] : edges[index + 1]]
            components = [name for name in self._columns if name in run]
            moved = self.manager.add(components, len(survivors), group=run.group)
            moves.append((run, survivors, moved))
        for name, old in self._columns.items():
            new = self._columns[name] = pool.arrays.empty(old.shape, old.dtype)
            for run, survivors, moved in moves:
                if name in run:
                    source = old.view(np.uint32)[:, run.rows(name)]
                    target = new.view(np.uint32)[:, moved.rows(name)]
                    start = run.rows("body").start
                    pool.rows(copy_kept, moved.count, 1, source, survivors, start, target)
