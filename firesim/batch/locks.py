"""Locks on files, which the system lifts when their holder dies, however it dies."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl


def open_locked(path: Path) -> BinaryIO:
    """Opens or makes a file to read and append to, once no other process has it locked."""
    while True:
        file = path.open("a+b", buffering=0)
        if sys.platform != "win32":
            with suppress(OSError):  # some network disks have no locks
                fcntl.flock(file, fcntl.LOCK_EX)
        # Whoever had the lock may have removed or replaced the file.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                return file
        file.close()


def remove_if_unlocked(path: Path) -> None:
    """Raises OSError if the file is locked, or if that cannot be known."""
    if sys.platform == "win32":
        path.unlink()  # which fails while anyone has it open
    else:
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
