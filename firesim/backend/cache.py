"""Keeps the compiled kernels on disk: one checksummed file, named by `sources.key`."""

import marshal
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from firesim.backend import sources, threads

Objects = dict[str, bytes]  # machine code by kernel name
KEPT = 8  # files of other versions and CPUs that are left in a folder


def folders() -> Iterator[Path]:
    """Places for the cache, best first."""
    if chosen := os.environ.get("FIRESIM_CACHE_DIR"):
        yield Path(chosen)
    else:
        with suppress(RuntimeError):  # there may be no home
            yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "firesim"
    import tempfile

    # The cache is code, so a folder that anyone else could have written is never used.
    spare = Path(tempfile.gettempdir()) / f"firesim-{os.getuid()}"
    with suppress(OSError):
        spare.mkdir(mode=0o700, exist_ok=True)
        status = spare.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            yield spare


def fetch(say: Callable[[str], None]) -> tuple[Path, Objects] | None:
    """The kernels and their file, compiled now if need be. None if no folder can be written."""
    name = f"kernels-{sources.key()}.bin"
    for folder in folders():
        with suppress(OSError):
            return folder / name, _read(folder / name) or _make(folder / name, say)
    return None


def _read(file: Path) -> Objects | None:
    with suppress(OSError):
        content = file.read_bytes()
        if len(content) > 4 and content[:4] == zlib.crc32(content[4:]).to_bytes(4):
            objects: Objects = marshal.loads(content[4:])
            return objects
    return None


def _make(file: Path, say: Callable[[str], None]) -> Objects:
    import fcntl
    import shutil

    file.parent.mkdir(parents=True, exist_ok=True)
    with (file.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if objects := _read(file):  # another process compiled while this one waited
            return objects
        for abandoned in file.parent.glob("compiling-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        scratch = file.parent / f"compiling-{os.getpid()}"
        scratch.mkdir()
        try:
            say("compiling for this CPU; only the first run waits for this.")
            objects = _compile(scratch)
            content = marshal.dumps(objects)
            (scratch / "all").write_bytes(zlib.crc32(content).to_bytes(4) + content)
            (scratch / "all").replace(file)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        by_age = sorted(file.parent.glob("kernels-*.bin"), key=lambda other: -other.stat().st_mtime)
        for outdated in by_age[KEPT:]:
            outdated.unlink()
        return objects


def _compile(scratch: Path) -> Objects:
    import subprocess

    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")
    }
    environment["NUMBA_OPT"] = "0"  # `build` optimises each kernel once, whole
    environment["PYTHONPATH"] = os.pathsep.join([str(sources.ROOT.parent), *filter(None, sys.path)])
    command = [sys.executable, "-P", "-m", "firesim.backend.build", str(scratch)]
    builders = [
        subprocess.Popen(
            [*command, str(number)], env=environment, stdin=subprocess.PIPE, stderr=subprocess.PIPE
        )
        for number in range(min(threads.available(), 4))
    ]
    for builder in builders:
        with builder:
            complaint = builder.stderr.read().decode(errors="replace")  # type: ignore[union-attr]
        if builder.returncode:
            raise BuildError(complaint)
    return {file.name: file.read_bytes() for file in scratch.iterdir()}


class BuildError(Exception):
    """The kernels could not be made into objects."""
