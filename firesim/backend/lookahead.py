"""Makes a few results in the background, while the caller is busy with earlier ones."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from firesim import system
from firesim.backend import loader  # noqa: F401 (see the end)
from firesim.backend.threads import HELPER

T = TypeVar("T")
U = TypeVar("U")
MOST_READY = 3  # results that may wait for the caller before no further item is begun


class Lookahead(Generic[T, U]):
    """Yields what `run(items, put)` puts, in that order, and then raises what it raised.

    `run` is never made to wait. It is given items until enough results are ready, and is called
    again for more. So its thread always ends by itself, whatever becomes of the caller.
    `release` gives up what a forked child could not share, such as a decoder, until it is needed.
    """

    def __init__(
        self,
        items: Iterator[T],
        run: Callable[[Iterator[T], Callable[[U], None]], None],
        release: Callable[[], None] = lambda: None,
    ) -> None:
        self._items, self._run, self._release, self._ready = items, run, release, deque[U]()
        self._news = SimpleQueue[None]()  # not a Condition, which Ctrl-C can leave locked
        self._error: BaseException | None = None
        self._thread: threading.Thread | None = None
        self._is_running = self._is_paused = self._has_ended = False
        _living.add(self)

    def __iter__(self) -> Iterator[U]:
        while self._is_running or not self._has_ended or self._ready:
            if not (self._is_running or self._has_ended):
                self._is_running, self._is_paused = True, False
                self._thread = threading.Thread(target=self._work, name=HELPER)
                self._thread.start()
            if self._ready:
                yield self._ready.popleft()
            elif self._is_running:
                self._news.get()
        if self._error:
            raise self._error

    def close(self) -> None:
        """Finishes the items that have begun. No other begins unless another result is taken."""
        self._is_paused = True
        if threading.current_thread().name == HELPER:
            return  # the garbage collector has brought it here, perhaps halfway through an item
        if self._thread and self._thread.is_alive():  # Ctrl-C may have come before it started
            self._thread.join()
        self._release()

    def _wanted(self) -> Iterator[T]:
        while len(self._ready) < MOST_READY and not (self._is_paused or self._has_ended):
            try:
                yield next(self._items)
            except StopIteration:
                self._has_ended = True

    def _put(self, result: U) -> None:
        self._ready.append(result)
        self._news.put(None)

    def _work(self) -> None:
        try:
            self._run(self._wanted(), self._put)
        except BaseException as error:
            self._error, self._has_ended = error, True
        self._is_running = False
        self._news.put(None)


def _close_all() -> None:
    """A forked child has none of the threads, so none may be halfway through an item."""
    for lookahead in list(_living):
        lookahead.close()


_living: WeakSet[Lookahead[Any, Any]] = WeakSet()
system.at_fork(before=_close_all)  # after the loader's hook, so it runs before that takes its lock
