"""Parses the options' values. Each type refuses nan, inf and what is out of range."""

import math
import re
from typing import TYPE_CHECKING

import click

from firesim.job.request import CellCamera, Fit, Size
from firesim.preset import parse_setting

if TYPE_CHECKING:
    from click import ParamType as ParamType
else:

    class ParamType(click.ParamType):
        def __class_getitem__(cls, _):  # click's is generic only from 8.4
            return cls


class Number(ParamType[float]):
    name = "number"

    def __init__(self, low: float = 0, high: float = math.inf) -> None:
        self.low, self.high = low, high

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> float:
        try:
            number = self.parse(str(value))
        except ValueError:
            raise click.BadParameter(f"{value!r} is not a {self.name}.") from None
        if number < self.low:
            raise click.BadParameter(f"it must be at least {self.low:,}, not {value}.")
        if number > self.high:
            raise click.BadParameter(f"it must be at most {self.high:,}, not {value}.")
        return number

    def parse(self, text: str) -> float:
        if not math.isfinite(number := float(text)):
            raise ValueError
        return number


class Whole(Number):
    """It also takes `1e3` and `60.0`."""

    name = "whole number"

    def parse(self, text: str) -> int:
        if not (number := super().parse(text)).is_integer():
            raise ValueError
        return int(text if text.isdigit() else number)  # a float would round a long seed


class Rate(Number):
    """It also takes a fraction, such as `30000/1001`."""

    name = "number or fraction"

    def parse(self, text: str) -> float:
        frames, is_fraction, seconds = text.partition("/")
        if is_fraction and not super().parse(seconds):
            raise ValueError
        return super().parse(frames) / (float(seconds) if is_fraction else 1)


class Bytes(ParamType[int]):
    """It counts in thousands, as the limits of upload sites do."""

    name = "bytes"

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> int:
        parts = re.fullmatch(r"(\d{1,15}(?:\.\d{1,9})?) ?([kmg]?)b?", str(value).strip().lower())
        scale = 1000 ** ("", "k", "m", "g").index(parts[2]) if parts else 0
        if not parts or (count := round(float(parts[1]) * scale)) < 1:
            raise click.BadParameter(f"{value!r} must be a number of bytes, such as 256k or 8M.")
        return count


class FrameRange(ParamType[str]):
    """It stays text, as a batch records it; `frames_in` gives the frames."""

    name = "frames"

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> str:
        if not self.frames_in(str(value)):
            raise click.BadParameter(f"{value!r} must be a first and a last frame, such as 0-24.")
        return str(value)

    @staticmethod
    def frames_in(text: str) -> range | None:
        ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", text)
        return range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else None


class Written(ParamType[str]):
    """Text that its key reads. A job may give a number, or a list, in its place."""

    name = "text"
    separator = ","

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> str:
        return str(value)


class Times(ParamType[tuple[float, ...]]):
    name = "times"
    separator = ","  # of the items, where a job gives them as a list

    def convert(
        self, value: object, param: click.Parameter | None, ctx: object
    ) -> tuple[float, ...]:
        return tuple(Number().convert(part, param, ctx) for part in str(value).split(","))


class Phases(ParamType[tuple[int, ...]]):
    name = "phases"
    separator = ","

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> tuple[int, ...]:
        if len(parts := str(value).split(",")) != 3:
            raise click.BadParameter(f"{value!r} must be three numbers of cells, such as 16,32,16.")
        return tuple(int(Whole().convert(part, param, ctx)) for part in parts)


class Dimensions(ParamType[Size]):
    name = "size"
    separator = "x"

    def __init__(self, example: object) -> None:
        self.example = example

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> Size:
        sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", str(value))
        if not sides or 0 in (size := Size(int(sides[1]), int(sides[2]))):
            raise click.BadParameter(
                f"{value!r} must be two whole numbers above 0, such as {self.example}."
            )
        return size


class Framing(ParamType[Fit]):
    """The brackets of a report's `camera` may be left on."""

    name = "framing"
    separator = ","

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> Fit:
        text = str(value).strip("[] \n").lower()
        if text in ("auto", "none"):
            return "auto" if text == "auto" else "none"
        if len(parts := text.split(",")) != len(CellCamera._fields):
            raise click.BadParameter(
                f"{value!r} is not one of 'auto', 'none', or a camera such as 0.5,128,240."
            )
        x, y = (Number(-1e9, 1e9).convert(part, param, ctx) for part in parts[1:])
        return CellCamera(Number(1e-6, 1e6).convert(parts[0], param, ctx), x, y)


class NumberOrAuto(ParamType[float | str]):
    name = "number"

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> float | str:
        if str(value).lower() == "auto":
            return "auto"
        return Number(1e-3, 1e6).convert(value, param, ctx)


class Share(ParamType[tuple[int, int]]):
    """In I/N, N stands for 0, since some job arrays count from 0 and some from 1."""

    name = "shard"

    def convert(self, value: object, param: click.Parameter | None, ctx: object) -> tuple[int, int]:
        parts = re.fullmatch(r"([0-9]{1,9})/([1-9][0-9]{0,8})", str(value).strip())
        if not parts or int(parts[1]) > int(parts[2]):
            raise click.BadParameter(f"{value!r} must be I/N with I at most N, such as 3/8.")
        return int(parts[1]) % int(parts[2]), int(parts[2])


class Setting(ParamType[tuple[str, object]]):
    name = "setting"

    def convert(
        self, value: object, param: click.Parameter | None, ctx: object
    ) -> tuple[str, object]:
        return parse_setting(str(value))


def choice(*words: str) -> "click.Choice[str]":
    return click.Choice(words, case_sensitive=False)
