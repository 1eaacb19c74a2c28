"""Defines the triangle mesh that every shape builds, and the tools that the shapes share.

Vectors lie along the first axis, so `places[1]` is every y.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Values = np.ndarray | float | Sequence[float]

CASTER_STRIDE = 2


class Mesh(NamedTuple):
    """Triangles of one material. Each other field has a value a vertex, or one for all."""

    material: str
    triangles: np.ndarray  # (3, triangles)
    casters: np.ndarray  # fewer of them, over the same vertices, for shadows
    places: np.ndarray  # (3, vertices)
    normals: np.ndarray
    pattern: np.ndarray  # where the material is looked up; grain runs along z
    scale: np.ndarray | float  # world units to a unit of `pattern`
    tint: np.ndarray | float = 1.0  # multiplies the material's colour
    bark: np.ndarray | float = 0.0  # its coat: bark on a log (-1 on a sawn end), dirt on a stone
    burn: np.ndarray | float = 0.0  # these two are its own, beside what it takes from a hearth
    heat: np.ndarray | float = 0.0
    relief: np.ndarray | float = 0.0  # the furthest that its material may displace a vertex
    spacing: np.ndarray | float = 0.0  # between vertices, where that is more than the pitch


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    product: np.ndarray = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.stack([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])


def unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / np.sqrt(dot(vectors, vectors) + 1e-30)
    return scaled


def vectors(x: Values, y: Values, z: Values) -> np.ndarray:
    return np.stack(np.broadcast_arrays(x, y, z), dtype=np.float32, casting="unsafe")


def ramp(start: float, end: float, values: np.ndarray) -> np.ndarray:
    """0 at `start`, 1 at `end`, and an S between."""
    share = ((values - start) / (end - start)).clip(0, 1)
    curved: np.ndarray = share * share * (3 - 2 * share)
    return curved


def turned(points: np.ndarray, angles: np.ndarray | float, axis: int) -> np.ndarray:
    """Anticlockwise about one of the three axes, by radians."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(angles, dtype=np.float32), np.sin(angles, dtype=np.float32)
    axes = {
        axis: points[axis],
        first: points[first] * cos - points[second] * sin,
        second: points[first] * sin + points[second] * cos,
    }
    return vectors(axes[0], axes[1], axes[2])


def transformed(axes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`axes` has a row for where each of x, y and z goes."""
    if np.array_equal(axes, np.eye(3)):
        return points
    return np.stack([dot(column, points) for column in axes.T.astype(np.float32)])


def grid_triangles(count: int, rows: int, columns: int, closed: bool, stride: int) -> np.ndarray:
    """Triangulates `count` grids of vertices. A closed one joins its last column to its first."""
    index = np.arange(rows * columns, dtype=np.uint32).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    index = index[
        np.ix_(
            *(
                np.r_[0 : size - 1 : stride if size > 4 or not closed else 1, -1]
                for size in index.shape
            )
        )
    ]
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    one = np.stack([np.stack([a, b, c]), np.stack([d, c, b])], axis=-1).reshape(3, 1, -1)
    firsts = np.arange(count, dtype=np.uint32)[:, None] * np.uint32(rows * columns)
    triangles: np.ndarray = (one + firsts).reshape(3, -1)
    return triangles


def grid_normals(places: np.ndarray, closed: bool = False) -> np.ndarray:
    """Computes the normals of grids of places, shaped (3, ..., rows, columns)."""
    if closed:
        along = np.roll(places, -1, axis=-1) - np.roll(places, 1, axis=-1)
    else:
        along = np.gradient(places, axis=-1)
    return unit(cross(unit(along), unit(np.gradient(places, axis=-2))))


def grids(
    material: str,
    places: np.ndarray,
    normals: np.ndarray,
    pattern: np.ndarray,
    *,
    scale: np.ndarray | float,
    closed: bool = False,
    **traits: np.ndarray | float,
) -> Mesh:
    """A mesh of (3, count, rows, columns) places. All else is broadcast to their shape."""
    shape = count, rows, columns = places.shape[1:]

    def listed(values: np.ndarray | float) -> np.ndarray:
        lead = np.shape(values)[:-3]
        return np.broadcast_to(values, (*lead, *shape)).reshape(*lead, -1)

    return Mesh(
        material,
        *(grid_triangles(count, rows, columns, closed, stride) for stride in (1, CASTER_STRIDE)),
        *map(listed, (places, normals, pattern, scale)),
        **{name: listed(values) for name, values in traits.items()},
    )


def wobble(random: np.random.Generator, *coordinates: np.ndarray) -> np.ndarray:
    """Smooth noise with a wavelength of about 1, and a spread of about 1."""
    waves = 5
    total = np.zeros(np.broadcast_shapes(*(axis.shape for axis in coordinates)), np.float32)
    for _ in range(waves):
        numbers = random.normal(0, 2 * np.pi / len(coordinates) ** 0.5, len(coordinates)).tolist()
        phase = sum(axis * number for axis, number in zip(coordinates, numbers, strict=True))
        total += np.sin(phase + random.uniform(0, 2 * np.pi), dtype=np.float32)
    total *= (2 / waves) ** 0.5
    return total


def divisions(length: float, pitch: float, fewest: int, most: int) -> int:
    """How many vertices to put along a length, for gaps of about `pitch`."""
    return int(min(max(length / pitch, fewest), most))
