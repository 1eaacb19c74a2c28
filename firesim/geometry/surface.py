"""A prop in; places on its surface for particles to be born at, out."""

from functools import lru_cache

import numpy as np

from firesim.geometry.hearths import HEART, hearths, scorched
from firesim.geometry.mesh import cross, dot, ramp
from firesim.geometry.shapes import meshes_of
from firesim.preset.prop import Prop

COARSENESS = 16  # gaps between vertices to a prop's radius
CANDIDATES = 4  # for each place, when they are to be spread out
ENOUGH_COALS = 300
WIDEST_PLANE = 10  # radii; a plane has no edge of its own


def surface_places(
    prop: Prop, seed: int, count: int, spread_out: bool, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(count, 3), and how near the fire's edge each is. Fuel burns most where it is hottest."""
    (a, b, c), vigour, totals = _triangles(prop, seed)
    tried = count * CANDIDATES if spread_out else count
    chosen = totals.searchsorted(random.uniform(0, totals[-1], tried))
    u, v = np.sort(random.uniform(0, 1, (2, tried)), axis=0)
    places = a[:, chosen] * u + b[:, chosen] * (v - u) + c[:, chosen] * (1 - v)
    kept = _furthest_apart(places, vigour[chosen], count) if spread_out else slice(None)
    return places[:, kept].T, 1 - vigour[chosen][kept]


@lru_cache(maxsize=8)
def _triangles(prop: Prop, seed: int) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """Their corners, how strongly each burns, and the running total of their odds."""
    if prop.shape == "coals":  # any will do, since they fill their bed
        prop = prop.replace(count=min(prop.piece_count, ENOUGH_COALS))
    corners, normals = [], []
    for mesh in meshes_of(prop, seed, prop.reach / COARSENESS):
        corners.append(mesh.places[:, mesh.triangles])
        normals.append(mesh.normals[:, mesh.triangles[0]])
    a, b, c = np.concatenate(corners, axis=2).swapaxes(0, 1)
    faces = cross(b - a, c - a)
    odds, vigour = np.sqrt(dot(faces, faces)), np.ones(a.shape[1])
    if prop.shape in HEART:
        burning = prop.replace(char=1.0)
        _, heat = scorched(a, np.concatenate(normals, axis=1), burning, hearths([burning]))
        vigour = ramp(-0.05, 0.85, heat)
    elif prop.shape == "plane":
        offsets = a - np.array(prop.position)[:, None]
        odds *= dot(offsets, offsets) < (WIDEST_PLANE * prop.reach) ** 2
    return (a, b, c), vigour, (odds * vigour**2).cumsum(dtype=float)


def _furthest_apart(places: np.ndarray, vigour: np.ndarray, count: int) -> list[int]:
    """Each is the one furthest from those before it. The vigorous count as further."""
    kept, room = [int(vigour.argmax())], np.full(len(vigour), np.inf)
    while len(kept) < count:
        offsets = places - places[:, kept[-1:]]
        room = np.minimum(room, dot(offsets, offsets) * vigour**2)
        kept.append(int(room.argmax()))
    return kept
