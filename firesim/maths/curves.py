"""Evaluates curves and tracks: values that differ between particles and change over a life."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, floats, fma, vec3
from firesim.maths.elementary import saturate
from firesim.maths.random import Key, uniform

MOST_STOPS = 32


class Curve(Record):
    """A polyline, kept as a sum of clamped slopes: exact at its stops, and with no look-up."""

    first: float
    count: int
    slopes: Annotated[Any, (np.float32, 3 * MOST_STOPS)]  # each: start, 1 / width, rise


class Gradient(Record):
    red: Curve
    green: Curve
    blue: Curve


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
    curve: Curve


def curve(stops: Sequence[tuple[float, float]]) -> Curve:
    slopes: list[float] = []
    for (start, before), (end, after) in pairwise(stops):
        if after != before:
            slopes += start, 1 / max(end - start, 1e-6), after - before
    return Curve(first=stops[0][1], count=len(slopes) // 3, slopes=slopes)


def gradient(stops: Sequence[tuple[float, Sequence[float]]]) -> Gradient:
    red, green, blue = (
        curve([(at, color[channel]) for at, color in stops]) for channel in range(3)
    )
    return Gradient(red=red, green=green, blue=blue)


@inline
def along(line: Curve, x: Floats) -> Floats:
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
