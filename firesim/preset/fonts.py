"""A font's file or an installed font's name in, the font out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL.ImageFont import FreeTypeFont

from firesim import system
from firesim.preset.library import DEFAULT, bundled

SUFFIXES = ".ttf", ".otf", ".ttc"
BOLD = 700  # the weight at which a variable font is taken


def default_font() -> Path:
    return bundled()[DEFAULT].parent / "art" / "RobotoSlab-Bold.otf"


def opened(file: Path, pixels: float) -> FreeTypeFont:
    """Of a collection, the first. Raises `OSError` if it is no font."""
    font = FreeTypeFont(file, pixels)
    with suppress(OSError):  # it is not variable
        font.set_variation_by_axes(
            [
                min(BOLD, axis["maximum"] or 0)
                if axis["name"] == b"Weight"
                else axis["default"] or 0
                for axis in font.get_variation_axes()
            ]
        )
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
                with suppress(OSError):
                    yield " ".join(filter(None, FreeTypeFont(file).getname())), file


def _plain(name: str) -> str:
    return re.sub(r"\.(ttf|otf|ttc)$|regular|[-_\s]", "", name.lower())
