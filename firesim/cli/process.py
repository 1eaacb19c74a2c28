"""What only the command line may do to its process: trim its start and end, and catch signals."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

POLL = 0.1  # seconds; a signal that lands on another thread does not wake the main one
YOUNG_OBJECTS = 200_000  # between collections: more than all the imports make, yet bounded

on_interrupt: list[Callable[[], None]] = []
"""Called on the main thread before a signal ends the process."""


def supervise(work: Callable[[], int]) -> NoReturn:
    """Runs `work`, and exits with the status that it returns.

    Python handles signals only on the main thread, between its own instructions. So that thread
    just waits, and is free to end the process while a kernel, an encoder or the compiler is busy.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread a core
    gc.set_threshold(YOUNG_OBJECTS)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupted)
    worker = threading.Thread(target=lambda: _leave(work()), daemon=True)
    worker.start()
    while worker.is_alive():
        worker.join(POLL)
    _leave(1)  # the worker has printed a traceback


def _leave(status: int) -> NoReturn:
    """Exits without tearing the interpreter down, which takes as long as a simple render."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        print(f"firesim: cannot write standard output: {error.strerror}", file=sys.stderr)
        status = status or 1
    os._exit(status)


def _interrupted(number: int, _frame: object) -> NoReturn:
    # The worker may notice its files vanishing; that is no failure to report.
    sys.stderr = None
    for tidy in on_interrupt:
        with suppress(OSError):
            tidy()
    os._exit(128 + number)
