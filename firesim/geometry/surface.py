"""Picks places on a prop's surface for particles to spawn at."""

from functools import lru_cache

import numpy as np

from firesim.geometry.hearths import HEART, hearths, scorched
from firesim.geometry.mesh import cross, dot, ramp, transformed
from firesim.geometry.shapes import generator, meshes_of
from firesim.preset.prop import Prop

COARSENESS = 14  # gaps between vertices to a prop's radius
CANDIDATES = 10  # for each place, when they are to be spread out
FLAME_REACH = 0.7  # of a hearth's radius
SPREADING = 0.7  # how much of its wish to be near the middle each place hands to the next
ENOUGH_COALS, ENOUGH_PLACES = 150, 16_384
SKIN_PLACES, NEAR_PLACES = 4000, 400  # over a whole prop, and those of them that a ring may lie on
PINS = 41  # points of a ring that are laid; the rest lie between them
SLACK = 0.06  # in radii of a ring: how closely it follows the surface
NEGLIGIBLE = 30  # in those slacks
BENEATH = np.array([[0.2], [1.2], [0.2]])  # weighs normals: flame from under a log wraps both sides
WIDEST_PLANE = 10  # radii; a plane has no edge of its own


def surface_places(
    prop: Prop, seed: int, count: int, spread_out: bool, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Picks up to `count` places, most where fuel is hottest, and their nearness to the edge."""
    (a, b, c), totals = _triangles(prop, seed)
    tried = count * CANDIDATES if spread_out else min(count, ENOUGH_PLACES)
    chosen = totals.searchsorted(random.uniform(0, totals[-1], tried))
    u, v = np.sort(random.uniform(0, 1, (2, tried)), axis=0)
    places = a[:, chosen] * u + b[:, chosen] * (v - u) + c[:, chosen] * (1 - v)
    edge = _nearness_to_edge(prop, places)
    kept = _furthest_apart(places, edge, count) if spread_out else slice(None)
    return places[:, kept].T, edge[kept]


def draped(
    prop: Prop, seed: int, ring: np.ndarray, normals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A closed line of (count, 3) points, laid on the surface that burns and spaced evenly.

    Each point goes to a soft minimum of its distance to the surface, so the line has no jumps.
    """
    pins = np.linspace(0, len(ring) - 1, min(len(ring), PINS)).round().astype(int)
    skin, line, normals = _skin(prop, seed), ring[pins].T.astype(np.float32), normals[pins]
    radius = float(np.ptp(ring, axis=0).max()) / 2
    offsets = skin - line.mean(axis=1, keepdims=True)
    distances = dot(offsets, offsets)
    skin = skin[:, distances <= np.partition(distances, NEAR_PLACES)[NEAR_PLACES]]
    offsets = skin[:, None] - line[..., None]
    gaps = np.sqrt(dot(offsets, offsets))
    excess = (gaps - gaps.min(axis=1, keepdims=True)) / (SLACK * radius + 1e-9)
    weights = np.exp(-np.minimum(excess, NEGLIGIBLE))
    laid = (weights * skin[:, None]).sum(axis=2) / weights.sum(axis=1)
    along = np.r_[0, np.linalg.norm(np.diff(laid), axis=0).cumsum()]
    marks = np.linspace(0, along[-1], len(ring))
    even = np.array([np.interp(marks, along, axis) for axis in (*laid, *normals.T)]).T
    return even[:, :3], even[:, 3:]


@lru_cache(maxsize=8)
def _skin(prop: Prop, seed: int) -> np.ndarray:
    places, _ = surface_places(prop, seed, SKIN_PLACES, False, generator(seed, "skin"))
    return np.ascontiguousarray(places.T, np.float32)


def _nearness_to_edge(prop: Prop, places: np.ndarray) -> np.ndarray:
    """From 0 above a hearth's heart to 1 where its flames end. A solid burns evenly."""
    for fire in hearths([prop.replace(char=1.0)]):
        x, _, z = transformed(fire.axes, places - fire.heart)
        return ramp(0.05, FLAME_REACH, np.hypot(x, z))
    return np.zeros(places.shape[1])


@lru_cache(maxsize=8)
def _triangles(prop: Prop, seed: int) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Returns the triangles' corners, and the running total of their odds of being picked."""
    if prop.shape == "coals":  # any will do, since they fill their bed
        prop = prop.replace(count=min(prop.piece_count, ENOUGH_COALS))
    corners, normals = [], []
    for mesh in meshes_of(prop, seed, prop.reach / COARSENESS):
        corners.append(mesh.places[:, mesh.triangles])
        normals.append(mesh.normals[:, mesh.triangles[0]])
    a, b, c = np.concatenate(corners, axis=2).swapaxes(0, 1)
    faces = cross(b - a, c - a)
    odds, strength = np.sqrt(dot(faces, faces)), np.ones(a.shape[1])
    if prop.shape in HEART:
        burning = prop.replace(char=1.0)
        _, heat = scorched(a, np.hstack(normals) * BENEATH, burning, hearths([burning]))
        strength = ramp(0.1, 0.8, heat)
    elif prop.shape == "plane":
        offsets = a - np.array(prop.position)[:, None]
        odds *= dot(offsets, offsets) < (WIDEST_PLANE * prop.reach) ** 2
    return (a, b, c), (odds * strength**2).cumsum(dtype=float)


def _furthest_apart(places: np.ndarray, edge: np.ndarray, count: int) -> list[int]:
    """Picks each place far from the earlier ones, but the first few near the middle."""
    height = np.minimum(places[1], np.median(places[1])) - places[1].min()
    kept, room = [int(((1 - edge) ** 2 * height).argmax())], np.inf
    while len(kept) < count:
        offsets = places - places[:, kept[-1:]]
        room = np.minimum(room, dot(offsets, offsets))
        aversion = 0.5 + 0.45 * SPREADING ** (len(kept) - 1)
        kept.append(int((room * (1 - aversion * edge) ** 2).argmax()))
    return kept
