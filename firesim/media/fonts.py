"""Finds and opens fonts, sets text in them, and gives how far the letters cover each pixel."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, features
from PIL.ImageFont import FreeTypeFont

from firesim import system
from firesim.errors import InputError, printable, quoted, suggestion
from firesim.paths import neighbours
from firesim.preset.files import DEFAULT, bundled
from firesim.preset.values import Font

SUFFIXES = ".ttf", ".otf", ".ttc"
BOLD = 700  # the weight at which a variable font is taken, unless an instance is named
EMOJI_SIZES = 109, 160  # pixels; Noto's and Apple's colour emoji open only at sizes of their own

EM = 200  # pixels, unless the picture would be larger than the next two allow
LONGEST_SIDE, MOST_PIXELS = 4096, 1_000_000
TRACKING = 0.04  # ems added between capitals, so that their flames stay apart
LEADING = 0.36  # ems from the lowest ink of one line to the highest of the next
MOST_NAMED = 5  # missing characters in a message
NO_CHARACTER = "\U0010ffff"  # for which a font draws its stand-in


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


class Piece(NamedTuple):
    text: str
    font: FreeTypeFont
    direction: str | None  # the line's, if any of it runs from right to left
    x: float  # where its baseline starts, with y down
    y: float = 0

    @property
    def box(self) -> tuple[float, float, float, float]:
        left, top, right, bottom = self.font.getbbox(
            self.text, direction=self.direction, anchor="ls"
        )
        return self.x + left, top, self.x + right, bottom


def lettered(text: str, wanted: Sequence[Font] | None = None) -> Image.Image:
    """Draws centred lines of text in mode L. Later fonts supply what earlier ones lack."""
    name = printable(", ".join(font.name for font in wanted)) if wanted else "the default font"
    wanted = wanted or [Font(name, default_font())]
    lines = [line.strip() for line in unicodedata.normalize("NFC", text).splitlines()]
    _check_shaping("".join(lines))
    try:
        faces = [_scalable(font, EM) for font in wanted]
        owners = _owners("".join(lines), faces, name)
        runs = [_runs(line, owners) for line in lines]
        pieces, width, height = _laid_out(runs, faces)
        scale = min(LONGEST_SIDE / max(width, height), math.sqrt(MOST_PIXELS / (width * height)))
        if scale < 1:
            pieces, width, height = _laid_out(
                runs, [_scalable(font, EM * scale) for font in wanted]
            )
        cover = Image.new("L", (width, height))
        for letters, font, direction, x, y in pieces:
            ImageDraw.Draw(cover).text(
                (x + width / 2, y), letters, 255, font, "ls", direction=direction
            )
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is damaged ({error}). Name another font.") from None
    if not cover.getbbox():
        raise InputError(f"{name} has no outlines for this text. Name another font.")
    return cover


def _scalable(font: Font, pixels: float) -> FreeTypeFont:
    try:
        return opened(font, pixels)
    except OSError as error:
        if "pixel size" in str(error):
            fault = "holds pictures, not outlines that can burn. For emoji, use Noto Emoji."
        else:
            fault = f"is damaged, or not a font ({error}). Name a .ttf, .otf or .ttc file."
        raise InputError(f"{printable(font.name)} {fault}") from None


def _runs(line: str, owners: dict[str, list[int]]) -> list[tuple[str, int]]:
    """Cuts a line where its font changes, and gives each part with that font's number.

    Spaces and marks stay with the letter before them. So does punctuation in a phrase that runs
    from right to left, which would otherwise fall apart.
    """
    runs: list[tuple[str, int]] = []
    for letter in line:
        able = owners.get(letter)  # none for what cannot be seen
        text, number = runs[-1] if runs else ("", able[0] if able else 0)
        is_mark = unicodedata.category(letter).startswith("M")
        clings = is_mark or (_is_leftward(text) and not letter.isalpha())
        if not able or number == able[0] or (clings and number in able):
            runs[-1:] = [(text + letter, number)]
        else:
            runs.append((letter, able[0]))
    return runs or [("", 0)]


def _laid_out(
    lines: list[list[tuple[str, int]]], faces: list[FreeTypeFont]
) -> tuple[list[Piece], int, int]:
    """Centres the pieces on x = 0, and returns them with the size of a picture that holds them."""
    placed, width, floor, gap = [], 0.0, 0.0, LEADING * faces[0].size
    for runs in lines:
        pieces = list(_spaced(runs, faces))
        lefts, tops, rights, bottoms = zip(*(piece.box for piece in pieces), strict=True)
        middle, baseline = (min(lefts) + max(rights)) / 2, floor + gap / 2 - min(tops)
        placed += [piece._replace(x=piece.x - middle, y=baseline) for piece in pieces]
        width, floor = max(width, max(rights) - min(lefts)), baseline + max(bottoms) + gap / 2
    return placed, math.ceil(width + gap), math.ceil(floor)


def _spaced(runs: list[tuple[str, int]], faces: list[FreeTypeFont]) -> Iterator[Piece]:
    """Places a line's runs side by side. Capitals are set one by one, kerned by their pairs."""
    line, x = "".join(text for text, _ in runs), 0.0
    is_tracked = line.isupper() and not any(map(_needs_shaping, line))
    direction = ("rtl" if _is_leftward(line) else "ltr") if any(map(_is_leftward, line)) else None
    for text, number in reversed(runs) if direction == "rtl" else runs:
        font = faces[number]
        if not is_tracked:
            yield Piece(text, font, direction, x)
            x += font.getlength(text, direction=direction)
            continue
        for letter, following in zip(text, f"{text[1:]} ", strict=True):
            yield Piece(letter, font, None, x)
            x += font.getlength(letter + following) - font.getlength(following)
            x += TRACKING * font.size


