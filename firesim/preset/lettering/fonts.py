"""A font's file or an installed font's name in, the font out."""

import re
from collections.abc import Iterator
from pathlib import Path

import uharfbuzz as hb

from firesim import system
from firesim.errors import InputError
from firesim.preset.files import shown_path
from firesim.preset.library import DEFAULT, bundled
from firesim.preset.wording import amount

SUFFIXES = ".ttf", ".otf", ".ttc"
MAX_BYTES = 100_000_000
BOLD = 700  # the weight at which a variable font is taken


def default_font() -> Path:
    return bundled()[DEFAULT].parent / "art" / "RobotoSlab-Bold.otf"


def opened(file: Path) -> hb.Font:
    """Of a collection, the first."""
    name = shown_path(file)
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {amount(MAX_BYTES)} bytes for a font.")
    if data.startswith((b"wOFF", b"wOF2")):
        raise InputError(f"{name} is a web font. Name the .ttf or .otf that it was made from.")
    face = hb.Face(data)
    if not (face.glyph_count and face.unicodes):
        raise InputError(f"{name} is damaged, or not a font. Name a .ttf, .otf or .ttc file.")
    font = hb.Font(face)
    font.set_variations({"wght": BOLD})
    return font


def installed() -> dict[str, Path]:
    """By their full names, such as "Arial Bold"."""
    return dict(sorted(_named()))


def find_installed(name: str, fonts: dict[str, Path]) -> Path | None:
    """By its full name or its file's, whatever their case and spacing."""
    wanted = _plain(name)
    return next(
        (file for full, file in fonts.items() if wanted in (_plain(full), _plain(file.name))), None
    )


def _named() -> Iterator[tuple[str, Path]]:
    for folder in system.font_folders():
        for file in folder.rglob("*"):
            if file.suffix.lower() in SUFFIXES and file.is_file():
                try:
                    face = hb.Face(hb.Blob.from_file_path(file))
                except hb.HarfBuzzError:
                    continue
                yield face.get_name(hb.OTNameIdPredefined.FULL_NAME) or file.stem, file


def _plain(name: str) -> str:
    return re.sub(r"\.(ttf|otf|ttc)$|regular|[-_\s]", "", name.lower())
