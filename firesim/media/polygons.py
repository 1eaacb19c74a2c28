"""Holds what the mesh readers return, and cuts polygons into triangles."""

from typing import NamedTuple

import numpy as np

from firesim.errors import InputError
from firesim.media.images import ImageFile

MOST_CONCAVE_CORNERS = 5000  # clipping ears takes time by their square
REPEAT, CLAMP, MIRROR = 10497, 33071, 33648  # glTF's numbers for how a texture wraps


class Texture(NamedTuple):
    image: ImageFile
    uv: np.ndarray  # (triangle, corner, 2), from the top left
    wraps: tuple[int, int] = REPEAT, REPEAT


class Part(NamedTuple):
    places: np.ndarray  # (vertex, 3)
    faces: np.ndarray  # (triangle, 3)
    colors: np.ndarray | None = None  # linear; broadcasts to (triangle, corner, 3)
    texture: Texture | None = None  # multiplies the colours


def triangulated(corners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Cuts consecutive polygons of these `sizes` into triangles of indices into `corners`."""
    starts, found = np.cumsum(sizes) - sizes, [np.empty((0, 3), int)]
    for size in np.unique(sizes[sizes >= 3]):
        rings = starts[sizes == size, None] + np.arange(size)
        spokes = corners[rings[:, 1:]] - corners[rings[:, :1]]
        areas = np.cross(spokes[:, :-1], spokes[:, 1:])
        normals = areas.sum(axis=1)
        folds = (np.einsum("ptk,pk->pt", areas, normals) < 0).any(axis=1)
        fan = [(0, corner, corner + 1) for corner in range(1, size - 1)]
        found.append(rings[~folds][:, fan].reshape(-1, 3))
        for ring, normal in zip(rings[folds], normals[folds], strict=True):
            found.append(ring[_clipped_ears(corners[ring], normal)])
    return np.concatenate(found)


def _clipped_ears(corners: np.ndarray, normal: np.ndarray) -> np.ndarray:
    if len(corners) > MOST_CONCAVE_CORNERS:
        raise InputError(f"has a concave face of {len(corners):,} corners. Export it triangulated.")
    axis = np.abs(normal).argmax()
    points = corners[:, axis - 2] + 1j * corners[:, axis - 1] * np.sign(normal[axis])
    ring, ears, misses = np.arange(len(points)), list[np.ndarray](), 0
    while len(ring) > 3:
        a, b, c = points[ring[:3]]
        rest = points[ring[3:]]
        inside = (rest != a) & (rest != b) & (rest != c)  # a bridge to a hole repeats its ends
        for start, end in ((a, b), (b, c), (c, a)):
            inside &= ((rest - start) * (end - start).conjugate()).imag >= 0
        is_ear = ((c - b) * (b - a).conjugate()).imag > 0 and not inside.any()
        if misses > len(ring):  # what is left has no area, or crosses itself
            return np.array(ears + [ring[[0, n, n + 1]] for n in range(1, len(ring) - 1)])
        if is_ear:
            ears.append(ring[:3])
            ring = np.delete(ring, 1)
        ring, misses = np.roll(ring, -1), 0 if is_ear else misses + 1
    return np.array([*ears, ring])
