"""The component manager on its own: six particles age, lose value and expire.

Run it with `python examples/components.py`.
"""

from collections.abc import Iterator

import numpy as np

from firesim.ecs import Manager

BIRTHS = [(10, 0), (20, 1), (15, 10), (17, 3), (4, 5), (8, 20)]  # (lifetime, delta)
FIRST_VALUE = 100


def updates(count: int = 10) -> Iterator[list[tuple[int, int | None]]]:
    """Yields every particle's (lifetime, value) after each update."""
    manager = Manager(["lifetime", "value"], capacity=len(BIRTHS))
    # The manager keeps the relations, and these arrays keep the data.
    lifetimes = np.zeros(len(BIRTHS), int)
    values = np.zeros(len(BIRTHS), [("amount", int), ("delta", int)])

    for lifetime, delta in BIRTHS:
        born = manager.add(["lifetime", "value"] if delta else ["lifetime"])
        lifetimes[born.rows("lifetime")] = lifetime
        if "value" in born:
            values[born.rows("value")] = (FIRST_VALUE, delta)

    for _ in range(count):
        # Each system walks the rows of one component and does one thing.
        left = lifetimes[: manager.count("lifetime")]
        left -= 2
        manager.remove("lifetime", np.flatnonzero(left <= 0))

        held = values[: manager.count("value")]
        held["amount"] -= held["delta"]

        remap = manager.arrange()
        remap.apply("lifetime", lifetimes)
        remap.apply("value", values)

        report = []
        for row in range(manager.count("lifetime")):
            sibling = manager.sibling("lifetime", row, "value")
            value = None if sibling is None else int(values["amount"][sibling])
            report.append((int(lifetimes[row]), value))
        yield report


if __name__ == "__main__":
    for number, particles in enumerate(updates(), start=1):
        print(f"update {number:2}: {particles}")