def _is_leftward(text: str) -> bool:
    """Whether its first letter runs from right to left."""
    kinds = map(unicodedata.bidirectional, text)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"


def _needs_shaping(letter: str) -> bool:
    """Whether a letter is a mark, as every Indic script has, or runs from right to left."""
    return _is_leftward(letter) or unicodedata.category(letter).startswith("M")


def _check_shaping(text: str) -> None:
    if (shaped := list(filter(_needs_shaping, text))) and not features.check("raqm"):
        raise InputError(
            f"{_spelt(shaped[:1])} needs shaping, which Pillow does only with the FriBiDi library. "
            "Install that: `apt install libfribidi0`, `brew install fribidi`, or "
            "`conda install -c conda-forge fribidi`."
        )


def _owners(text: str, faces: list[FreeTypeFont], name: str) -> dict[str, list[int]]:
    """Finds the numbers of the fonts that have each visible character."""

    def look(letter: str, font: FreeTypeFont) -> tuple[object, ...]:
        cover = Image.new("L", (EM, EM))
        ImageDraw.Draw(cover).text((0, 0), letter, 255, font)
        return font.getlength(letter), cover.tobytes()

    stand_ins = [look(NO_CHARACTER, font) for font in faces]
    owners = {
        letter: [
            number for number, font in enumerate(faces) if look(letter, font) != stand_ins[number]
        ]
        for letter in dict.fromkeys(text)
        if unicodedata.category(letter) not in ("Cf", "Zs")
    }
    if missing := [letter for letter, able in owners.items() if not able]:
        hint = 'Name a font that does, or add one after a comma: --font "Roboto Slab, NAME".'
        raise InputError(f"{name} has no {_spelt(missing)}. {hint}")
    return owners


def _spelt(letters: list[str]) -> str:
    named = [
        f"{printable(letter)} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed').lower()})"
        for letter in letters[:MOST_NAMED]
    ]
    more = f" and {len(letters) - MOST_NAMED} more" if len(letters) > MOST_NAMED else ""
    return ", ".join(named) + more
