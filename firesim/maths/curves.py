"""Builds and evaluates curves and tracks: values that differ by particle and change over a life."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, floats, fma, vec3
from firesim.maths.elementary import saturate, smooth
from firesim.maths.random import Key, slot, uniform
from firesim.maths.vector import vector
from firesim.preset.values import (
    Curve,
    Keyframe,
    Keyframes,
    Span,
    Varying,
    VaryingVector,
    Vector,
    VectorSpan,
)

MOST_STOPS = 32

LEVEL = ((0.0, 1.0),)
NOTHING = Span(0.0, 0.0)
Stretch = tuple[Keyframe[Vector], Keyframe[Vector]]


class Polyline(Record):
    """A polyline, kept as a sum of clamped slopes: exact at its stops, and with no look-up."""

    first: float
    count: int
    slopes: Annotated[Any, (np.float32, 3 * MOST_STOPS)]  # each: start, 1 / width, rise


class Gradient(Record):
    red: Polyline
    green: Polyline
    blue: Polyline


class Track(Record):
    """lerp(start, end, life) * curve(life), where each particle draws its start and end."""

    active: bool  # anything but a constant 0
    varies: bool  # anything but a constant
    has_end: bool
    slot: int
    low: float
    width: float
    end_low: float
    end_width: float
    curve: Polyline


def curve(stops: Sequence[tuple[float, float]]) -> Polyline:
    slopes: list[float] = []
    for (start, before), (end, after) in pairwise(stops):
        if after != before:
            slopes += start, 1 / max(end - start, 1e-6), after - before
    return Polyline(first=stops[0][1], count=len(slopes) // 3, slopes=slopes)


def gradient(stops: Sequence[tuple[float, Sequence[float]]]) -> Gradient:
    red, green, blue = (
        curve([(at, color[channel]) for at, color in stops]) for channel in range(3)
    )
    return Gradient(red=red, green=green, blue=blue)


@inline
def along(line: Polyline, x: Floats) -> Floats:
    value = floats(line.first)
    for index in range(line.count):
        climbed = saturate((x - line.slopes[3 * index]) * line.slopes[3 * index + 1])
        value = fma(climbed, line.slopes[3 * index + 2], value)
    return value


@subroutine
def shade_of(colors: Gradient, x: Floats) -> Vec3:
    return vec3(along(colors.red, x), along(colors.green, x), along(colors.blue, x))


@inline
def at_birth(track: Track, key: Key) -> Floats:
    """The start that this particle drew, before any curve."""
    if track.width == 0.0:
        return floats(track.low)
    return fma(uniform(key, track.slot), track.width, track.low)


@inline
def at_death(track: Track, key: Key) -> Floats:
    return fma(uniform(key, track.slot + 1), track.end_width, track.end_low)


@subroutine
def varying(track: Track, key: Key, life: Floats) -> Floats:
    return follow_from(at_birth(track, key), track, key, life)


@inline
def follow_from(value: Floats, track: Track, key: Key, life: Floats) -> Floats:
    """Evaluates a track at `life`, given its value at birth."""
    if track.has_end:
        value = fma(at_death(track, key) - value, life, value)
    return value * along(track.curve, life)


@inline
def follow(track: Track, key: Key, life: Floats) -> Floats:
    return varying(track, key, life) if track.varies else floats(track.low)


@subroutine
def mean_so_far(track: Track, key: Key, life: Floats) -> Floats:
    """The track's mean from birth to now, which turns a rate into an amount."""
    if track.curve.count == 0:
        return follow(track, key, life * 0.5)
    total = floats(0.0)
    for part in range(16):
        total += varying(track, key, life * (floats(part) + 0.5) * 0.0625)
    return total * 0.0625


class Track3(Record):
    active: bool
    x: Track
    y: Track
    z: Track


def track(name: str, value: Varying | Span, scale: float = 1.0) -> Track:
    """Builds a track. `name` picks its random slot, so that a particle's tracks are independent."""
    start, end, over_life = value if isinstance(value, Varying) else (value, None, None)
    if start == NOTHING and end is None:
        return Track()
    last = end or NOTHING
    return Track(
        active=True,
        varies=start.low != start.high or end is not None or over_life is not None,
        has_end=end is not None,
        slot=slot(name),
        low=start.low * scale,
        width=(start.high - start.low) * scale,
        end_low=last.low * scale,
        end_width=(last.high - last.low) * scale,
        curve=curve(over_life or LEVEL),
    )


def track3(name: str, value: VaryingVector | VectorSpan) -> Track3:
    start, end, over_life = value if isinstance(value, VaryingVector) else (value, None, None)
    x, y, z = (
        track(f"{name}.{axis}", Varying(start[axis], end[axis] if end else None, over_life))
        for axis in range(3)
    )
    return Track3(active=x.active or y.active or z.active, x=x, y=y, z=z)


def steady(name: str, value: float, over_life: Curve | None) -> Track:
    """Builds a track that has the same value for every particle."""
    return track(name, Varying(Span(value, value), None, over_life))


@inline
def follow3(track: Track3, key: Key, life: Floats) -> Vec3:
    return vec3(follow(track.x, key, life), follow(track.y, key, life), follow(track.z, key, life))


@subroutine
def at_birth3(track: Track3, key: Key) -> Vec3:
    return vec3(at_birth(track.x, key), at_birth(track.y, key), at_birth(track.z, key))


class Ramp(Record):
    """How a keyed vector changes from one keyframe to the next."""

    active: bool  # whether it is ever other than zero
    changes: bool
    eases: bool
    start: Triple
    change: Triple
    began: float  # seconds
    pace: float  # the share of the change that a second makes


def stretch_at(value: Vector | Keyframes[Vector], seconds: float) -> Stretch:
    return value.around(seconds) if isinstance(value, Keyframes) else (Keyframe(0, value),) * 2


def ramp(stretch: Stretch, factor: float = 1.0) -> Ramp:
    (began, start, _), (ends, end, easing) = stretch
    change = Vector(*(last - first for first, last in zip(start, end, strict=True)))
    changes = any(change) and easing != "hold"
    return Ramp(
        active=any(start) or changes,
        changes=changes,
        eases=easing == "smooth",
        start=start.scaled(factor),
        change=change.scaled(factor),
        began=began,
        pace=1 / (ends - began) if changes else 0,
    )


@inline
def ramped(course: Ramp, time: Floats) -> Vec3:
    if not course.changes:
        return vector(course.start)
    share = saturate((time - course.began) * course.pace)
    return fma(
        vector(course.change), smooth(share) if course.eases else share, vector(course.start)
    )
