"""Handles names that hold a frame's number: `{frame:04}`, `%04d` or `####`."""

import os
import re
from contextlib import suppress
from pathlib import Path

FRAME = re.compile(r"\{frame(?::(0[0-9]{1,2}|[1-9])?d?)?\}")
# One # alone, or "100%done", is only a name.
PADDING = re.compile(r"%0?([1-9][0-9]?)d|%d(?![a-zA-Z])|(#{2,99})")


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
