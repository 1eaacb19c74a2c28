"""Shares a kernel's rows among a pool of threads. Results never depend on their number."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

from firesim import system
from firesim.backend.kernel import Kernel
from firesim.backend.lanes import LANES

T = TypeVar("T")
U = TypeVar("U")
W = TypeVar("W")
Jobs = SimpleQueue[Callable[[], None] | None]  # None is the last
HELPER = "firesim"  # the name of every thread that renders, but for the caller's own
SLACK = 1  # items that may be finished early, so that a slow one holds no thread up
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
        self._guests: list[Jobs] = []  # of threads that help while they wait for their turn
        self._working: list[object] = []  # one for each thread that `side_by_side` keeps busy
        self._in_turn: int | None = None  # the thread in `begin`, which others may soon wait for
        self._started, self._process = 0, os.getpid()

    def each(self, work: Callable[[T], object], items: Iterable[T]) -> None:
        """Call `work` on every item, in any order, and wait for all. Threads may share a pool."""
        waiting = list(items)[::-1]
        while len(waiting) > 1 and self.available == 1:  # a thread may yet come free
            work(waiting.pop())
        helpers = min(self.available, len(waiting)) - 1
        self._share(work, waiting, helpers, [self._jobs] * min(helpers, self._idle) + self._guests)

    def _share(
        self, work: Callable[[T], object], waiting: list[T], helpers: int, queues: list[Jobs]
    ) -> None:
        """Offers a share of the work on each queue, and lets at most `helpers` threads take it."""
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
            self._hire(self.size - 1)
            for jobs in queues:
                jobs.put(offer)
        drain()
        while _taken(offers):  # a helper that is busy elsewhere is not waited for
            helpers -= 1
        for error in [outcomes.get() for _ in range(max(helpers, 0) + 1)]:
            if error:
                raise error

    def side_by_side(
        self,
        items: Iterable[T],
        workers: Sequence[W],
        begin: Callable[[T, W], U],
        work: Callable[[U], Callable[[], object]],
    ) -> None:
        """Works on several items at once, with one thread for each worker, and waits for all.

        Items pass through `begin` one at a time and in order, and then through `work` together.
        The functions that `work` returns are called one at a time and in order too, by which time
        the worker may have another item. A thread that must wait helps the others with kernels.
        """
        waiting, lock, errors = enumerate(items), threading.Lock(), list[BaseException]()
        # An item waits for the one before it to have begun, and for an earlier one to have ended.
        beginnings, endings = deque([_open()]), deque(_open() for _ in range(len(workers) + SLACK))
        awaited: dict[int, tuple[Jobs, Jobs]] = {}  # by thread, which an error must wake
        finished, ended = dict[int, tuple[Callable[[], object], Jobs]](), 0

        def end_those_due() -> None:
            """Only one thread can pop the next, and none is due until that has ended."""
            nonlocal ended
            while due := finished.pop(ended, None):
                end, ending = due
                end()
                ended += 1
                ending.put(None)

        def run(worker: W) -> None:
            try:
                while True:
                    with lock:
                        if errors or not (taken := next(waiting, None)):
                            return
                        (number, item), thread = taken, threading.get_ident()
                        awaited[thread] = endings.popleft(), beginnings.popleft()
                        beginnings.append(beginning := Jobs())
                        endings.append(ending := Jobs())
                    for turn in awaited[thread]:
                        self._wait(turn, errors)
                    self._in_turn = thread
                    state, self._in_turn = begin(item, worker), None
                    beginning.put(None)
                    finished[number] = work(state), ending
                    end_those_due()
            except BaseException as error:
                with lock:
                    errors.append(error)
                    for turn in chain(*awaited.values()):
                        turn.put(None)
            finally:
                self._working.pop()

        self._hire(self.size - 1)
        helpers = min(self.available, len(workers)) - 1
        self._working += workers
        self._share(run, list(workers), helpers, [self._jobs] * helpers)
        if errors:
            raise errors[0]

    def _wait(self, turn: Jobs, errors: list[BaseException]) -> None:
        self._guests.append(turn)
        try:
            _serve(turn)
        finally:
            self._guests.remove(turn)
        if errors:
            raise errors[0]

    @property
    def available(self) -> int:
        """How many threads could share a kernel now, the caller included."""
        return self._idle + len(self._guests) + 1

    @property
    def _idle(self) -> int:
        return max(self.size - max(len(self._working), 1), 0)

    def _hire(self, helpers: int) -> None:
        if self._process != os.getpid():  # a fork has none of the threads
            self._reset()
        for _ in range(self._started, helpers):
            threading.Thread(target=_serve, name=HELPER, args=(self._jobs,), daemon=True).start()
            self._started += 1

    def rows(self, kernel: Kernel[...], count: int, grain: int, *arguments: Any) -> None:
        """Run `kernel(*arguments, first, last)` over `count` rows, at least `grain` to a call."""
        self.ranges(kernel.over_rows(*arguments), count, grain)

    def ranges(self, run: Callable[[int, int], object], count: int, grain: int) -> None:
        share = max(grain, -(-count // (4 * self.available - 3)))
        # Short calls let Ctrl-C through, and shorter ones let a thread that comes to wait join in.
        share = min(share, (8 if self._in_turn == threading.get_ident() else 64) * grain)
        share += -share % LANES if grain >= LANES else 0
        if count <= share:
            run(0, count)
        else:
            self.each(lambda first: run(first, min(first + share, count)), range(0, count, share))

    def expect(self, kernels: Iterable[Kernel[...]]) -> None:
        """Compiles side by side those of these kernels that are not in the cache."""
        from firesim.backend import loader, shipped

        if shipped.library():
            return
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


def _open() -> Jobs:
    (turn := Jobs()).put(None)
    return turn


def _taken(offers: list[bool]) -> bool:
    try:
        return offers.pop()
    except IndexError:
        return False


def _serve(jobs: Jobs) -> None:
    while job := jobs.get():
        job()
        del job  # it may hold the last reference to the pool
