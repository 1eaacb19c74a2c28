"""The cost of a step with many small emitters: pairs of a parent and a child, on one thread."""

import itertools
from collections.abc import Callable

from bench.measure import race, report, simulation

RATE, STEPS = 60, 30  # steps a second; steps in a timing
PAIR = """
[emitter.shell{0}]
rate = {1}
lifetime = [0.8, 1.2]
speed = 100
gravity = 100
[emitter.spark{0}]
parent = "shell{0}"
on = "death"
burst = 2
lifetime = 0.5
speed = 50
spread = 360
"""


def stepper(pairs: int) -> Callable[[], None]:
    """About 11 rows a pair. Their rates differ, so that births fall in every step."""
    running = simulation("".join(PAIR.format(n, 4.5 + n / pairs) for n in range(pairs)), 2)
    steps = itertools.count(2 * RATE + 1)

    def run() -> None:
        for step in itertools.islice(steps, STEPS):
            running.advance(step / RATE)

    return run


def main() -> None:
    best = race({pairs: stepper(pairs) for pairs in (16, 64, 128)}, 5)
    report("A step of 64 parent and child pairs", 1000 * best[64] / STEPS, "ms", most=15)
    report("  against 16 pairs", best[64] / best[16], "x", most=5)
    report("  128 pairs against 16", best[128] / best[16], "x", most=10)
