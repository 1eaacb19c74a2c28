"""Computes elementary functions and vector geometry, on kernels' lanes and on numpy arrays.

Sines and exponentials are polynomials, so that every CPU gives the same bits.
"""

from collections.abc import Sequence

import numpy as np

from firesim.backend.arguments import Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    Floats,
    Vec3,
    Words,
    fma,
    from_bits,
    gather,
    load,
    maximum,
    minimum,
    nearest,
    sqrt,
    store,
    vec3,
    words,
    wrapped,
)


@inline
def clamp(x: Floats, low: Floats, high: Floats) -> Floats:
    """Limits x to a range. NaN becomes `low`."""
    return minimum(maximum(x, low), high)


@inline
def saturate(x: Floats) -> Floats:
    return minimum(maximum(x, 0.0), 1.0)


@inline
def smooth(x: Floats) -> Floats:
    """0 up to x = 0, 1 from x = 1, and an S between."""
    t = minimum(maximum(x, 0.0), 1.0)
    return t * t * fma(t, -2.0, 3.0)


@inline
def sine(turns: Floats) -> Floats:
    """sin(2 pi turns), within 1e-6."""
    x = wrapped(turns)
    s = x * x
    series = fma(fma(fma(s, 12.2333165, -38.1232039), s, 67.0438991), s, -64.8346812)
    return x * (0.25 - s) * fma(series, s, 25.1327304)


@inline
def cosine(turns: Floats) -> Floats:
    return sine(turns + 0.25)


@inline
def exp(x: Floats) -> Floats:
    """Computes e^x to a part in a million near 0, and six at 80 or -80, where x is clamped."""
    octaves = clamp(x, -80.0, 80.0) * 1.44269504
    whole = nearest(octaves)
    f = octaves - whole
    series = fma(fma(fma(f, 0.00134072559, 0.00967187567), f, 0.0555030837), f, 0.240222346)
    return fma(fma(series, f, 0.693147215), f, 1.0) * from_bits(words(whole + 127.0) << 23)


@inline
def vector(triple: Triple) -> Vec3:
    """A record's constant, in every lane."""
    return vec3(triple[0], triple[1], triple[2])


@inline
def load3(columns: np.ndarray, field: int, row: int) -> Vec3:
    x, y = load(columns, field, row), load(columns, field + 1, row)
    return vec3(x, y, load(columns, field + 2, row))


@inline
def gather3(columns: np.ndarray, field: int, rows: Words) -> Vec3:
    x, y = gather(columns, field, rows), gather(columns, field + 1, rows)
    return vec3(x, y, gather(columns, field + 2, rows))


@inline
def store3(columns: np.ndarray, field: int, row: int, value: Vec3) -> None:
    store(columns, field, row, value.x)
    store(columns, field + 1, row, value.y)
    store(columns, field + 2, row, value.z)


@inline
def dot(a: Vec3, b: Vec3) -> Floats:
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z))


@inline
def cross(a: Vec3, b: Vec3) -> Vec3:
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def length(a: Vec3) -> Floats:
    return sqrt(dot(a, a))


@inline
def unit(a: Vec3) -> Vec3:
    """Scales a vector to length 1. The zero vector stays zero."""
    return a * (1.0 / maximum(length(a), 1e-18))


@inline
def rotate(a: Vec3, axis: Vec3, turns: Floats) -> Vec3:
    """Rotates `a` anticlockwise, as seen from the tip of the unit `axis`."""
    along = axis * dot(a, axis)
    return along + (a - along) * cosine(turns) + cross(axis, a) * sine(turns)


@inline
def on_sphere(height: Floats, turns: Floats) -> Vec3:
    """The unit vector with this z. Uniform heights and turns cover the sphere evenly."""
    ring = sqrt(maximum(1.0 - height * height, 0.0))
    return vec3(ring * cosine(turns), ring * sine(turns), height)


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Scales vectors along the last axis to length 1. A zero vector stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    result: np.ndarray = vectors / np.maximum(lengths, 1e-30)
    return result


def frame(up: Sequence[float] | np.ndarray) -> np.ndarray:
    """Builds orthonormal rows (side, up, front) around `up`. An upright frame is the identity."""
    x, y, z = axis = normalised(np.array(up, float))
    a, b, _ = side = normalised(np.array([y, -x, 0.0] if x or y else [1.0, 0.0, 0.0]))
    return np.array([side, axis, [b * z, -a * z, a * y - b * x]])
