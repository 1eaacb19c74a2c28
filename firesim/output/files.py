"""Puts output where it belongs, whole or not at all.

A file is written beside its target and renamed. Standard output (a path of None), a device and
a FIFO cannot be replaced, so they are written to directly.
"""

import errno
import os
import re
import stat
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from firesim import system
from firesim.errors import InputError, RenderError

PART = re.compile(r"\.firesim-([0-9a-f]{8})[0-9a-f]{8}\.part")
JOB = re.compile(r"\.firesim-job-[0-9a-f]{16}(\.lock)?")
HOST = f"{zlib.crc32(os.fsencode(system.host_name())):08x}"
FOREIGN_SECONDS = 86_400  # a shared disk may not show another machine's locks, so its parts wait

_unfinished: set[Path] = set()
_lock = threading.RLock()  # re-entrant, since a signal handler may interrupt its holder
_stopped = threading.Event()
_group: ContextVar[ExitStack | None] = ContextVar("group", default=None)  # see `together`


# Names the hidden files of unfinished output, and clears those that a killed process left. A part
# file is held by its process, and a job's folder by a lock file beside it. So what is abandoned can
# be told from what another process is still writing in the same place.


def part_name() -> str:
    return f".firesim-{HOST}{os.urandom(4).hex()}.part"


@contextmanager
def job_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder, in which the files of a batch's job wait until all are whole."""
    import shutil

    parent.mkdir(parents=True, exist_ok=True)
    folder = parent / f".firesim-job-{os.urandom(8).hex()}"
    lock = system.hold(folder.with_suffix(".lock"))
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(lock)
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()


def clear_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (it may hold a million frames)
            if name.startswith(".firesim-"):
                with suppress(OSError):
                    _clear(folder / name)


clear_once = lru_cache(clear_abandoned)


def _clear(path: Path) -> None:
    if part := PART.fullmatch(path.name):
        if part[1] == HOST or time.time() - path.stat().st_mtime > FOREIGN_SECONDS:
            system.remove_unless_held(path)
    elif JOB.fullmatch(path.name):
        import shutil

        with suppress(FileNotFoundError):
            system.remove_unless_held(path.with_suffix(".lock"))
        shutil.rmtree(path.with_suffix(""))


def check_writable(path: Path) -> None:
    """Raise InputError if `path` could not be written. Makes no folder and leaves no file."""
    try:
        with suppress(FileNotFoundError):
            if stat.S_ISDIR(path.stat().st_mode):
                raise OSError(errno.EISDIR, "it is a folder; name a file inside it")
            if not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, "it is read-only")
        if not _is_stream(path):
            target = path.resolve()
            folder = next((parent for parent in target.parents if parent.exists()), None)
            if folder is None:
                raise OSError(errno.ENOENT, f"there is no drive {target.drive}")
            for name in target.relative_to(folder).parts:
                with suppress(FileNotFoundError):  # raises if the disk holds no name that long
                    (folder / name).lstat()
            # Only trying tells: permission bits know nothing of mounts, quotas and access lists.
            with _temporary(folder):
                pass
    except NotADirectoryError:
        raise InputError(f"cannot write {path}: a folder in its path is a file") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {_reason(error)}") from None


@contextmanager
def opened(path: Path | None, *, seekable: bool = False) -> Iterator[BinaryIO]:
    """Yield an empty file, whose contents become `path` if the block ends well.

    A stream that need not seek is written as it goes.
    """
    with reported(path):
        if path is not None and not _is_stream(path):
            with ExitStack() as alone, (_group.get() or alone).enter_context(_staged(path)) as file:
                yield file
        elif seekable:
            import shutil

            with _temporary(scratch_folder(path)) as (_, spool):
                yield spool
                spool.seek(0)
                with _stream(path) as sink:
                    shutil.copyfileobj(spool, sink)
        else:
            with _stream(path) as sink:
                yield sink


@contextmanager
def together() -> Iterator[None]:
    """Files that this thread writes in the block take their names at its end, or none does."""
    with ExitStack() as group:
        group.callback(_group.reset, _group.set(group))
        yield


def move(finished: Path, path: Path) -> None:
    """Makes a finished file's contents those of `path`, by renaming it where that can be done."""
    import shutil

    with reported(path):
        if not _is_stream(path):
            with suppress(OSError):  # such as for another disk; any lasting fault is met again
                return _replace(finished, _made_ready(path))
        with finished.open("rb") as source, opened(path) as sink:
            return shutil.copyfileobj(source, sink)


@contextmanager
def reported(path: Path | None) -> Iterator[None]:
    """Turn a failure of the operating system into one line that names the output."""
    try:
        yield
    except OSError as error:
        raise RenderError(f"cannot write {path or 'standard output'}: {_reason(error)}") from None


def scratch_folder(path: Path | None) -> Path:
    """Where to spool for `path`: on its own disk, since the system's folder may be in memory."""
    if path is None or _is_stream(path):
        import tempfile

        return Path(tempfile.gettempdir())
    return path.resolve().parent


def discard_staged() -> None:
    """Remove every unfinished file of this process and refuse new ones, ahead of an exit."""
    with _lock:
        _stopped.set()
        for temporary in list(_unfinished):
            with suppress(OSError):
                system.remove_by_exit(temporary)


@contextmanager
def _staged(path: Path) -> Iterator[BinaryIO]:
    target = _made_ready(path)
    clear_once(target.parent)
    with _temporary(target.parent) as (temporary, file):
        yield file
        with reported(path):
            _replace(temporary, target)


def _made_ready(path: Path) -> Path:
    target = path.resolve()  # a link stays a link, and what it points to is replaced
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _replace(finished: Path, target: Path) -> None:
    with suppress(OSError):  # there may be no earlier file, or no modes on this disk
        finished.chmod(stat.S_IMODE(target.stat().st_mode))
    system.replace(finished, target)


@contextmanager
def _temporary(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """It stays held when the file is closed, so that nobody clears it away before its renaming."""
    temporary = folder / part_name()
    with _lock:
        if _stopped.is_set():
            raise OSError(errno.EINTR, "interrupted")
        held = system.hold(temporary)
        _unfinished.add(temporary)
    try:
        with open(temporary, "r+b", opener=lambda *_: os.dup(held)) as file:
            yield temporary, file
    finally:
        with suppress(OSError):
            temporary.unlink()
        os.close(held)
        _unfinished.discard(temporary)


def _is_stream(path: Path) -> bool:
    # These name an open descriptor, which the shell may have pointed at an ordinary file.
    if path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


@contextmanager
def _stream(path: Path | None) -> Iterator[BinaryIO]:
    if path is not None:
        with path.open("ab") as file:  # never truncate what the shell opened with >>
            yield file
        return
    if sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed")
    try:
        yield sys.stdout.buffer
    finally:
        _flush_standard_output()


def _flush_standard_output() -> None:
    try:
        sys.stdout.buffer.flush()
    except OSError:
        # Python would try the same bytes again at exit, and complain a second time.
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        raise


def _reason(error: Exception) -> str:
    if isinstance(error, BrokenPipeError):
        return "the reader closed the pipe"
    text = getattr(error, "strerror", None) or str(error)
    return " ".join((text[:1].lower() + text[1:]).split())
