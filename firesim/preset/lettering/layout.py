"""Lines of text and a font's file in; how far each pixel is covered by their letters out."""

import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb
from PIL import Image

from firesim.errors import InputError
from firesim.preset.files import shown_path
from firesim.preset.lettering import fonts
from firesim.preset.lettering.runs import runs
from firesim.preset.wording import printable

EM = 200  # pixels, unless the picture would be larger than the next two allow
LONGEST_SIDE, MOST_PIXELS = 4096, 1_000_000
TRACKING = 0.04  # ems added between letters that do not join, so that their flames stay apart
LEADING = 0.36  # ems from the lowest ink of one line to the highest of the next
MOST_NAMED = 5  # missing characters in a message


class Glyph(NamedTuple):
    number: int
    x: float  # of its origin, in the font's units with y up
    y: float


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def lettered(text: str, file: Path) -> Image.Image:
    """In mode L. Each line is centred."""
    font = fonts.opened(file)
    glyphs, floor, em = [], 0.0, font.face.upem
    for line in text.splitlines():
        shaped = list(_shaped(line.strip(), font, file))
        box = _box(shaped, font) or Box(0, 0, 0, em / 2)
        middle, baseline = (box.left + box.right) / 2, floor - box.top
        glyphs += [Glyph(number, x - middle, y + baseline) for number, x, y in shaped]
        floor = baseline + box.bottom - LEADING * em
    whole = _box(glyphs, font)
    cover = whole and _drawn(glyphs, whole, font)
    if not (cover and cover.getbbox()):
        raise InputError(f"{shown_path(file)} has no outlines for this text. Name another font.")
    return cover


def _shaped(line: str, font: hb.Font, file: Path) -> Iterator[Glyph]:
    x, missing = 0.0, ""
    for start, end, level in runs(line):
        buffer = hb.Buffer()
        buffer.add_codepoints([ord(letter) for letter in line], start, end - start)
        buffer.direction, buffer.language = "rtl" if level % 2 else "ltr", "und"  # not the locale's
        buffer.guess_segment_properties()
        hb.shape(font, buffer)
        # Only scripts with capitals are sure to stand apart; the others may join up.
        tracking = TRACKING * font.face.upem * line[start:end].isupper()
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            missing += "" if info.codepoint else line[info.cluster]
            x += tracking if place.x_advance else 0
            yield Glyph(info.codepoint, x + place.x_offset, place.y_offset)
            x += place.x_advance
    if missing:
        lacking = [letter for letter in line if font.get_nominal_glyph(ord(letter)) is None]
        raise InputError(
            f"{shown_path(file) if file != fonts.default_font() else 'the default font'} has no "
            f"{_spelt(lacking or [*missing])}. Name a font that does with --font."
        )


def _spelt(letters: list[str]) -> str:
    named = [
        f"{printable(letter)} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed').lower()})"
        for letter in dict.fromkeys(letters)
    ]
    more = f" and {len(named) - MOST_NAMED} more" if len(named) > MOST_NAMED else ""
    return ", ".join(named[:MOST_NAMED]) + more


def _box(glyphs: list[Glyph], font: hb.Font) -> Box | None:
    corners = []
    for number, x, y in glyphs:
        if (ink := font.get_glyph_extents(number)) and ink.width:
            left, top = x + ink.x_bearing, y + ink.y_bearing
            corners += [(left, top), (left + ink.width, top + ink.height)]
    if not corners:
        return None
    xs, ys = zip(*corners, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _drawn(glyphs: list[Glyph], box: Box, font: hb.Font) -> Image.Image:
    wide, tall = box.right - box.left, max(box.top - box.bottom, 1)
    scale = min(
        EM / font.face.upem, LONGEST_SIDE / max(wide, tall), math.sqrt(MOST_PIXELS / (wide * tall))
    )
    cover = Image.new("L", (math.ceil(wide * scale) + 2, math.ceil(tall * scale) + 2))
    for number, x, y in glyphs:
        pen = hb.RasterDraw()
        pen.transform = scale, 0, 0, -scale, (x - box.left) * scale + 1, (box.top - y) * scale + 1
        pen.draw_glyph(font, number)
        if (drawn := pen.render()) and drawn.extents.width:
            left, top, width, height, stride = drawn.extents
            shape = Image.frombytes("L", (width, height), bytes(drawn.buffer), "raw", "L", stride)
            cover.paste(255, (left, top), shape)
    return cover
