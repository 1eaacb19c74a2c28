"""The crew on this machine: worker processes that stay warm, each tended by a thread."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from firesim.batch.tasks import TRIES, Outcome, Task, drained

Worker = subprocess.Popen[bytes]
MOST_UNDER_WAY = 200  # each holds a file open, and 256 is a common limit


class Staffing(NamedTuple):
    workers: int
    threads: int  # in each


def staffing(cores: int, tasks: int | None, workers: int | None, threads: int | None) -> Staffing:
    """As near to what was asked as the cores allow. Processes scale best, so they come first."""
    workers = max(1, min(workers or cores // (threads or 1), cores, tasks or cores))
    return Staffing(workers, min(threads or cores, cores // workers))


class LocalCrew:
    def __init__(self, staffing: Staffing, *, quiet: bool = False) -> None:
        self._staffing, self._quiet = staffing, quiet
        self._waiting: SimpleQueue[Task | None] = SimpleQueue()
        self._ended: SimpleQueue[tuple[Task, Outcome]] = SimpleQueue()
        self._tenders: list[threading.Thread] = []
        self._workers: set[Worker] = set()
        self._hiring = threading.RLock()
        self._is_stopped = False

    def capacity(self) -> int:
        workers = self._staffing.workers
        return max(workers + 1, min(4 * workers, MOST_UNDER_WAY))

    def submit(self, task: Task) -> None:
        self._waiting.put(task)
        if len(self._tenders) < self._staffing.workers:
            self._tenders.append(threading.Thread(target=self._tend, daemon=True))
            self._tenders[-1].start()

    def collect(self, timeout: float) -> list[tuple[Task, Outcome]]:
        return drained(self._ended, timeout)

    def stop(self) -> None:
        with self._hiring:
            self._is_stopped = True
            workers = list(self._workers)
        for worker in workers:
            worker.kill()  # it writes only to staging folders, so it has nothing to tidy
        for worker in workers:
            worker.wait()

    def close(self) -> None:
        self.stop()
        for _ in self._tenders:
            self._waiting.put(None)
        for tender in self._tenders:
            tender.join()

    def _tend(self) -> None:
        if hasattr(signal, "pthread_sigmask"):
            # A terminal sends Ctrl-C to workers too. They inherit this, and leave it to the batch.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        worker: Worker | None = None
        while (task := self._waiting.get()) and not self._is_stopped:
            worker, outcome = self._see_through(task, worker)
            if not self._is_stopped:
                self._ended.put((task, outcome))
        if worker:
            self._dismiss(worker)

    def _see_through(self, task: Task, worker: Worker | None) -> tuple[Worker | None, Outcome]:
        """Returns the worker that is left at the end, if any is."""
        for _ in range(TRIES):
            try:
                worker = worker or self._hire()
            except OSError as error:
                return None, f"no worker could be started: {error}"
            assert worker.stdin
            assert worker.stdout
            try:
                worker.stdin.write(pickle.dumps(task))
                worker.stdin.flush()
                return worker, pickle.load(worker.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                status, worker = self._dismiss(worker), None
        return None, f"its worker died {TRIES} times, last {_cause(status)}."

    def _hire(self) -> Worker:
        command = [sys.executable, "-P", "-m", "firesim.batch.process", str(self._staffing.threads)]
        here = str(Path(__file__).parents[2])  # this copy of firesim, whatever else is installed
        environment = os.environ | {
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONPATH": os.pathsep.join([*filter(None, sys.path), here]),
        }
        with self._hiring:
            if self._is_stopped:
                raise InterruptedError("the batch has stopped")
            worker = subprocess.Popen(
                command + ["quiet"] * self._quiet,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
            )
            self._workers.add(worker)
        return worker

    def _dismiss(self, worker: Worker) -> int:
        with suppress(OSError), worker:  # closes its pipes, which ends it if it is still alive
            pass
        with self._hiring:
            self._workers.discard(worker)
        return worker.wait()


def _cause(status: int) -> str:
    if status >= 0:
        return f"with status {status}"
    cure = " (as when memory runs out; try fewer --jobs)" if -status == signal.SIGKILL else ""
    return f"by signal {-status}{cure}"
