"""Tunes the command line's own process, shortens its start and end, and catches signals."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import NoReturn

from firesim import system

POLL = 0.25  # seconds; a signal that lands on another thread does not wake the main one
LASTING = 3  # polls, by which most stills are done
STANDARD_ERROR = 2
ERASE_LINE = "\r\x1b[K"

_leaving = threading.RLock()  # taken for good by the thread whose status counts
_cleanups: list[Callable[[], None]] = []


def supervise(work: Callable[[], int]) -> NoReturn:
    """Runs `work`, and exits with the status that it returns.

    Python handles signals only on the main thread, between its own instructions. So that thread
    just waits, and is free to end the process while a kernel, an encoder or the compiler is busy.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread a core
    warnings.filterwarnings("ignore", module="PIL")  # of metadata, such as damaged EXIF
    gc.disable()  # imports make many objects and no garbage
    system.prepare_console()
    system.keep_freed_memory()
    for number in system.STOP_SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            signal.signal(number, _interrupted)
    worker = threading.Thread(target=lambda: _leave(work()), daemon=True)
    worker.start()
    for poll in count(1):
        worker.join(POLL)
        if not worker.is_alive():
            break
        if poll == LASTING:  # then it must keep its memory flat
            gc.freeze()  # or the first collection would search every import's objects
            gc.enable()
    _leave(1)  # the worker has printed a traceback


@contextmanager
def if_interrupted(tidy: Callable[[], None]) -> Iterator[None]:
    """Has `tidy` called, on another thread, should a signal end the process within the block."""
    _cleanups.append(tidy)
    try:
        yield
    finally:
        _cleanups.remove(tidy)


def _leave(status: int) -> NoReturn:
    """Exits without tearing the interpreter down, which takes as long as a simple render."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        status = status or 1
    _leaving.acquire()
    os._exit(status)


def _interrupted(number: int, _frame: object) -> NoReturn:
    from firesim.output.files import discard_staged

    _leaving.acquire()
    with suppress(OSError):
        if os.isatty(STANDARD_ERROR):
            os.write(STANDARD_ERROR, ERASE_LINE.encode())
        # The worker may notice its files vanishing, which is no failure to report.
        os.dup2(os.open(os.devnull, os.O_WRONLY), STANDARD_ERROR)
    discard_staged()
    for tidy in list(_cleanups):
        tidy()
    os._exit(128 + number)
