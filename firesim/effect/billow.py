"""The dots of a puff of radius 1: buds on lobes, each bud covered by an even lattice.

Random dots would stipple; a lattice tiles into a smooth skin that can be lit like a surface.
"""

import math

import numpy as np

from firesim.backend.lanes import LANES
from firesim.effect.frames import normalised
from firesim.maths.random import Stream
from firesim.maths.waves import lattice

# A dot's place and normal; its radius; its share of the puff's mass; how open to the sky it is.
PLACE, NORMAL, RADIUS, SHARE, OPENNESS, FIELDS = 0, 3, 6, 7, 8, 9
LOBES, BUDS = 10, 7
OVERLAP = 1.75  # a dot's radius over the gap to its neighbours


def billow(points: int, stream: Stream) -> np.ndarray:
    """(FIELDS, dots), in whole gangs. The shape is the same for any number of points."""
    count = max(points // LANES, 1) * LANES
    centres, radii = _buds(stream)
    # Dots are dealt out by area, so that all are about the same size.
    ends = np.rint((radii**2).cumsum() / (radii**2).sum() * count).astype(int)
    dealt = np.diff(ends, prepend=0)
    normals = np.concatenate([lattice(dots) for dots in dealt if dots])
    places = centres.repeat(dealt, axis=0) + normals * radii.repeat(dealt)[:, None]
    gap = math.sqrt(4 * math.pi * (radii**2).sum() / count)
    depth = np.sqrt((places * places).sum(axis=1))
    facing = (normals * normalised(places)).sum(axis=1)
    openness = np.clip((depth - 0.35) / 0.6, 0, 1) * (0.6 + 0.4 * facing)
    even = np.ones(count)
    table = np.vstack([places.T, normals.T, even * OVERLAP * gap, even / count, openness])
    return table.astype(np.float32, order="C")


def _buds(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    def drawn(*shape: int) -> np.ndarray:
        return np.array([stream.between() for _ in range(math.prod(shape))]).reshape(shape)

    lobes = normalised(lattice(LOBES) + 0.9 * (drawn(LOBES, 3) - 0.5))
    lobes *= 0.42 + 0.22 * drawn(LOBES, 1)
    sizes = 0.65 + 0.7 * drawn(LOBES, 1)
    buds = normalised(lattice(BUDS) + 1.6 * (drawn(LOBES, BUDS, 3) - 0.5)) * 0.27
    centres = lobes[:, None] + buds * sizes[..., None]
    radii = 0.21 * (0.5 + 0.8 * drawn(LOBES, BUDS)) * sizes
    return centres.reshape(-1, 3), radii.ravel()
