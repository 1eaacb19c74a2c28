"""Names output files, and refuses a name that clashes with another or with an input."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from firesim import system
from firesim.errors import InputError
from firesim.job.request import STANDARD_OUTPUT
from firesim.output.files import check_writable
from firesim.paths import FRAME, numbered


def is_numbered(name: str) -> bool:
    if re.search(r"\{frame\b", FRAME.sub("", name)):
        raise InputError(f"{name}: write the frame's number as {{frame}} or {{frame:04}}.")
    return bool(FRAME.search(name))


def companion(name: str, label: str, extension: str = "", kept: str = "") -> str:
    """`fire.png` and `smoke` give `fire.smoke.png`. A label cannot leave the folder.

    It keeps only letters, digits, hyphens and the characters in `kept`.
    """
    stem, _, own = name.rpartition(".")
    label = re.sub(rf"[^\w{re.escape(kept)}-]", "_", label)
    return f"{stem}.{label}.{extension or own}"


def check_names(
    singles: Iterable[str],
    series: Iterable[tuple[str, range]],
    inputs: Iterable[Path],
    *,
    try_writing: bool,
) -> None:
    """Refuse a file that cannot be written, would be written twice or would replace an input."""
    twice = "two outputs would be written to {}. Give each a name of its own."
    source = "{} is an input of this run, and would be overwritten. Choose another name."
    taken = {system.canonical(file): source for file in inputs}

    def claim(name: str) -> None:
        if name == STANDARD_OUTPUT:
            place, shown = name, "standard output"
        else:
            if name.endswith(("/", os.sep)):
                raise InputError(f"cannot write {name}: it is a folder; name a file inside it")
            if try_writing:
                check_writable(Path(name))
            place, shown = system.canonical(name), name
        if place in taken:
            raise InputError(taken[place].format(shown))
        taken[place] = twice

    for name in singles:
        claim(name)
    # A series may be long, so only its ends are tried and remembered.
    series = list(series)
    for name, frames in series:
        for frame in sorted({frames[0], frames[-1]}):
            claim(numbered(name, frame))
    for name, frames in series:
        resolved = system.canonical(name)
        for frame in frames[1:-1]:
            own = numbered(name, frame)
            may_be_link = os.access(own, os.F_OK)
            place = system.canonical(own) if may_be_link else numbered(resolved, frame)
            if complaint := taken.get(place):
                raise InputError(complaint.format(own))


def motion_sidecar(name: str, frames: range) -> str:
    """Where the scale of the vectors in `NAME.motion.png` is recorded: by a series' first file."""
    return numbered(name, frames[0]).rpartition(".")[0] + ".json"
