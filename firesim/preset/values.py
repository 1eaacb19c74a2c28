"""Defines the types of a preset's checked values, and interpolates those that have keyframes."""

import math
import os
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")
EASINGS = ("linear", "smooth", "hold")
INSTANT = 1e-9  # seconds; a time this close to a keyframe's has reached it
SMOOTH_PIECES = 64  # the straight pieces that stand in for one smooth stretch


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


class Keyframe(NamedTuple, Generic[T]):
    time: float  # seconds
    value: T  # a number, or tuples of numbers
    easing: str = "linear"  # how it is reached


class Keyframes(NamedTuple, Generic[T]):
    """Two or more in order of time. The value is level before the first and after the last."""

    keys: tuple[Keyframe[T], ...]
    typical: T  # what code that takes no account of time sees
    period: float | None = None  # in a loop they repeat, counting from the first

    def at(self, seconds: float, *, before: bool = False) -> T:
        """Interpolates. Where the value jumps, `before` asks for the one that it jumps from."""
        early, late = self.around(seconds, before=before)
        if early is late:
            return early.value
        # Rounded, so that each time round a loop gives the same bits.
        share = round((seconds - early.time) / (late.time - early.time), 7)
        share = {"linear": share, "smooth": share * share * (3 - 2 * share), "hold": 0}[late.easing]
        return _blended(early.value, late.value, share)

    def around(self, seconds: float, *, before: bool = False) -> tuple[Keyframe[T], Keyframe[T]]:
        """Returns the keyframes around a time, shifted in a loop. Past an end, one twice."""
        keys, delay = self.keys, 0.0
        seconds += -INSTANT if before else INSTANT
        if self.period is not None:
            delay = (seconds - keys[0].time) // self.period * self.period
        index = bisect(keys, seconds - delay, key=lambda key: key.time)
        if index in (0, len(keys)):
            return (keys[max(index - 1, 0)],) * 2
        early, late = (Keyframe(key.time + delay, *key[1:]) for key in keys[index - 1 : index + 1])
        return early, late

    def mapped(self, function: Callable[[T], U]) -> "Keyframes[U]":
        keys = tuple(Keyframe(key.time, function(key.value), key.easing) for key in self.keys)
        return Keyframes(keys, function(self.typical), self.period)

    def retimed(self, delay: float, stretch: float = 1.0) -> "Keyframes[T]":
        keys = tuple(key._replace(time=key.time * stretch + delay) for key in self.keys)
        return self._replace(keys=keys)

    def straightened(self) -> "Keyframes[T]":
        """Converts to linear keyframes, of which two share a time where the value jumps."""
        return _sampled(self.at, [self], self.typical)

    def corners(self) -> Iterator[float]:
        """The times between which it is straight, or nearly."""
        yield self.keys[0].time
        for early, late in pairwise(self.keys):
            pieces = SMOOTH_PIECES if late.easing == "smooth" else 1
            for left in reversed(range(pieces)):
                yield late.time - (late.time - early.time) * left / pieces


def value_at(value: T | Keyframes[T], seconds: float) -> T:
    return value.at(seconds) if isinstance(value, Keyframes) else value


def mapped(value: T | Keyframes[T], function: Callable[[T], U]) -> U | Keyframes[U]:
    return value.mapped(function) if isinstance(value, Keyframes) else function(value)


def delayed(value: T | Keyframes[T], seconds: float) -> T | Keyframes[T]:
    return value.retimed(seconds) if isinstance(value, Keyframes) else value


def combined(function: Callable[[Any, Any], T], first: object, second: object) -> T | Keyframes[T]:
    """A sum or a product of two values, either of which may be keyed."""
    if not isinstance(second, Keyframes):
        return mapped(first, lambda value: function(value, second))
    if not isinstance(first, Keyframes):
        return second.mapped(lambda value: function(first, value))

    def at(seconds: float, *, before: bool) -> T:
        return function(first.at(seconds, before=before), second.at(seconds, before=before))

    return _sampled(at, [first, second], function(first.typical, second.typical))


def _sampled(at: Callable[..., T], tracks: list[Keyframes[Any]], typical: T) -> Keyframes[T]:
    """In a loop the result runs from 0 to the period."""
    times, period = {time for track in tracks for time in track.corners()}, tracks[0].period
    if period is not None:
        times = {0.0, period, *(time % period for time in times)}
    keys = (Keyframe(time, at(time, before=side)) for time in sorted(times) for side in (1, 0))
    return Keyframes(tuple(dict.fromkeys(keys)), typical, period)


def _blended(early: T, late: T, share: float) -> T:
    first: Any = early
    last: Any = late
    if isinstance(first, tuple):
        parts = (_blended(*pair, share) for pair in zip(first, last, strict=True))
        first = getattr(first, "_make", tuple)(parts)
    else:
        first = last if share >= 1 else first + (last - first) * max(share, 0)
    result: T = first
    return result


def periodic(frequency: float, period: float | None) -> float:
    """Rounds a frequency to a whole number of cycles in a loop, and at least one."""
    if period is None or frequency == 0:
        return frequency
    return math.copysign(max(round(abs(frequency) * period), 1), frequency) / period
