"""What the parts share: timing in turns, whole processes, scenes, and the form of a result."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from firesim.backend.threads import Pool
from firesim.effect.compile import compiled
from firesim.scene import resolve
from firesim.scene.loader import parse
from firesim.sim.simulation import Simulation
from firesim.systems import SYSTEMS

FIRESIM = str(Path(sys.executable).with_name("firesim"))
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def race(runners: Mapping[Any, Callable[[], object]], rounds: int = 9) -> dict[Any, float]:
    """The least seconds that each takes. They run in turns, so a busy spell slows all alike."""
    best = dict.fromkeys(runners, float("inf"))
    for _ in range(rounds):
        for name, run in runners.items():
            start = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


class Usage(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def process(*command: str | Path, **variables: str) -> str:
    """Runs a command as a user's shell would: with compiled Python files, and no tuning."""
    unwanted = "PYTHONDONTWRITEBYTECODE", "OPENBLAS_NUM_THREADS"
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    return subprocess.check_output(command, env=environment | variables, text=True)


def usage(*command: str | Path, **variables: str) -> Usage:
    """A child's peak memory counts its parent's, so a small process stands in between."""
    printed = process(sys.executable, "-S", "-c", WATCHER, *command, **variables)
    seconds, cpu, peak = map(float, printed.split())
    return Usage(seconds, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3))


def simulation(text: str, seconds: float, folder: str | Path = ".") -> Simulation:
    """The preset in `text`, on one thread, brought to `seconds`."""
    running = Simulation(compiled(resolve(parse(text, folder=folder)), SYSTEMS), Pool(1))
    running.advance(seconds)
    return running


def report(
    name: str, figure: float, unit: str, detail: str = "", least: float = 0, most: float = 0
) -> None:
    goal = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    missed = (least and figure < least) or 0 < most < figure
    verdict = f"{'MISSED' if missed else 'met'}: {goal}" if goal else ""
    print(f"{name:46}{figure:8.2f} {unit:18}{verdict:22}{detail}", flush=True)


def versus(ours: float, theirs: float) -> str:
    return f"{ours * 1000:.1f} ms against {theirs * 1000:.1f}"
