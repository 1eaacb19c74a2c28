"""Approximates a prop by a few convex solids, for particles to hit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firesim.geometry import rocks, solids
from firesim.geometry.shapes import axes_of, generator, logs_of
from firesim.geometry.surface import surface_places
from firesim.maths.clusters import clustered
from firesim.maths.elementary import frame
from firesim.preset.prop import Prop

SNUG = 0.8  # of a log's or a stone's radius; fire has eaten some, and flames should touch the rest
PATCHES, PATCH_POINTS = 16, 2000  # of a mesh
STAGES = 4  # of a cylinder whose radius changes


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
        yield Obstacle(centre, axes, tuple(side / 2 for side in solids.extent(prop)))
    elif prop.shape in ("sphere", "capsule"):
        length = solids.length(prop) if prop.shape == "capsule" else 0
        yield Obstacle(centre, axes, (0, length / 2, 0), prop.reach)
    elif prop.shape == "cylinder":
        yield from _cylinder(prop, centre, axes)
    elif prop.shape == "logs":
        for foot, head, radius, _ in logs_of(prop, seed):
            half = max(float(np.linalg.norm(head - foot)) / 2 - radius, 0)
            yield Obstacle((foot + head) / 2, frame(head - foot), (0, half, 0), radius * SNUG, True)
    elif prop.shape == "stones":
        ring = rocks.ring(prop, generator(seed, "shape"))
        for place, radius in [*zip(ring.centres.T, ring.radii, strict=True)][: prop.piece_count]:
            yield Obstacle(place @ axes + centre, axes, radius=radius * SNUG, is_piece=True)
    elif prop.shape == "mesh":
        yield from _patches(prop, seed)


def _cylinder(prop: Prop, centre: np.ndarray, axes: np.ndarray) -> Iterator[Obstacle]:
    """Approximates a cylinder by solids rounded within its ends, so a flame can stand on it."""
    stages, stops = STAGES if prop.profile else 1, np.array(prop.profile or [(0.0, 1.0)])
    half = solids.length(prop) / stages / 2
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
