"""Holds all that differs between Linux, macOS and Windows: folders, locks, names and processes."""

import errno
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from subprocess import Popen

RETRIES, RETRY_SECONDS = 20, 0.05  # on Windows a virus scanner holds each new file for a moment
CAN_REUSE_ADDRESS = sys.platform != "win32"  # there it would share a port that is in use
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
LARGEST_LEARNT = 31 << 20  # bytes: glibc learns nothing from a block over 32 MB
MALLOC_OPTIONS = {M_TRIM_THRESHOLD: 256 << 20, M_MMAP_THRESHOLD: 32 << 20, M_ARENA_MAX: 1}


def cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, -(-quota // period))
    return count


def keep_freed_memory() -> None:
    """glibc would hand each frame's arrays back, and fault them in again for the next.

    The very largest still go back, since holes of their size would raise the peak by a third.
    """
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # another C library
            for option, value in MALLOC_OPTIONS.items():
                ctypes.CDLL(None).mallopt(option, value)


def expect_large_blocks() -> None:
    """Has glibc keep a few freed frames for reuse, as it does once it has seen a large block freed.

    Unlike `keep_freed_memory` this changes no setting, so a library may do it.
    """
    bytes(LARGEST_LEARNT)


def has_desktop() -> bool:
    hints = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, hints))


def command_line(words: list[str]) -> str:
    """Quotes words for this system's usual shell."""
    import shlex
    import subprocess

    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def cache_home() -> Path:
    """Raises RuntimeError if the user has no home, as does `state_home`."""
    return _home("XDG_CACHE_HOME", "Library/Caches" if sys.platform == "darwin" else ".cache")


def state_home() -> Path:
    return _home("XDG_STATE_HOME", ".local/state")


