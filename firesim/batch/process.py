"""A local worker process: pickled tasks on standard input, their outcomes on standard output.

Run as `python -m firesim.batch.process THREADS [quiet]`. It ends the moment that its input does,
so it never outlives its batch.
"""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from firesim import system
from firesim.batch.tasks import Task


def main(threads: str, *flags: str) -> NoReturn:
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints is taken for an outcome
    waiting: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_listen, args=(system.standard_input(), waiting), daemon=True).start()

    from firesim.backend import loader
    from firesim.batch.worker import execute

    loader.quiet = "quiet" in flags
    while True:
        outcome = execute(waiting.get(), int(threads))
        try:
            pickle.dump(outcome, outcomes)
            outcomes.flush()
        except OSError:
            os._exit(0)


def _listen(stream: BinaryIO, waiting: SimpleQueue[Task]) -> NoReturn:
    try:
        while True:
            waiting.put(pickle.load(stream))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
