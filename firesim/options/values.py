"""Parses the text of the options' values. Each parser refuses nan, inf and what is out of range."""

import math
import re
from collections.abc import Callable
from typing import Any

from click import BadParameter, Choice

from firesim.job.request import CellCamera, Fit, Size

Parser = Callable[[str], Any]


def number(
    low: float = 0, high: float = math.inf, read: Parser = float, noun: str = "number"
) -> Parser:
    def parse(text: str) -> Any:
        try:
            if not math.isfinite(value := read(text)):
                raise ValueError
        except (ValueError, ArithmeticError):
            raise BadParameter(f"{text!r} is not a {noun}.") from None
        if value < low:
            raise BadParameter(f"it must be at least {low:,}, not {text}.")
        if value > high:
            raise BadParameter(f"it must be at most {high:,}, not {text}.")
        return value

    return parse


def whole(low: float = 0, high: float = math.inf) -> Parser:
    """It also takes `1e3` and `60.0`."""

    def read(text: str) -> int:
        if not (value := float(text)).is_integer():
            raise ValueError
        return int(text if text.isdigit() else value)  # a float would round a long seed

    return number(low, high, read, "whole number")


def rate() -> Parser:
    """It also takes a fraction, such as `30000/1001`."""

    def read(text: str) -> float:
        frames, is_fraction, seconds = text.partition("/")
        return float(frames) / (float(seconds) if is_fraction else 1)

    return number(read=read, noun="number or fraction")


def dimensions(example: object) -> Parser:
    def parse(text: str) -> Size:
        sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)
        if not sides or 0 in (size := Size(int(sides[1]), int(sides[2]))):
            raise BadParameter(f"{text!r} must be two whole numbers above 0, such as {example}.")
        return size

    return parse


def choice(*words: str) -> Parser:
    return Choice(words, case_sensitive=False)


def byte_count(text: str) -> int:
    """It counts in thousands, as the limits of upload sites do."""
    parts = re.fullmatch(r"(\d{1,15}(?:\.\d{1,9})?) ?([kmg]?)b?", text.strip().lower())
    scale = 1000 ** ("", "k", "m", "g").index(parts[2]) if parts else 0
    if not parts or (count := round(float(parts[1]) * scale)) < 1:
        raise BadParameter(f"{text!r} must be a number of bytes, such as 256k or 8M.")
    return count


def frame_range(text: str) -> str:
    """It stays text, as a batch records it; `frames_in` gives the frames."""
    if not frames_in(text):
        raise BadParameter(f"{text!r} must be a first and a last frame, such as 0-24.")
    return text


def frames_in(text: str) -> range | None:
    ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", text)
    return range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else None


def written(text: str) -> str:
    """Text that its key reads. A job may give a number, or a list, in its place."""
    return text


def times(text: str) -> tuple[float, ...]:
    return tuple(map(number(), text.split(",")))


def phases(text: str) -> tuple[int, ...]:
    if len(parts := text.split(",")) != 3:
        raise BadParameter(f"{text!r} must be three numbers of cells, such as 16,32,16.")
    return tuple(map(whole(), parts))


def framing(text: str) -> Fit:
    """The brackets of a report's `camera` may be left on."""
    if (bare := text.strip("[] \n").lower()) in ("auto", "none"):
        return "auto" if bare == "auto" else "none"
    if len(parts := bare.split(",")) != len(CellCamera._fields):
        raise BadParameter(
            f"{text!r} is not one of 'auto', 'none', or a camera such as 0.5,128,240."
        )
    return CellCamera(number(1e-6, 1e6)(parts[0]), *map(number(-1e9, 1e9), parts[1:]))


def scale_or_auto(text: str) -> float | str:
    return "auto" if text.lower() == "auto" else float(number(1e-3, 1e6)(text))


def shard(text: str) -> tuple[int, int]:
    """In I/N, N stands for 0, since some job arrays count from 0 and some from 1."""
    parts = re.fullmatch(r"([0-9]{1,9})/([1-9][0-9]{0,8})", text.strip())
    if not parts or int(parts[1]) > int(parts[2]):
        raise BadParameter(f"{text!r} must be I/N with I at most N, such as 3/8.")
    return int(parts[1]) % int(parts[2]), int(parts[2])


LISTS = written, times, phases, framing  # whose commas a job may write as a JSON list
