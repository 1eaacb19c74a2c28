"""Names the hidden files of unfinished output, and clears those that a killed process left.

A part file is held by its process, and a job's folder by a lock file beside it. So what is
abandoned can be told from what another process is still writing in the same place.
"""

import os
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from firesim import system

PART = re.compile(r"\.firesim-([0-9a-f]{8})[0-9a-f]{8}\.part")
JOB = re.compile(r"\.firesim-job-[0-9a-f]{16}(\.lock)?")
HOST = f"{zlib.crc32(os.fsencode(system.host_name())):08x}"
FOREIGN_SECONDS = 86_400  # a shared disk may not show another machine's locks, so its parts wait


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
