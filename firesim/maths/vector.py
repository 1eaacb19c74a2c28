"""Computes with vectors, on kernels' lanes and on numpy arrays."""

from collections.abc import Sequence

import numpy as np

from firesim.backend.arguments import Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    Floats,
    Vec3,
    Words,
    fma,
    gather,
    load,
    maximum,
    sqrt,
    store,
    vec3,
)
from firesim.maths.elementary import cosine, sine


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
def mixed(start: Vec3, end: Vec3, share: Floats) -> Vec3:
    return fma(end - start, share, start)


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
