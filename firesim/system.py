"""All that differs between Linux, macOS and Windows. Nothing else asks which system it is on."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOCKED_BYTE = 2**31 - 2  # Windows bars reading what is locked, so this is past any real content
LOCK_POLL = 0.05  # seconds


def cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, -(-quota // period))
    return count


def cache_home() -> Path:
    """Where this user's programs keep caches. Raises RuntimeError if the user has no home."""
    if chosen := os.environ.get("XDG_CACHE_HOME"):
        return Path(chosen)
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")


def private_folder(name: str) -> Path:
    """A temporary folder that no other user could have written. Raises OSError if there is none."""
    import tempfile

    if sys.platform == "win32":  # each user has a temporary folder of their own
        return Path(tempfile.gettempdir()) / name
    folder = Path(tempfile.gettempdir()) / f"{name}-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"others can write {folder}")
    return folder


def try_lock(descriptor: int) -> bool:
    """Locks an open file until it is closed or the process ends. False if another holds it.

    A file system that has no locks counts as granting each.
    """
    try:
        if sys.platform == "win32":
            import msvcrt

            place = os.lseek(descriptor, 0, os.SEEK_CUR)
            os.lseek(descriptor, LOCKED_BYTE, os.SEEK_SET)
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            finally:
                os.lseek(descriptor, place, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError | PermissionError)
    return True


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for a lock on a file that is made for the purpose, and removed afterwards.

    Two processes can overlap just as it is removed, so this saves work but guards no data.
    """
    try:
        with path.open("ab") as file:
            while not try_lock(file.fileno()):
                time.sleep(LOCK_POLL)
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def crashed(status: int) -> bool:
    """Whether a process with this exit status died of its own code, and was not just stopped."""
    import signal

    if sys.platform == "win32":  # abort(), or an NTSTATUS error other than Ctrl-C
        return status == 3 or (status >= 0xC0000000 and status != 0xC000013A)
    return -status in (signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGSEGV, signal.SIGTRAP)
