"""A batch beside a shell loop, two workers beside one, a huge sweep's start, and Dask's toll."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bench.measure import FIRESIM, process, race, report, versus

BATCHED = 200  # stills
EARLY, LATE = 200, 1000  # jobs of a sweep, between which its costs are read
SWEEP = ["classic", "--seeds", "1-100000", "--size", "16x12", "-o", "sweep/{seed}.png"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        process(FIRESIM, "compile", "--quiet")
        compare_with_loop(folder)
        if not find_spec("distributed"):
            print('The rest needs the cluster extra: pip install "firesim[cluster]"')
            return
        watch_sweep("A sweep of 100,000", folder)
        with cluster(folder) as (address, scheduler):
            slowest = watch_sweep(
                "The same on Dask", folder, "--scheduler", address, scheduler=scheduler
            )
        report("Workers that one scheduler can feed", 1 / slowest, "a second of job")


def compare_with_loop(folder: Path) -> None:
    run = partial(process, FIRESIM, XDG_STATE_HOME=str(folder))
    stills = "classic", "--seeds", f"1-{BATCHED}", "-o", folder / "batch" / "{seed}.png"
    batch = partial(run, "batch", *stills, "--threads", "1", "--jobs")
    single = race({0: partial(run, "render", "classic", "-o", folder / "one.png")}, rounds=5)[0]
    runners = {
        "one": partial(batch, "1"),
        "two": partial(batch, "2"),
        "boxed": partial(batch, "2", "--manifest", folder / "manifest.jsonl"),
    }
    one, two, boxed = (seconds / BATCHED for seconds in race(runners, rounds=2).values())
    for name, each in (("A batch on two workers", two), ("With a manifest and its boxes", boxed)):
        report(name, single / each, "x a shell loop", versus(each, single), least=5)
    report("Two workers", one / two, "x one", versus(two, one), least=1.7)


def watch_sweep(title: str, folder: Path, *options: str, scheduler: int | None = None) -> float:
    """Returns the CPU seconds that a job costs in the busiest process that serves every job."""
    import psutil

    began = time.perf_counter()
    with started(folder, FIRESIM, "batch", *SWEEP, "--manifest", "-", *options) as batch:
        assert batch.stdout
        watched = {"batch": psutil.Process(batch.pid)}
        if scheduler:
            watched["scheduler"] = psutil.Process(scheduler)
        readings = []
        for done in range(1, LATE + 1):
            assert json.loads(batch.stdout.readline())["status"] == "done"
            if done == 1:
                report(f"{title}: first file", time.perf_counter() - began, "s")
            if done in (EARLY, LATE):
                readings.append(
                    [(sum(one.cpu_times()[:2]), one.memory_info().rss) for one in watched.values()]
                )
    costs = []
    for name, (cpu, memory), (later_cpu, later_memory) in zip(watched, *readings, strict=True):
        costs.append((later_cpu - cpu) / (LATE - EARLY))
        held = f"{memory / 1e6:.0f} MB after {EARLY} jobs, {later_memory / 1e6:.0f} after {LATE}"
        report(f"{title}: the {name}'s process", 1000 * costs[-1], "ms of CPU a job", held)
    return max(costs)


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, int]]:
    """Yields the scheduler's address and its process id."""
    from distributed import Client

    card = folder / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments: str) -> int:
            command = sys.executable, "-m", "dask", *arguments, "--scheduler-file", str(card)
            return stack.enter_context(started(folder, *command, *LOOPBACK)).pid

        scheduler = dask("scheduler", "--port", "0")
        dask("worker", "--nworkers", "2", "--nthreads", "1")
        with Client(scheduler_file=str(card)) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(card.read_text())["address"], scheduler


@contextmanager
def started(folder: Path, *command: str) -> Iterator[subprocess.Popen[bytes]]:
    environment = os.environ | {
        "DASK_TEMPORARY_DIRECTORY": str(folder),
        "XDG_STATE_HOME": str(folder),
    }
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        try:
            yield child
        finally:
            child.terminate()


if __name__ == "__main__":
    main()
