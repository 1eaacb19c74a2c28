"""The dots of a puff of radius 1: pimples on buds on lobes, each bud covered by an even lattice.

Random dots would stipple; a lattice tiles into a smooth skin that can be lit like a surface.
"""

import math

import numpy as np

from firesim.backend.buffers import Buffer, FloatField, VectorField
from firesim.backend.lanes import LANES
from firesim.maths.frames import normalised
from firesim.maths.random import Stream
from firesim.maths.waves import lattice

LOBES, BUDS = 10, 7
SURPLUS = 1.7  # dots laid out for each that is kept; the rest lie buried in other buds
PIMPLE, PIMPLE_HEIGHT = 0.17, 0.06  # in radii of the puff
SKEW = 0.36, 0.8, 0.48  # a direction that no normal has
REACH = 2.0  # radii; no dot lies so far out
STEP_BITS, DOT_BITS = 16, 23  # of a place along one axis, and of a dot's number, in a sorting key


class Billow(Buffer):
    place: VectorField
    normal: VectorField
    tangent: VectorField
    radius: FloatField
    share: FloatField  # of the puff's mass
    openness: FloatField  # to the sky


def billow(points: int, overlap: float, stream: Stream) -> Billow:
    """A multiple of `LANES` dots. The shape is the same for any number of points."""
    count = max(points // LANES, 1) * LANES
    centres, radii = _buds(stream)
    # Dots are dealt out by area, so that all are about the same size.
    areas = 4 * math.pi * radii**2
    dealt = np.diff(np.rint(areas.cumsum() / areas.sum() * count * SURPLUS).astype(int), prepend=0)
    normals = np.concatenate([lattice(dots) for dots in dealt if dots])
    owners = np.arange(len(radii)).repeat(dealt)
    places = centres[owners] + normals * radii[owners, None]
    room = _room(places, owners, centres, radii)
    kept = np.sort(np.argsort(-room, kind="stable")[:count])
    kept = kept[_huddled(places[kept])]
    places, normals, room = places[kept], normals[kept], room[kept]

    gap = math.sqrt(areas.sum() / (count * SURPLUS))
    heights, slopes = _pimples(places, min(PIMPLE / (4 * gap), 1))
    depth = np.sqrt((places * places).sum(axis=1))
    openness = np.clip((depth - 0.3) / 0.6, 0, 1) * np.clip(0.65 + room / 0.2, 0, 1)
    openness *= 1 + 0.5 * heights
    dots = Billow.zeros(count)
    dots.place = (places + normals * (heights * PIMPLE_HEIGHT)[:, None]).T
    dots.normal = normalised(normals - slopes * PIMPLE_HEIGHT).T
    dots.tangent = normalised(np.cross(dots.normal.T, SKEW)).T
    dots.radius, dots.share, dots.openness = overlap * gap, 1 / count, openness
    return dots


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


def _room(
    places: np.ndarray, owners: np.ndarray, centres: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """How far each dot is from the nearest other bud; negative inside it."""
    x, y, z = places.T.astype(np.float32, order="C")
    room = np.ones(len(places), np.float32)
    for bud, (a, b, c, radius) in enumerate(np.column_stack([centres, radii]).tolist()):
        distance = np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) - radius
        np.minimum(room, distance, out=room, where=owners != bud)
    return room


def _huddled(places: np.ndarray) -> np.ndarray:
    """An order in which neighbours are near: the leaves of a k-d tree that cuts between packets."""
    count, steps = len(places), np.rint((places.T + REACH) * (2**STEP_BITS / (2 * REACH)))
    order, starts, steps = np.arange(count), np.zeros(1, int), steps.astype(np.int32, order="C")
    while (sizes := np.diff(starts, append=count)).max() > 2:
        own, cell = steps.take(order, axis=1), np.arange(len(starts)).repeat(sizes)
        widths = np.maximum.reduceat(own, starts, 1) - np.minimum.reduceat(own, starts, 1)
        along = own[widths.argmax(axis=0)[cell], np.arange(count)]
        order = np.sort((cell << STEP_BITS | along) << DOT_BITS | order) & (1 << DOT_BITS) - 1
        unit = np.where(sizes > LANES, LANES, 2)
        starts = np.sort(np.append(starts, (starts + sizes // (2 * unit) * unit)[sizes > 2]))
    return order


def _pimples(places: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """Round bumps with sharp creases between them: heights about 0, and their gradients."""
    numbers = lattice(14)[:7] * (math.pi / PIMPLE) * np.linspace(0.8, 1.25, 7)[:, None]
    phases = (places[:, None] * numbers).sum(axis=2) + np.arange(7)
    wave = np.sin(phases).sum(axis=1) * 0.4
    slopes = (np.cos(phases)[..., None] * numbers).sum(axis=1) * (0.4 * np.sign(wave))[:, None]
    return (np.abs(wave) - 0.6) * strength, slopes * strength
