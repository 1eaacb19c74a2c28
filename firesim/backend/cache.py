"""Keeps compiled code on disk: one checksummed file for each name, shared by all installations."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from firesim import system

KEPT = 2000  # the newest files; one version needs some seventy, of 10 kB each


class Uncached(Exception):
    """A kernel cannot come from the cache, for the reason given."""


def folders() -> Iterator[Path]:
    """Places for the cache, best first. It is code, so never one that others could have written."""
    if chosen := os.environ.get("FIRESIM_CACHE_DIR"):
        yield Path(chosen, "kernels")
    else:
        with suppress(RuntimeError):
            yield system.cache_home() / "firesim" / "kernels"
    with suppress(OSError):
        yield system.private_folder("firesim") / "kernels"


def fetch(name: str, make: Callable[[], bytes]) -> tuple[Path, bytes] | None:
    """A file and its content, which is made now if need be. None if no folder can be written.

    Processes that want the same name wait for one of them to make it, and no others wait.
    """
    for folder in folders():
        file = folder / name
        with suppress(OSError):
            if content := _read(file):
                return file, content
            folder.mkdir(parents=True, exist_ok=True)
            with system.locked(folder / f"{name}.lock"):
                return file, _read(file) or _write(file, make())
    return None


def is_begun(name: str) -> bool:
    files = (folder / f"{name}{ending}" for folder in folders() for ending in ("", ".lock"))
    return any(map(os.path.exists, files))


def _read(file: Path) -> bytes | None:
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:4] == _checksum(stored[4:]):
            return stored[4:]
    return None


def _write(file: Path, content: bytes) -> bytes:
    """A reader sees the whole file or a wrong checksum, and then waits for the lock."""
    file.write_bytes(_checksum(content) + content)
    with suppress(OSError):
        files = list(file.parent.iterdir())
        if len(files) > KEPT:
            for outdated in sorted(files, key=lambda other: -other.stat().st_mtime)[KEPT:]:
                outdated.unlink()
    return content


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
