"""Reads the values that plates and titles take: footage, lengths, text, fonts and sweeps."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from firesim.paths import series_at
from firesim.preset.kinds.colors import ImageFile
from firesim.preset.kinds.numbers import Number
from firesim.preset.kinds.words import Choice
from firesim.preset.record import Kind, Mistake, Place, any_of, list_of, typed
from firesim.preset.values import Font, Sweep

FARTHEST = 100_000  # pixels, or per cent
LENGTH = r"\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*(%|px)?\s*"

MOST_LETTERS = 500


class Media(NamedTuple):
    """One file, or the numbered ones that were there when the preset was read."""

    name: Path
    files: tuple[Path, ...]
    numbers: tuple[int, ...] | None = None


class Length(NamedTuple):
    amount: float
    is_percent: bool

    def of(self, side: float) -> float:
        """In pixels, along a side of this many."""
        return self.amount * side / 100 if self.is_percent else self.amount


class LocalFile(ImageFile):
    description = "a file"

    def read(self, value: object, place: Place) -> Path:
        if isinstance(value, str) and re.match(r"[a-zA-Z][\w+.-]+://", value):
            raise Mistake("is an address, and only local files are read. Download it first.")
        return super().read(value, place)


class TrackSource(Kind[Path | str]):
    description = 'a file or "auto"'
    schema = LocalFile.schema

    def read(self, value: object, place: Place) -> Path | str:
        return "auto" if value == "auto" else LocalFile().read(value, place)


class Footage(Kind[Media]):
    description = "an image, an animation, a video, or numbered frames such as `f%04d.png`"
    schema = LocalFile.schema

    def read(self, value: object, place: Place) -> Media:
        name = LocalFile().read(value, place)
        if (series := series_at(name)) is None:
            return Media(name, (name,))
        return Media(name, tuple(series.values()), tuple(series))


class Distance(Kind[Length]):
    description = 'pixels, or a percentage such as "40%"'
    schema = any_of(typed("number"), typed("string", pattern=f"^{LENGTH}$"))

    def __init__(self, signed: bool = False) -> None:
        self.signed = signed

    def read(self, value: object, place: Place) -> Length:
        if not (found := re.fullmatch(LENGTH, str(value))):
            raise self.refusal(value)
        amount = float(found[1])
        if not (-FARTHEST if self.signed else math.ulp(0)) <= amount <= FARTHEST:
            least = f"from -{FARTHEST:,}" if self.signed else "above 0 and up"
            raise Mistake(f"must be {least} to {FARTHEST:,}, not {found[1]}.")
        return Length(amount, found[2] == "%")


class Spot(Kind[tuple[Length, Length]]):
    axis = Distance(signed=True)
    description = 'x and y in pixels or per cent, such as [640, 900] or "62%,80%"'
    text = typed("string", pattern=f"^{LENGTH},{LENGTH}$")
    schema = any_of(text, list_of(axis.schema, 2, 2))

    def read(self, value: object, place: Place) -> tuple[Length, Length]:
        axes = value.split(",") if isinstance(value, str) else value
        if not isinstance(axes, list | tuple) or len(axes) != 2:
            raise self.refusal(value)
        return self.axis.read(axes[0], place), self.axis.read(axes[1], place)


class Bearing(Kind[tuple[float, ...]]):
    """Degrees to the right of straight ahead and above the horizon; or none, which is empty."""

    description = (
        "degrees to the right of ahead and from 0 to 90 up, such as [120, 35]; or 0 for none"
    )
    schema = any_of({"const": 0}, typed("string"), list_of(typed("number"), 2, 2))

    def read(self, value: object, place: Place) -> tuple[float, ...]:
        if str(value) in ("0", "0.0"):
            return ()
        angles = value.split(",") if isinstance(value, str) else value
        try:
            around, up = (float(str(one)) for one in angles)  # type: ignore[attr-defined]
        except (TypeError, ValueError):
            raise self.refusal(value) from None
        if not (abs(around) <= 360 and 0 <= up <= 90):
            raise self.refusal(value)
        return around, up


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
