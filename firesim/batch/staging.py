"""A hidden folder in which a job's files wait until all are whole, and then take their names."""

import errno
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from firesim import system
from firesim.output import files, scratch


class Staging:
    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self.folder = parent / scratch.job_name()
        self._lock = os.fdopen(system.hold(self.folder.with_suffix(".lock")), "rb", buffering=0)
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
            system.replace(staged, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            _carry_over(staged, target)
    return None


def _copy(staged: Path, pipe: Path) -> None:
    with staged.open("rb") as source, files.opened(pipe) as sink:
        shutil.copyfileobj(source, sink)


def _carry_over(staged: Path, target: Path) -> None:
    """Moves a file to another disk, where it must be staged again to appear at one stroke."""
    scratch.clear_abandoned(target.parent)
    there = Staging(target.parent)
    try:
        system.replace(Path(shutil.copy(staged, there.folder)), target)
    finally:
        there.close()
