"""Times the component manager alone, and prints the figures of docs/ecs.md.

Run it with `python examples/components_cost.py`.
"""

from collections.abc import Callable
from timeit import repeat

import numpy as np

from firesim.ecs import Manager

# Five groups share six components, and each has one of four more.
NAMES = tuple("abcdefghij")
SETS = [(*NAMES[:6], NAMES[6 + group % 4]) for group in range(5)]


def churn(particles: int, deaths: int, *, moves: bool) -> Callable[[], None]:
    """One step of a population in which as many are born as die."""
    manager = Manager(NAMES)
    for group, components in enumerate(SETS):
        manager.add(components, particles // len(SETS), group=group)
    manager.arrange()
    dead = np.linspace(0, particles, deaths, endpoint=False, dtype=np.int64)

    def step() -> None:
        for group, components in enumerate(SETS if deaths else ()):
            manager.add(components, deaths // len(SETS), group=group)
        manager.remove("a", dead)
        remap = manager.arrange()
        manager.runs()
        for name in NAMES if moves else ():
            remap.moves(name)

    return step


def fragment() -> None:
    """The worst case: every particle is a run."""
    manager = Manager(NAMES)
    for birth in range(100_000):
        manager.add(SETS[birth % 2])
    manager.arrange()


def report(label: str, work: Callable[[], None], tries: int) -> None:
    print(f"{label:<58}{min(repeat(work, number=1, repeat=tries)) * 1000:9.3f} ms")


if __name__ == "__main__":
    for particles, deaths in [(1000, 0), (1000, 10), (50_000_000, 10), (50_000_000, 100_000)]:
        for moves in (False, True):
            label = f"{particles:,} particles, {deaths:,} replaced" + moves * ", with moves"
            report(label, churn(particles, deaths, moves=moves), 2000 if deaths < 100 else 20)
    report("100,000 added singly with alternating sets, and arranged", fragment, 3)
