"""Shares a kernel's rows among a pool of threads. Results never depend on their number."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

from firesim import system
from firesim.backend.kernel import Kernel
from firesim.backend.lanes import LANES

T = TypeVar("T")
Jobs = SimpleQueue[Callable[[], None] | None]  # None is the last
MOST_BUILDERS = 4  # each compiles the shared helpers again, so more gain little


class Pool:
    """The calling thread works too, so a pool of one starts no thread.

    A GPU's pool has the same methods, and the engine makes its buffers through whichever it has.
    """

    arrays: Any = np  # the module that makes arrays where the kernels run

    def __init__(self, size: int | None = None) -> None:
        self.size = size or system.cores()
        self._reset()

    def _reset(self) -> None:
        self._jobs: Jobs = SimpleQueue()
        self._guests: list[Jobs] = []  # for threads that will help while they wait for other work
        self._started, self._process = 0, os.getpid()

    def each(self, work: Callable[[T], object], items: Iterable[T]) -> None:
        """Call `work` on every item, in any order, and wait for all. Threads may share a pool."""
        waiting = list(items)[::-1]
        helpers = min(self.size, len(waiting)) - 1
        outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

        def drain() -> None:
            try:
                while waiting:
                    try:
                        item = waiting.pop()
                    except IndexError:  # another thread took the last
                        break
                    work(item)
            except BaseException as error:
                waiting.clear()
                outcomes.put(error)
            else:
                outcomes.put(None)

        def offer() -> None:
            if _taken(offers):
                drain()

        offers = [True] * helpers
        if helpers > 0:
            self._hire(helpers)
            for jobs in [self._jobs] * helpers + self._guests:
                jobs.put(offer)
        drain()
        while _taken(offers):  # a helper that is busy elsewhere is not waited for
            helpers -= 1
        for error in [outcomes.get() for _ in range(max(helpers, 0) + 1)]:
            if error:
                raise error

    def begin(self, work: Callable[[], object]) -> Callable[[], None]:
        """Gives `work` to a helper. Call the result to finish it: that helps, waits and raises.

        Meanwhile either thread joins in the other's `each` whenever it has nothing of its own.
        """
        jobs: Jobs = SimpleQueue()
        errors: list[BaseException] = []

        def run() -> None:
            try:
                work()
            except BaseException as error:
                errors.append(error)
            self._guests.remove(jobs)
            jobs.put(None)

        def finish() -> None:
            _serve(jobs)
            if errors:
                raise errors.pop()

        self._hire(1)
        self._guests.append(jobs)
        self._jobs.put(run)
        return finish

    def _hire(self, helpers: int) -> None:
        if self._process != os.getpid():  # a fork has none of the threads
            self._reset()
        for _ in range(self._started, helpers):
            threading.Thread(target=_serve, args=(self._jobs,), daemon=True).start()
            self._started += 1

    def rows(self, kernel: Kernel[...], count: int, grain: int, *arguments: Any) -> None:
        """Run `kernel(*arguments, first, last)` over `count` rows, at least `grain` to a call."""
        self.ranges(kernel.over_rows(*arguments), count, grain)

    def ranges(self, run: Callable[[int, int], object], count: int, grain: int) -> None:
        share = max(grain, -(-count // (4 * self.size)))
        share = min(share, 64 * grain)  # short calls let Ctrl-C through
        share += -share % LANES if grain >= LANES else 0
        if count <= share:
            run(0, count)
        else:
            self.each(lambda first: run(first, min(first + share, count)), range(0, count, share))

    def expect(self, kernels: Iterable[Kernel[...]]) -> None:
        """Compiles side by side those of these kernels that are not in the cache."""
        from firesim.backend import loader

        unloaded = (kernel.function for kernel in kernels if not kernel.entry)
        missing = deque(filter(loader.is_missing, unloaded))
        builders = range(min(self.size, len(missing), MOST_BUILDERS))
        self.each(lambda number: loader.build_missing(missing, number % 2 == 1), builders)

    def variant(self, stage: T) -> T:
        """The function or class that does the work of `stage` here. A GPU has a few of its own."""
        return stage

    def fetch(self, array: np.ndarray) -> np.ndarray:
        """One of `arrays`, in the host's memory."""
        return array

    def __del__(self) -> None:
        for _ in range(self._started):
            self._jobs.put(None)


def _taken(offers: list[bool]) -> bool:
    try:
        return offers.pop()
    except IndexError:
        return False


def _serve(jobs: Jobs) -> None:
    while job := jobs.get():
        job()
        del job  # it may hold the last reference to the pool
