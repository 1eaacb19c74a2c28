"""A name or a path in; a preset's text out, however it was saved."""

import codecs
import io
import os
import sys
from pathlib import Path
from typing import BinaryIO

from firesim.errors import InputError
from firesim.preset.kinds.colors import find_file
from firesim.preset.library import bundled
from firesim.preset.limits import MAX_PRESET_BYTES
from firesim.preset.wording import amount, printable, quoted, suggestion

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def find_preset(name: str, folder: Path) -> Path:
    """A bundled name, or else a file. `./torch` is a file even though `torch` is bundled."""
    library = bundled()
    if name.lower() in library:
        return library[name.lower()]
    if "\0" in name:
        raise InputError(f"{quoted(name)} cannot be the name of a file.")
    path = find_file(name, folder)
    if not os.access(path, os.F_OK):
        near = [str(Path(name).parent / f) for f in neighbours(path) if f.lower().endswith(".toml")]
        cure = suggestion(name, [*library, *near], "`firesim presets` lists the bundled ones.")
        raise InputError(f"there is no file or bundled preset {quoted(name)}. {cure}")
    if path.is_dir():
        raise InputError(f"{quoted(name)} is a folder. Name a preset file in it.")
    return path


def neighbours(path: Path) -> list[str]:
    """The names in a file's folder, among which to look for the one that was meant."""
    try:
        return sorted(entry.name for entry in path.parent.iterdir())
    except OSError:
        return []


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return _read(stream, shown_path(path))
    except OSError as error:
        raise InputError(f"{shown_path(path)} cannot be read: {error.strerror}.") from None


def read_standard_input() -> str:
    if sys.stdin is None:
        raise InputError("standard input is closed, so there is no preset to read.")
    return _read(sys.stdin.buffer, "stdin")


def shown_path(path: Path) -> str:
    """A path as the user would type it from here."""
    here = Path.cwd()
    return printable(str(path.relative_to(here) if path.is_relative_to(here) else path))


def shown_image(image: Path | bytes) -> str:
    return shown_path(image) if isinstance(image, Path) else "the data URL"


def image_source(image: Path | bytes) -> Path | BinaryIO:
    """What Pillow can open."""
    return image if isinstance(image, Path) else io.BytesIO(image)


def _read(stream: BinaryIO, label: str) -> str:
    data = stream.read(MAX_PRESET_BYTES + 1)
    if len(data) > MAX_PRESET_BYTES:
        raise InputError(
            f"{label} is over the limit of {amount(MAX_PRESET_BYTES)} bytes for a preset."
        )
    if not data.strip():  # as a failed export or pipe leaves it
        raise InputError(f"{label} is empty. `firesim new NAME` writes a preset to start from.")
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise InputError(f"{label} is not text. A preset is a TOML file, best saved as UTF-8.")


def _encodings(data: bytes) -> list[str]:
    for mark, encoding in MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if b"\0" in data[:2]:  # UTF-16 without a mark: TOML starts with an ASCII character
        return ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    return ["utf-8", "cp1252"]
