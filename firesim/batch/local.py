"""Runs tasks on this machine, in worker processes that stay warm, each fed by a thread.

A worker is `python -m firesim.batch.local THREADS [quiet]`. It reads pickled tasks on standard
input, and writes their outcomes to standard output.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from queue import SimpleQueue
from typing import NamedTuple, NoReturn, cast

from firesim import system
from firesim.batch.tasks import Outcome, Task, drained
from firesim.notes import Notes

Worker = subprocess.Popen[bytes]
TRIES = 3  # of a task whose worker dies
MOST_UNDER_WAY = 200  # each holds a file open, and 256 is a common limit


class Allocation(NamedTuple):
    workers: int
    threads: int  # in each


def allocation(
    cores: int, tasks: int | None, workers: int | None, threads: int | None
) -> Allocation:
    """As near to what was asked as the cores allow. Processes scale best, so they come first."""
    workers = max(1, min(workers or cores // (threads or 1), cores, tasks or cores))
    return Allocation(workers, min(threads or cores, cores // workers))


class LocalExecutor:
    def __init__(self, allocation: Allocation, *, quiet: bool = False) -> None:
        self._allocation, self._quiet = allocation, quiet
        self._feeders = ThreadPoolExecutor(allocation.workers)
        self._own = threading.local()  # each feeder's worker
        self._ended: SimpleQueue[tuple[Task, Outcome]] = SimpleQueue()
        self._workers: set[Worker] = set()
        self._starting = threading.RLock()
        self._is_stopped = False

    def capacity(self) -> int:
        workers = self._allocation.workers
        return max(workers + 1, min(4 * workers, MOST_UNDER_WAY))

    def submit(self, task: Task) -> None:
        self._feeders.submit(self._feed, task)

    def collect(self, timeout: float) -> list[tuple[Task, Outcome]]:
        return drained(self._ended, timeout)

    def stop(self) -> None:
        with self._starting:
            self._is_stopped = True
            workers = list(self._workers)
        for worker in workers:
            worker.kill()  # it writes only to its job's hidden folder, so it has nothing to tidy
        for worker in workers:
            worker.wait()

    def close(self) -> None:
        self.stop()
        self._feeders.shutdown(cancel_futures=True)
        for worker in list(self._workers):
            self._reap(worker)

    def _feed(self, task: Task) -> None:
        try:
            outcome = self._run_with_retries(task)
        except Exception as error:  # or the batch would wait for this task forever
            outcome = f"{type(error).__name__}: {error}"
        if not self._is_stopped:
            self._ended.put((task, outcome))

    def _run_with_retries(self, task: Task) -> Outcome:
        for _ in range(TRIES):
            try:
                worker = self._own.worker = getattr(self._own, "worker", None) or self._started()
            except OSError as error:
                return f"no worker could be started: {error}"
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(pickle.dumps(task))
                worker.stdin.flush()
                return cast(Outcome, pickle.load(worker.stdout))
            except (EOFError, OSError, pickle.UnpicklingError):
                status, self._own.worker = self._reap(worker), None
        return f"its worker died {TRIES} times, last {_cause(status)}."

    def _started(self) -> Worker:
        arguments = str(self._allocation.threads), *(["quiet"] if self._quiet else [])
        with self._starting:
            if self._is_stopped:
                raise InterruptedError("the batch has stopped")
            worker = system.start_module(__name__, *arguments, environment=dict(os.environ))
            self._workers.add(worker)
        return worker

    def _reap(self, worker: Worker) -> int:
        with suppress(OSError), worker:  # closes its pipes, which ends it if it is still alive
            pass
        with self._starting:
            self._workers.discard(worker)
        return worker.wait()


def _cause(status: int) -> str:
    if status >= 0:
        return f"with status {status}"
    hint = " (as when memory runs out; try fewer --jobs)" if -status == signal.SIGKILL else ""
    return f"by signal {-status}{hint}"


def _work(threads: str, *flags: str) -> NoReturn:
    """Ends the moment that its input does, so that a worker never outlives its batch."""
    outcomes, stream = os.fdopen(os.dup(1), "wb"), system.standard_input()
    os.dup2(2, 1)  # so that nothing a library prints is taken for an outcome
    waiting: SimpleQueue[Task] = SimpleQueue()

    def listen() -> NoReturn:
        try:
            while True:
                waiting.put(pickle.load(stream))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()

    from firesim.backend import loader
    from firesim.batch.worker import execute

    while True:
        with loader.noting(Notes()) if "quiet" in flags else nullcontext():
            outcome = execute(waiting.get(), int(threads))
        try:
            pickle.dump(outcome, outcomes)
            outcomes.flush()
        except OSError:
            os._exit(0)


if __name__ == "__main__":
    _work(*sys.argv[1:])
