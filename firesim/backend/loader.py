"""Loads a kernel's machine code: from the wheel, or else the cache, or else numba."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache as once
from pathlib import Path

from firesim import system
from firesim.backend import cache, shipped
from firesim.backend.arguments import ENTRY_TYPE, Entry
from firesim.backend.cache import Uncached
from firesim.notes import Notes

Function = Callable[..., None]

_collectors = [Notes(lambda text: print(f"firesim: {text}", file=sys.stderr))]
_lock = threading.Lock()
_linked: dict[str, Entry] = {}
system.at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def entry(function: Function) -> Entry:
    if is_caching() and function.__module__.startswith("firesim."):
        if library := shipped.library():
            return ENTRY_TYPE((shipped.exported_name(name_of(function)), library))
        from firesim.backend import linker

        try:
            symbol, code = symbol_of(function), fetch(function)[1]
            with _lock:
                if symbol not in _linked:
                    _linked[symbol] = linker.link(code, symbol)
                return _linked[symbol]
        except (Uncached, RuntimeError) as reason:  # the second is the linker's
            say(f"compiling for this run alone, because {reason}.")
    from firesim.backend import jit

    return jit.entry(function)


def is_caching() -> bool:
    return os.environ.get("FIRESIM_JIT") != "1"


def name_of(function: Function) -> str:
    return f"{function.__module__}.{function.__name__}"


@once
def symbol_of(function: Function) -> str:
    """The name of the kernel's object in the cache, and of the function that it exports."""
    from firesim.backend import fingerprint, linker

    return f"cpu_{fingerprint.fingerprint(function, repr(linker.host()))}"


def fetch(function: Function) -> tuple[Path, bytes]:
    """The kernel's file and its object, which is built now if need be."""

    def build() -> bytes:
        from firesim.backend import builders

        say("compiling for this CPU; only the first run that needs a kernel waits for it.")
        return builders.build(name_of(function), symbol_of(function))

    if found := cache.fetch(symbol_of(function), build):
        return found
    raise Uncached("no cache folder can be written (set FIRESIM_CACHE_DIR)")


def is_missing(function: Function) -> bool:
    """Whether it is yet to be built, and no other process has begun to."""
    return is_caching() and not cache.is_begun(symbol_of(function))


def build_missing(functions: deque[Function], from_the_end: bool) -> None:
    """Several threads share one queue. Neighbours share helpers, so they work from both ends."""
    with suppress(IndexError, Uncached):  # a kernel that fails says why when it is called
        while True:
            function = functions.pop() if from_the_end else functions.popleft()
            if is_missing(function):
                fetch(function)


def say(text: str) -> None:
    _collectors[-1].add(text)


@contextmanager
def noting(notes: Notes) -> Iterator[Notes]:
    """Sends `notes` the reasons for a slow start, which otherwise go to standard error.

    A kernel is compiled once for the whole process, so this holds for every thread.
    """
    _collectors.append(notes)
    try:
        yield notes
    finally:
        _collectors.remove(notes)
