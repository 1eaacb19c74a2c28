"""Reads a title's text and font, and the sweep that ignites it."""

import re

from firesim.preset.kinds.colors import ImageFile
from firesim.preset.kinds.numbers import Number
from firesim.preset.kinds.words import Choice
from firesim.preset.reading import Kind, Mistake, Place, typed
from firesim.preset.values import Font, Sweep

MOST_LETTERS = 500


class Lines(Kind[str]):
    r"""`\n` starts a line even where nothing reads escapes, as on a command line."""

    description = "text in quotes"
    schema = typed(["string", "integer"], minLength=1, maxLength=MOST_LETTERS)

    def read(self, value: object, place: Place) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise self.refusal(value)
        text = re.sub(r"\\([n\\])", lambda escape: escape[1].replace("n", "\n"), str(value))
        if not text.strip():
            raise Mistake("is blank, so there is nothing to burn.")
        if len(text) > MOST_LETTERS:
            raise Mistake(f"has {len(text):,} characters, and the limit is {MOST_LETTERS}.")
        return text.strip().replace("\t", " ")


class FontFile(Kind[tuple[Font, ...]]):
    """Fonts with commas between them. The loader looks for those that are no files."""

    file = ImageFile()
    description = "a font's file or an installed font's name; in \"A, B\", B supplies what A lacks"
    schema = file.schema

    def read(self, value: object, place: Place) -> tuple[Font, ...]:
        whole = Font(str(value), self.file.read(value, place))
        names = re.split(r",(?![^\[]*\])", whole.name)  # but not that of "Inter[opsz,wght].ttf"
        if whole.is_file or not (names := [name.strip() for name in names if name.strip()]):
            return (whole,)
        return tuple(Font(name, self.file.read(name, place)) for name in names)


class SweepFrom(Kind[Sweep]):
    sides = Choice("left", "right", "top", "bottom", "centre")
    seconds = Number(0, 3600)
    form = r"^ *([A-Za-z]+) *: *([0-9]+\.?[0-9]*|\.[0-9]+) *s?$"
    description = f'FROM:SECONDS, such as "left:1.5", where FROM is {sides.description}'
    schema = typed("string", pattern=form)

    def read(self, value: object, place: Place) -> Sweep:
        parts = isinstance(value, str) and re.fullmatch(self.form, value)
        if not parts:
            raise self.refusal(value)
        side = self.sides.read(parts[1].lower().replace("center", "centre"), place)
        seconds = self.seconds.read(float(parts[2]), place)
        return Sweep(side, seconds, seconds)
