"""Makes a few results in the background, while the caller is busy with earlier ones."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from firesim import system
from firesim.backend.threads import HELPER

T = TypeVar("T")
U = TypeVar("U")
MOST_READY = 3  # results that may wait for the caller before no further item is begun


class Lookahead(Generic[T, U]):
    """Yields what `run(items, put)` puts, in that order, and then raises what it raised.

    `run` is never made to wait. It is given items until enough results are ready, and is called
    again for more. So its thread always ends by itself, whatever becomes of the caller.
    """

    def __init__(
        self, items: Iterator[T], run: Callable[[Iterator[T], Callable[[U], None]], None]
    ) -> None:
        self._items, self._run, self._ready = items, run, deque[U]()
        self._changed, self._error = threading.Condition(), list[BaseException]()
        self._thread: threading.Thread | None = None
        self._is_running = self._is_paused = self._has_ended = False
        _living.add(self)

    def __iter__(self) -> Iterator[U]:
        while True:
            with self._changed:
                if not (self._is_running or self._has_ended):
                    self._is_running, self._is_paused = True, False
                    self._thread = threading.Thread(target=self._work, name=HELPER)
                    self._thread.start()
                self._changed.wait_for(lambda: self._ready or not self._is_running)
                is_over = self._has_ended and not (self._ready or self._is_running)
            if is_over:
                break
            if self._ready:
                yield self._ready.popleft()
        if self._error:
            raise self._error.pop()

    def close(self) -> None:
        """Finishes the items that have begun. No other begins unless another result is taken."""
        self._is_paused = True
        # The garbage collector may bring a helper here, which must not wait for its own work.
        if self._thread and threading.current_thread().name != HELPER:
            self._thread.join()

    def _wanted(self) -> Iterator[T]:
        while len(self._ready) < MOST_READY and not (self._is_paused or self._has_ended):
            try:
                yield next(self._items)
            except StopIteration:
                self._has_ended = True

    def _put(self, result: U) -> None:
        with self._changed:
            self._ready.append(result)
            self._changed.notify()

    def _work(self) -> None:
        try:
            self._run(self._wanted(), self._put)
        except BaseException as error:
            self._error.append(error)
            self._has_ended = True
        with self._changed:
            self._is_running = False
            self._changed.notify()


def _pause_all() -> None:
    """A forked child has none of the threads, so none may be halfway through an item."""
    for lookahead in list(_living):
        lookahead.close()


_living: WeakSet[Lookahead[Any, Any]] = WeakSet()
system.at_fork(before=_pause_all)