def font_folders() -> list[Path]:
    """Where fonts are installed, for all users and for this one."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (this works for a user with no home)
    if sys.platform == "win32":
        windows = Path(os.environ.get("WINDIR", "C:/Windows"))
        return [windows / "Fonts", home / "AppData/Local/Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    shared = Path("/usr/share"), Path("/usr/local/share"), home / ".local/share"
    return [*(folder / "fonts" for folder in shared), home / ".fonts"]


def _home(variable: str, usual: str) -> Path:
    local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    return Path(os.environ.get(variable) or local or Path.home() / usual)


def canonical(name: str | Path) -> str:
    """Text that is equal for two names of one file, whether or not it exists yet."""
    path = os.path.realpath(name)
    if not _ignores_case(path):
        return path
    import unicodedata

    return unicodedata.normalize("NFC", path).lower()


def _ignores_case(path: str) -> bool:
    """Tells whether the disk ignores case, by trying the nearest name that exists."""
    folder, name = os.path.split(path)
    if name != name.swapcase() and os.path.exists(path):  # noqa: PTH110
        try:
            return os.path.samestat(os.lstat(path), os.lstat(Path(folder, name.swapcase())))
        except OSError:
            return False
    return _folder_ignores_case(folder) if name else sys.platform == "win32"


_folder_ignores_case = lru_cache(_ignores_case)


if sys.platform == "win32":
    import _winapi
    import msvcrt

    STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGBREAK
    READ_WRITE, SHARE_ALL, OPEN_ALWAYS, DELETE_ON_CLOSE = 0xC0000000, 7, 4, 0x04000000
    SHARING_VIOLATION, ESCAPE_CODES = 32, 4
    _removers: list[object] = []  # whose pipes stay open until the exit

    def _create(path: Path, sharing: int, flags: int = 0) -> int:
        handle = _winapi.CreateFile(str(path), READ_WRITE, sharing, 0, OPEN_ALWAYS, flags, 0)
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)

    def hold(path: Path) -> int:
        return _create(path, SHARE_ALL)

    def remove_unless_held(path: Path) -> None:
        os.close(_create(path, 0, DELETE_ON_CLOSE))

    def remove_by_exit(path: Path) -> None:
        try:
            path.unlink()
        except PermissionError:  # a library has it open, so another process waits for this one
            from subprocess import PIPE

            script = "import os,sys,time; sys.stdin.read(); time.sleep(0.2); os.remove(sys.argv[1])"
            _removers.append(_shielded([sys.executable, "-c", script, str(path)], stdin=PIPE))

    @contextmanager
    def locked(path: Path) -> Iterator[None]:
        denials = 0
        while True:
            try:
                descriptor = _create(path, 0, DELETE_ON_CLOSE)
                break
            except PermissionError as error:  # a file that is being deleted denies access too
                denials = 0 if error.winerror == SHARING_VIOLATION else denials + 1
                if denials > RETRIES:
                    raise
                time.sleep(RETRY_SECONDS)
        try:
            yield
        finally:
            os.close(descriptor)

    def replace(source: Path, target: Path) -> None:
        for _ in range(RETRIES):
            with suppress(PermissionError):
                source.replace(target)
                return
            time.sleep(RETRY_SECONDS)
        raise PermissionError(errno.EACCES, "another program has it open. Close it there first")

    def private_folder(name: str) -> Path:
        import tempfile

        return Path(tempfile.gettempdir()) / name  # which is the user's own

    def host_name() -> str:
        return os.environ.get("COMPUTERNAME", "")

    def standard_input() -> BinaryIO:
        # While a thread waits on descriptor 0, loading a library such as numpy's hangs.
        stream = os.fdopen(os.dup(0), "rb")
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        return stream

    def prepare_console() -> None:
        import ctypes

        for stream in filter(None, (sys.stdout, sys.stderr)):
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
                continue
            handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno())), ctypes.c_ulong()
            if ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)):
                ctypes.windll.kernel32.SetConsoleMode(handle, mode.value | ESCAPE_CODES)

    def _shielded(command: list[str], **options: Any) -> "Popen[bytes]":
        from subprocess import CREATE_NEW_PROCESS_GROUP, Popen

        return Popen(command, creationflags=CREATE_NEW_PROCESS_GROUP, **options)

    def at_fork(**handlers: Any) -> None:
        pass

else:
    import fcntl

    STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    at_fork = os.register_at_fork

    def hold(path: Path) -> int:
        """Opens or makes a file, which counts as in use until the descriptor or the process ends.

        It can still be renamed and deleted.
        """
        while True:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            with suppress(OSError):  # some network disks have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            with suppress(FileNotFoundError):  # whoever had the lock may have removed the file
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    return descriptor
            os.close(descriptor)

    def remove_unless_held(path: Path) -> None:
        """Raises OSError if the file is held, or if that cannot be known."""
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()

    def remove_by_exit(path: Path) -> None:
        """Removes a file that another thread may have open, as this process is about to end."""
        path.unlink()

    @contextmanager
    def locked(path: Path) -> Iterator[None]:
        """Lets in one process or thread at a time, by a file that exists only meanwhile."""
        descriptor = hold(path)
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # a fork may have copied the descriptor
            os.close(descriptor)

    def replace(source: Path, target: Path) -> None:
        source.replace(target)

    def private_folder(name: str) -> Path:
        """A temporary folder that no other user could have written, or else an OSError."""
        import tempfile

        folder = Path(tempfile.gettempdir()) / f"{name}-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionError(errno.EACCES, "others can write it")
        return folder

    def host_name() -> str:
        return os.uname().nodename

    def standard_input() -> BinaryIO:
        """Returns standard input in a form that a thread may wait on. Call it once."""
        return sys.stdin.buffer

    def prepare_console() -> None:
        """Makes a terminal obey escape codes, and redirected text UTF-8."""

    def _shielded(command: list[str], **options: Any) -> "Popen[bytes]":
        from subprocess import Popen

        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # the child inherits it
        try:
            return Popen(command, **options)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def start_module(
    module: str, *arguments: str, environment: dict[str, str], **options: Any
) -> "Popen[bytes]":
    """Runs a module of this copy of firesim, on two pipes. Ctrl-C is left to the caller."""
    from subprocess import PIPE

    path = os.pathsep.join([*(entry or "." for entry in sys.path), str(Path(__file__).parents[1])])
    return _shielded(
        [sys.executable, "-P", "-m", module, *arguments],
        env=environment | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
        stdin=PIPE,
        stdout=PIPE,
        **options,
    )
