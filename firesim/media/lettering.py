"""Lines of text and a font's file in; how far each pixel is covered by their letters out."""

import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, features
from PIL.ImageFont import FreeTypeFont

from firesim.errors import InputError
from firesim.paths import shown_path
from firesim.preset import fonts
from firesim.wording import printable

EM = 200  # pixels, unless the picture would be larger than the next two allow
LONGEST_SIDE, MOST_PIXELS = 4096, 1_000_000
TRACKING = 0.04  # ems added between capitals, so that their flames stay apart
LEADING = 0.36  # ems from the lowest ink of one line to the highest of the next
MOST_NAMED = 5  # missing characters in a message
NO_CHARACTER = "\U0010ffff"  # for which a font draws its stand-in


class Piece(NamedTuple):
    text: str
    x: float  # where its baseline starts, with y down
    y: float


def lettered(text: str, file: Path | None = None) -> Image.Image:
    """In mode L. Each line is centred."""
    name, file = shown_path(file) if file else "the default font", file or fonts.default_font()
    lines = [line.strip() for line in unicodedata.normalize("NFC", text).splitlines()]
    _check_shaping("".join(lines))
    try:
        font = fonts.opened(file, EM)
        _check_glyphs("".join(lines), font, name)
        pieces, width, height = _laid_out(lines, font)
        scale = min(LONGEST_SIDE / max(width, height), math.sqrt(MOST_PIXELS / (width * height)))
        if scale < 1:
            font = fonts.opened(file, EM * scale)
            pieces, width, height = _laid_out(lines, font)
        cover = Image.new("L", (width, height))
        for letters, x, y in pieces:
            ImageDraw.Draw(cover).text((x + width / 2, y), letters, 255, font, anchor="ls")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        hint = "Name a .ttf, .otf or .ttc file."
        raise InputError(
            f"{name} is damaged, or not a font of outlines ({error}). {hint}"
        ) from None
    if not cover.getbbox():
        raise InputError(f"{name} has no outlines for this text. Name another font.")
    return cover


def _laid_out(lines: list[str], font: FreeTypeFont) -> tuple[list[Piece], int, int]:
    """The pieces about x = 0, and the width and height of a picture that holds them."""
    placed, width, floor, gap = [], 0.0, 0.0, LEADING * font.size
    for line in lines:
        pieces = list(_spaced(line, font))
        boxes = [(x, font.getbbox(letters, anchor="ls")) for letters, x, _ in pieces]
        left, right = min(x + box[0] for x, box in boxes), max(x + box[2] for x, box in boxes)
        baseline = floor + gap / 2 - min(box[1] for _, box in boxes)
        placed += [Piece(letters, x - (left + right) / 2, baseline) for letters, x, _ in pieces]
        width, floor = max(width, right - left), baseline + max(b[3] for _, b in boxes) + gap / 2
    return placed, math.ceil(width + gap), math.ceil(floor)


def _spaced(line: str, font: FreeTypeFont) -> Iterator[Piece]:
    """Capitals never join, so each can be set by itself. Its kerning comes from its pair."""
    if not line.isupper() or any(map(_needs_shaping, line)):
        yield Piece(line, 0, 0)
        return
    x = 0.0
    for letter, following in zip(line, f"{line[1:]} ", strict=True):
        yield Piece(letter, x, 0)
        x += font.getlength(letter + following) - font.getlength(following) + TRACKING * font.size


def _needs_shaping(letter: str) -> bool:
    """Marks, which every Indic script has, and what runs from right to left."""
    is_leftward = unicodedata.bidirectional(letter) in ("R", "AL")
    return is_leftward or unicodedata.category(letter).startswith("M")


def _check_shaping(text: str) -> None:
    if (shaped := list(filter(_needs_shaping, text))) and not features.check("raqm"):
        raise InputError(
            f"{_spelt(shaped[:1])} needs shaping, which Pillow does only with the FriBiDi library. "
            "Install that: `apt install libfribidi0`, `brew install fribidi`, or "
            "`conda install -c conda-forge fribidi`."
        )


def _check_glyphs(text: str, font: FreeTypeFont, name: str) -> None:
    def look(letter: str) -> tuple[object, ...]:
        cover = Image.new("L", (EM, EM))
        ImageDraw.Draw(cover).text((0, 0), letter, 255, font)
        return font.getlength(letter), cover.tobytes()

    stand_in = look(NO_CHARACTER)
    visible = (one for one in dict.fromkeys(text) if unicodedata.category(one) not in ("Cf", "Zs"))
    if missing := [letter for letter in visible if look(letter) == stand_in]:
        raise InputError(f"{name} has no {_spelt(missing)}. Name a font that does with --font.")


def _spelt(letters: list[str]) -> str:
    named = [
        f"{printable(letter)} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed').lower()})"
        for letter in letters[:MOST_NAMED]
    ]
    more = f" and {len(letters) - MOST_NAMED} more" if len(letters) > MOST_NAMED else ""
    return ", ".join(named) + more
