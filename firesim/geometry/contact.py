"""Finds where particles meet a prop: places to spawn at, and a few convex solids to hit."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firesim.geometry import scatter
from firesim.geometry.mesh import capsule_length, cross, dot, extent, ramp, transformed
from firesim.geometry.shapes import HEART, axes_of, generator, hearths, logs_of, meshes_of, scorched
from firesim.maths.clusters import clustered
from firesim.maths.vector import frame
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

SNUG = 0.8  # of a log's or a stone's radius; fire has eaten some, and flames should touch the rest
PATCHES, PATCH_POINTS = 16, 2000  # of a mesh
STAGES = 4  # of a cylinder whose radius changes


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


class Obstacle(NamedTuple):
    """A box grown by a radius, or with neither a plane."""

    centre: np.ndarray
    axes: np.ndarray
    half: tuple[float, ...] = (0.0, 0.0, 0.0)
    radius: float = 0.0
    is_piece: bool = False  # one of many, too small to turn a flow from afar


def obstacles(prop: Prop, seed: int) -> Iterator[Obstacle]:
    """Yields a prop's solids. Coals, litter and trees have none."""
    centre, axes = np.array(prop.position), axes_of(prop)
    if prop.shape == "plane":
        yield Obstacle(centre, axes, is_piece=prop.normal.y == 1)
    elif prop.shape == "box":
        yield Obstacle(centre, axes, tuple(side / 2 for side in extent(prop)))
    elif prop.shape in ("sphere", "capsule"):
        span = capsule_length(prop) if prop.shape == "capsule" else 0
        yield Obstacle(centre, axes, (0, span / 2, 0), prop.reach)
    elif prop.shape == "cylinder":
        yield from _cylinder(prop, centre, axes)
    elif prop.shape == "logs":
        for foot, head, radius, _ in logs_of(prop, seed):
            half = max(float(np.linalg.norm(head - foot)) / 2 - radius, 0)
            yield Obstacle((foot + head) / 2, frame(head - foot), (0, half, 0), radius * SNUG, True)
    elif prop.shape == "stones":
        ring = scatter.ring(prop, generator(seed, "shape"))
        for place, radius in [*zip(ring.centres.T, ring.radii, strict=True)][: prop.piece_count]:
            yield Obstacle(place @ axes + centre, axes, radius=radius * SNUG, is_piece=True)
    elif prop.shape == "mesh":
        yield from _patches(prop, seed)


def _cylinder(prop: Prop, centre: np.ndarray, axes: np.ndarray) -> Iterator[Obstacle]:
    """Approximates a cylinder by solids rounded within its ends, so a flame can stand on it."""
    stages, stops = STAGES if prop.profile else 1, np.array(prop.profile or [(0.0, 1.0)])
    half = capsule_length(prop) / stages / 2
    for share in ((np.arange(stages) + 0.5) / stages).tolist():
        radius = float(np.interp(share, *stops.T)) * prop.reach
        rounding = min(radius, half)
        flat = (radius - rounding) * SNUG
        middle = centre + axes[1] * (share - 0.5) * 2 * half * stages
        if rounding:
            yield Obstacle(middle, axes, (flat, half - rounding, flat), rounding, True)


def _patches(prop: Prop, seed: int) -> Iterator[Obstacle]:
    """Approximates a mesh by a box along the principal axes of each cluster of its surface."""
    places, _ = surface_places(prop, seed, PATCH_POINTS, False, generator(seed, "patches"))
    owners = clustered(places.T, np.ones(len(places)), PATCHES)
    for own in (places[owners == owner] for owner in np.unique(owners)):
        axes = np.linalg.eigh(np.cov(own.T, bias=True))[1].T
        low, high = np.percentile(own @ axes.T, (4, 96), axis=0)
        yield Obstacle(
            (low + high) / 2 @ axes, axes, tuple((high - low) / 2), 1e-3 * prop.reach, True
        )
