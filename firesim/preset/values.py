"""Defines the types of a preset's values, once they have been read and checked."""

import os
from pathlib import Path
from typing import NamedTuple


class Span(NamedTuple):
    """A range from which each particle draws uniformly. A constant has low == high."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def scaled(self, factor: float) -> "Span":
        return Span(self.low * factor, self.high * factor)


class Vector(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def scaled(self, factor: float) -> "Vector":
        return Vector(self.x * factor, self.y * factor, self.z * factor)


FROM_BELOW = Vector(0.0, -0.87, 0.5)
"""Towards a fire, for its shadows. It is partly in front, to light what we see."""


class VectorSpan(NamedTuple):
    """A vector whose axes are drawn separately."""

    x: Span
    y: Span
    z: Span

    @property
    def middle(self) -> Vector:
        return Vector(self.x.middle, self.y.middle, self.z.middle)

    def scaled(self, factor: float) -> "VectorSpan":
        return VectorSpan(*(axis.scaled(factor) for axis in self))


class Sweep(NamedTuple):
    side: str
    seconds: float  # for ignition to cross the shape
    leaving: float  # for dying down to


class Color(NamedTuple):
    """sRGB-encoded channels and a straight alpha, each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0


class ColorSpan(NamedTuple):
    """A colour whose channels are drawn separately. A plain colour has low == high."""

    low: Color
    high: Color


Curve = tuple[tuple[float, float], ...]
"""(fraction of life, multiplier) in order of time; linear between stops, level beyond them."""

Ramp = tuple[tuple[float, Color], ...]
"""A curve of colours."""

Move = tuple[tuple[float, Vector], ...]
"""(seconds, position) in strictly rising order of time."""

Background = tuple[Color, ...] | Path
"""One colour, a gradient from top to bottom, or an image file."""


class Varying(NamedTuple):
    """A number over one life: lerp(start, end, life) * over_life(life)."""

    start: Span
    end: Span | None
    over_life: Curve | None


class VaryingVector(NamedTuple):
    start: VectorSpan
    end: VectorSpan | None
    over_life: Curve | None


class VaryingColor(NamedTuple):
    """`start` and `end` are palettes, from which each particle picks one entry."""

    start: tuple[ColorSpan, ...]
    end: tuple[ColorSpan, ...] | None
    over_life: Ramp | None


class Font(NamedTuple):
    name: str
    file: Path
    face: int = 0  # within a collection
    instance: str = ""  # of a variable font

    @property
    def is_file(self) -> bool:
        return os.path.isfile(self.file)  # noqa: PTH113 (which takes a name that is too long)


class Bitmap(NamedTuple):
    """How far each pixel of a title is ink, a byte each, in rows from the top."""

    size: tuple[int, int]
    levels: bytes
