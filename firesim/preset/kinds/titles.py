"""Reads a title's text and font, and the sweep that ignites it."""

import os
import re
from pathlib import Path

from firesim.preset.json_schemas import JsonSchema
from firesim.preset.kinds.colors import ImageFile
from firesim.preset.kinds.numbers import Number
from firesim.preset.kinds.words import Choice
from firesim.preset.reading import Kind, Mistake, Place
from firesim.preset.values import Sweep
from firesim.wording import either, quoted, suggestion

MOST_LETTERS = 500


class Lines(Kind[str]):
    r"""`\n` starts a line even where nothing reads escapes, as on a command line."""

    def read(self, value: object, place: Place) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise self.refusal(value)
        text = re.sub(r"\\([n\\])", lambda escape: escape[1].replace("n", "\n"), str(value))
        if not text.strip():
            raise Mistake("is blank, so there is nothing to burn.")
        if len(text) > MOST_LETTERS:
            raise Mistake(f"has {len(text):,} characters, and the limit is {MOST_LETTERS}.")
        return text.strip().replace("\t", " ")

    def describe(self) -> str:
        return "text in quotes"

    def schema(self) -> JsonSchema:
        return {"type": ["string", "integer"], "minLength": 1, "maxLength": MOST_LETTERS}


class FontFile(ImageFile):
    """An installed font becomes its file here, so that a batch hashes and ships it as any other."""

    def read(self, value: object, place: Place) -> Path:
        file = super().read(value, place)
        if os.path.isfile(file):  # noqa: PTH113 (which takes a name that is too long)
            return file

        from firesim.paths import neighbours
        from firesim.preset import fonts

        installed = fonts.installed()
        if found := fonts.find_installed(str(value), installed):
            return found
        near = [name for name in neighbours(file) if name.lower().endswith(fonts.SUFFIXES)]
        hint = suggestion(file.name, [*near, *installed], "Name a .ttf, .otf or .ttc file.")
        raise Mistake(f"is {quoted(str(value))}, which is no file and no installed font. {hint}")

    def describe(self) -> str:
        return "a font's file, or the name of an installed font"


class SweepFrom(Kind[Sweep]):
    sides = Choice("left", "right", "top", "bottom", "centre")
    seconds = Number(0, 3600)
    form = r"^ *([A-Za-z]+) *: *([0-9]+\.?[0-9]*|\.[0-9]+) *s?$"

    def read(self, value: object, place: Place) -> Sweep:
        parts = isinstance(value, str) and re.fullmatch(self.form, value)
        if not parts:
            raise self.refusal(value)
        side = self.sides.read(parts[1].lower().replace("center", "centre"), place)
        seconds = self.seconds.read(float(parts[2]), place)
        return Sweep(side, seconds, seconds)

    def describe(self) -> str:
        return f'FROM:SECONDS, such as "left:1.5", where FROM is {either(self.sides.options)}'

    def schema(self) -> JsonSchema:
        return {"type": "string", "pattern": self.form}
