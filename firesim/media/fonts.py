"""Opens fonts, and finds the installed ones by name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from operator import itemgetter
from pathlib import Path

from PIL.ImageFont import FreeTypeFont

from firesim import system
from firesim.errors import InputError, quoted, suggestion
from firesim.paths import neighbours
from firesim.preset.files import DEFAULT, bundled
from firesim.preset.values import Font

SUFFIXES = ".ttf", ".otf", ".ttc"
BOLD = 700  # the weight at which a variable font is taken, unless an instance is named
EMOJI_SIZES = 109, 160  # pixels; Noto's and Apple's colour emoji open only at sizes of their own


def default_font() -> Path:
    return bundled()[DEFAULT].parent / "art" / "RobotoSlab-Bold.otf"


def opened(font: Font, pixels: float) -> FreeTypeFont:
    """Raises `OSError` if it is no font, or has no outlines to scale."""
    face = FreeTypeFont(font.file, pixels, font.face)
    if font.instance:
        face.set_variation_by_name(font.instance)
        return face
    with suppress(OSError):  # it is not variable
        face.set_variation_by_axes(
            [
                min(BOLD, axis["maximum"] or 0)
                if axis["name"] == b"Weight"
                else axis["default"] or 0
                for axis in face.get_variation_axes()
            ]
        )
    return face


def found(wanted: tuple[Font, ...]) -> tuple[Font, ...]:
    """Puts an installed font in the place of each that is no file."""
    fonts = [] if all(font.is_file for font in wanted) else installed()
    return tuple(font if font.is_file else _matching(font, fonts) for font in wanted)


def installed() -> list[Font]:
    """Lists each face under its full name, such as "Arial Bold", then under less exact ones."""
    files = [file for folder in system.font_folders() for file in sorted(folder.rglob("*"))]
    files = [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]
    named = (named for file in (*files, default_font()) for named in _named(file))
    return [font for _, font in sorted(named, key=itemgetter(0))]


def _matching(wanted: Font, fonts: list[Font]) -> Font:
    """Finds a font by its name or its file's, whatever their case and spacing."""
    for unsaid in ("", "|regular"):
        ignored = re.compile(rf"\.(ttf|otf|ttc)$|[-_\s]{unsaid}")
        for font in fonts:
            if ignored.sub("", font.name.lower()) == ignored.sub("", wanted.name.lower()):
                return font
    near = [name for name in neighbours(wanted.file) if name.lower().endswith(SUFFIXES)]
    names = [*near, *(font.name for font in fonts)]
    hint = suggestion(wanted.file.name, names, "Name a .ttf, .otf or .ttc file.")
    raise InputError(f"{quoted(wanted.name)} is no file and no installed font. {hint}")


def _named(file: Path) -> Iterator[tuple[int, Font]]:
    """Yields every name that a file answers to, with a rank that is lowest for the most exact."""
    for index in count():
        if not (face := _face(file, index)):
            return
        family, style = (part or "" for part in face.getname())
        instances = []
        with suppress(OSError):  # it is not variable
            instances = [name.decode(errors="replace") for name in face.get_variation_names()]
        if not instances:
            yield 0, Font(f"{family} {style}", file, index)
        yield from ((1, Font(f"{family} {name}", file, index, name)) for name in instances)
        yield 2, Font(file.name, file, index)
        if "Italic" not in style and (instances or style in ("Regular", "Book", "Bold")):
            yield (4 if style == "Bold" else 3 if instances else 0), Font(family, file, index)


def _face(file: Path, index: int) -> FreeTypeFont | None:
    if index == 0 or file.suffix.lower() == ".ttc":
        for pixels in EMOJI_SIZES:
            with suppress(OSError):
                return FreeTypeFont(file, pixels, index)
    return None
