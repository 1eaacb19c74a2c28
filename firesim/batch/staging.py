"""A hidden folder in which a job's files wait until all are whole, and then take their names.

A locked file beside it says that its batch is alive. So a later batch can clear away what a killed
one left, without harming another that writes to the same place.
"""

import errno
import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from firesim.batch import locks
from firesim.output import files

LEFTOVER = re.compile(r"\.firesim-job-[0-9a-f]{16}(\.lock)?")


class Staging:
    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self.folder = parent / f".firesim-job-{os.urandom(8).hex()}"
        self._lock = locks.open_locked(self.folder.with_suffix(".lock"))
        try:
            self.folder.mkdir()
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.close()
        with suppress(OSError):
            self.folder.with_suffix(".lock").unlink()


def deliver(staged: Path, name: str) -> None:
    """Gives a finished file its name. As in a single render, links and modes are kept."""
    with files.reported(Path(name)):
        target = Path(name).resolve()
        try:
            mode = target.stat().st_mode
        except FileNotFoundError:
            target.parent.mkdir(parents=True, exist_ok=True)
        else:
            if not stat.S_ISREG(mode):
                return _copy(staged, Path(name))
            with suppress(OSError):
                staged.chmod(stat.S_IMODE(mode))
        try:
            staged.replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            _carry_over(staged, target)
    return None


def clear_abandoned(parent: Path) -> None:
    with suppress(OSError), os.scandir(parent) as entries:
        for name in {entry.name for entry in entries if LEFTOVER.fullmatch(entry.name)}:
            folder = parent / name.removesuffix(".lock")
            with suppress(OSError):
                with suppress(FileNotFoundError):
                    locks.remove_if_unlocked(folder.with_suffix(".lock"))
                shutil.rmtree(folder)


def _copy(staged: Path, pipe: Path) -> None:
    with staged.open("rb") as source, files.opened(pipe) as sink:
        shutil.copyfileobj(source, sink)


def _carry_over(staged: Path, target: Path) -> None:
    """Moves a file to another disk, where it must be staged again to appear at one stroke."""
    clear_abandoned(target.parent)
    there = Staging(target.parent)
    try:
        Path(shutil.copy(staged, there.folder)).replace(target)
    finally:
        there.close()
