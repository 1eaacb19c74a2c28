"""Handles users' file names: shows them in messages, explains missing ones, and numbers frames.

A name holds a frame's number as `{frame:04}`, `%04d` or `####`.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from firesim.errors import InputError, printable, suggestion

FRAME = re.compile(r"\{frame(?::(0[0-9]{1,2}|[1-9])?d?)?\}")
# One # alone, or "100%done", is only a name.
PADDING = re.compile(r"%0?([1-9][0-9]?)d|%d(?![a-zA-Z])|(#{2,99})")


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


def with_frame_field(name: str) -> str:
    """`%04d` and `####` become `{frame:04}`."""
    return PADDING.sub(lambda found: f"{{frame:0{found[1] or len(found[2] or '#')}}}", name)


def numbered(name: str, frame: int) -> str:
    """Any other brace in the name stays as it is."""
    return FRAME.sub(lambda field: str(frame).zfill(int(field[1] or 0)), name)


def series_at(path: Path) -> dict[int, Path] | None:
    """The files that a numbered name stands for, in order. None if it is the name of one file."""
    name = with_frame_field(path.name)
    if not (field := FRAME.search(name)) or os.access(path, os.F_OK):
        return None
    start, found = re.compile(re.escape(name[: field.start()]) + "([0-9]+)"), {}
    with suppress(OSError):
        for file in path.parent.iterdir():
            if (digits := start.match(file.name)) and numbered(name, int(digits[1])) == file.name:
                found[int(digits[1])] = file
    return dict(sorted(found.items()))
