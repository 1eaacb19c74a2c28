"""Shows users' paths in messages, and explains a file that is missing."""

import os
from pathlib import Path

from firesim.errors import InputError
from firesim.wording import printable, suggestion


def check_presence(file: Path, wanted: str = "an image, such as a PNG") -> None:
    if not os.access(file, os.F_OK):
        otherwise = "A path counts from its preset, or in an option from the working folder."
        hint = suggestion(file.name, neighbours(file), otherwise)
        raise InputError(f"{shown_path(file)} does not exist. {hint}")
    if not file.is_file():
        raise InputError(f"{shown_path(file)} is not a file. Name {wanted}.")


def shown_path(path: Path) -> str:
    """A path as the user would type it from here."""
    here = Path.cwd()
    return printable(str(path.relative_to(here) if path.is_relative_to(here) else path))


def neighbours(path: Path) -> list[str]:
    """The names in a file's folder, among which to look for the one that was meant."""
    try:
        return sorted(entry.name for entry in path.parent.iterdir())
    except OSError:
        return []


def stamp(file: object) -> object:
    """A value that changes whenever the file does. It is None for what is no file on disk."""
    try:
        status = file.stat() if isinstance(file, Path) else None
    except OSError:
        return None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
