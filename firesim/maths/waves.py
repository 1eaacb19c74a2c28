"""Computes smooth noise in space and time, as a sum of plane waves of about one wavelength.

A wave that moves things across its own direction has no divergence, so the sum is curl noise
(Kraichnan's kinematic turbulence). It needs no table, has no tile to repeat, and loops exactly
when each frequency is a whole number of cycles in the period.
"""

import math
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, floats, fma, vec3, wrapped
from firesim.maths.random import Stream
from firesim.maths.vector import vector
from firesim.preset.values import periodic

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
WAVES_PER_OCTAVE = 12
MOST_OCTAVES = 6
CREST_RMS = math.sqrt(1 / 840)  # of the cubic in `crest`
NOISE_GAIN = 1 / (CREST_RMS * math.sqrt(WAVES_PER_OCTAVE))


class Wave(Record):
    number: Triple  # turns per unit
    frequency: float  # turns per second
    phase: float  # turns
    amplitude: Triple


class Waves(Record):
    count: int
    each: Annotated[Any, (Wave.dtype, WAVES_PER_OCTAVE * MOST_OCTAVES)]


@inline
def crest(wave: Wave, place: Vec3, time: Floats) -> Floats:
    """Evaluates one wave, with a cubic in place of the sine. Its overtones only add noise."""
    turns = fma(time, wave.frequency, wave.phase)
    turns = fma(place.x, wave.number[0], turns)
    turns = fma(place.z, wave.number[2], fma(place.y, wave.number[1], turns))
    x = wrapped(turns)
    return x * fma(x, x, -0.25)


@inline
def curl(waves: Waves, place: Vec3, time: Floats) -> Vec3:
    total = vec3(0.0, 0.0, 0.0)
    for index in range(waves.count):
        wave = waves.each[index]
        total = fma(vector(wave.amplitude), crest(wave, place, time), total)
    return total


@inline
def noise(waves: Waves, place: Vec3, time: Floats) -> Floats:
    """Sums a single octave to a scalar with mean 0 and root mean square 1."""
    total = floats(0.0)
    for index in range(WAVES_PER_OCTAVE):
        total += crest(waves.each[index], place, time)
    return total * NOISE_GAIN


def octave(
    stream: Stream, size: float, rms: float, churn: float, period: float | None, rise: float = 0
) -> list[Wave]:
    """Waves of about `size`, in all directions, that change at `churn` and drift up at `rise`."""
    count = WAVES_PER_OCTAVE
    amplitude = rms * math.sqrt(3 / count) / CREST_RMS
    first, twist = stream.between(0, math.tau), stream.between(0, math.tau)
    waves = []
    for index in range(count):
        # Evenly spaced directions, lengths and polarisations make every seed equally wild.
        y = (index + stream.between(0.2, 0.8)) / count
        ring, angle = math.sqrt(1 - y * y), first + index * GOLDEN_ANGLE
        cos, sin = math.cos(angle), math.sin(angle)
        number = math.exp(0.8 * ((index * 5 % count + stream.between()) / count - 0.5)) / size
        lean = twist + index * 1.9 + stream.between(0, 0.6)
        level, steep = amplitude * math.cos(lean), amplitude * math.sin(lean)
        frequency = (-1) ** index * churn * stream.between(0.3, 1.7) - y * number * rise
        waves.append(
            Wave(
                number=(ring * cos * number, y * number, ring * sin * number),
                frequency=periodic(frequency, period),
                phase=stream.between(),
                amplitude=(
                    -sin * level - y * cos * steep,
                    ring * steep,
                    cos * level - y * sin * steep,
                ),
            )
        )
    return waves


def together(waves: list[Wave]) -> Waves:
    return Waves(count=len(waves), each=waves)


def lattice(count: int) -> np.ndarray:
    """`count` unit vectors, spread evenly by the golden angle."""
    index = np.arange(count)
    y = 1 - 2 * (index + 0.5) / count
    ring, angle = np.sqrt(1 - y * y), index * GOLDEN_ANGLE
    return np.stack([ring * np.cos(angle), y, ring * np.sin(angle)], axis=1)
