"""An emitter's shape in, the table of places that its particles are born at out.

A seat is a short piece of line. A row of a sheet fills every seat once; a dot picks one at random.
"""

import math

import numpy as np

from firesim.effect.frames import frame, normalised
from firesim.maths.random import Stream
from firesim.maths.waves import GOLDEN_ANGLE, lattice
from firesim.preset.emitter import Emitter, Sheet

# The piece's start and the step to its end; the line's outward normal and the change in that;
# the way from the shape's centre; how near the shape's edge it is; its ring's radius and number.
POINT, STEP, OUT, TURN, AWAY, EDGE, RADIUS, RING, FIELDS = 0, 3, 6, 9, 12, 15, 16, 17, 18
PATH_SEATS = 4096
PLASTIC_STEPS = 0.8191725134, 0.6710436067, 0.5497004779  # fill a cube evenly


def seats(emitter: Emitter, flat: bool, stream: Stream) -> np.ndarray:
    """(FIELDS, seats). Dots of a shape that has a formula need none."""
    if emitter.sheet and emitter.sheet.rings:
        table = _small_rings(emitter, emitter.sheet, flat, stream)
    elif emitter.sheet:
        table = _along(emitter, emitter.sheet.points, flat)
    elif emitter.shape in ("path", "outline"):
        table = _along(emitter, PATH_SEATS, flat)
        table[:, OUT:] = 0
    elif emitter.shape == "image":
        places, pixel = _opaque_places(emitter)
        table = np.zeros((len(places), FIELDS))
        table[:, POINT : POINT + 3] = places - (pixel / 2, pixel / 2, 0)
        table[:, STEP] = table[:, OUT + 1] = pixel  # a dot lies anywhere within these two
    else:
        table = np.zeros((1, FIELDS))
    return np.ascontiguousarray(table.T, np.float32)


def round_plane(direction: np.ndarray, flat: bool) -> np.ndarray:
    """Two axes of the plane that round shapes lie in: across `direction`, or in 2D the picture."""
    return np.eye(3)[:2] if flat else frame(direction)[::2]


def _pieces(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    table = np.zeros((len(points) - 1, FIELDS))
    pieces = points[:-1], np.diff(points, axis=0), normals[:-1], np.diff(normals, axis=0)
    table[:, :AWAY] = np.hstack(pieces)
    return table


def _circle(radius: float, count: int, plane: np.ndarray) -> np.ndarray:
    angles = np.linspace(0, math.tau, count + 1)[:, None]
    normals = np.cos(angles) * plane[0] + np.sin(angles) * plane[1]
    return _pieces(normals * radius, normals)


def _along(emitter: Emitter, count: int, flat: bool) -> np.ndarray:
    """About `count` equal pieces of the shape's own line."""
    if emitter.shape == "ring":
        return _circle(emitter.radius, count, round_plane(np.array(emitter.direction), flat))
    lines = _lines(emitter)
    distances = [np.cumsum([0, *np.linalg.norm(np.diff(line, axis=0), axis=1)]) for line in lines]
    total, done, tables = sum(along[-1] for along in distances) or 1, 0.0, []
    for line, along in zip(lines, distances, strict=True):
        share = round((done + along[-1]) / total * count) - round(done / total * count)
        done += along[-1]
        if share or len(lines) == 1:
            marks = np.linspace(0, along[-1], (share or count) + 1)
            points = np.stack([np.interp(marks, along, axis) for axis in line.T], axis=1)
            heading = np.gradient(points, axis=0)
            tables.append(_pieces(points, normalised(heading[:, [1, 0, 2]] * (1, -1, 0))))
    table = np.concatenate(tables)
    if emitter.shape != "outline":
        table[:, EDGE] = np.linspace(-1, 1, len(table)) ** 4
    return table


def _lines(emitter: Emitter) -> list[np.ndarray]:
    if emitter.shape == "outline" and emitter.image:
        from firesim.effect.stencil import stencil

        return stencil(emitter.image, emitter.extent.x).outlines()
    if emitter.shape == "path":
        return [np.array(emitter.path, float)]
    return [np.outer([-0.5, 0.5], emitter.extent)]


def _opaque_places(emitter: Emitter) -> tuple[np.ndarray, float]:
    from firesim.effect.stencil import stencil

    assert emitter.image
    picture = stencil(emitter.image, emitter.extent.x)
    return picture.filled(), picture.pixel


def _ring_centres(emitter: Emitter, count: int, flat: bool) -> tuple[np.ndarray, np.ndarray]:
    """Spread evenly over the shape, each with its nearness to the edge."""
    index, inner = np.arange(count)[:, None], np.zeros(count)
    if emitter.shape in ("disc", "cone"):
        plane, area = round_plane(np.array(emitter.direction), flat), index / max(count - 1, 1)
        ways = np.cos(index * GOLDEN_ANGLE) * plane[0] + np.sin(index * GOLDEN_ANGLE) * plane[1]
        return ways * np.sqrt(area) * emitter.radius, area[:, 0]
    if emitter.shape == "sphere":
        return lattice(count) * emitter.radius, inner
    if emitter.shape == "box":
        shares = (0.5 + index * PLASTIC_STEPS) % 1 - 0.5
        widest = np.abs(emitter.extent).argmax()
        shares[:, widest] = (index[:, 0] + 0.5) / count - 0.5
        return shares * emitter.extent, (2 * shares[:, widest]) ** 4
    if emitter.shape == "image":
        places = _opaque_places(emitter)[0]
        jitter = index[:, 0] * PLASTIC_STEPS[0] % 1
        return places[((index[:, 0] + jitter) / count * len(places)).astype(int)], inner
    if emitter.shape == "point":
        return np.zeros((count, 3)), inner
    table = _along(emitter, 2 * count, flat)[1::2]
    return table[:, POINT : POINT + 3], table[:, EDGE]


def _small_rings(emitter: Emitter, sheet: Sheet, flat: bool, stream: Stream) -> np.ndarray:
    centres, edges = _ring_centres(emitter, sheet.rings, flat)
    tables = []
    for number, (centre, away) in enumerate(zip(centres, normalised(centres), strict=True)):
        # A ring lies across the way that it is thrown.
        heading = np.multiply(emitter.direction, emitter.speed.start.middle or 1e-6)
        radius = stream.between(*sheet.ring_radius)
        table = _circle(
            radius, sheet.points, round_plane(heading + away * emitter.outward.middle, flat)
        )
        table[:, POINT : POINT + 3] += centre
        table[:, AWAY:] = *away, edges[number], radius, number
        tables.append(table)
    return np.concatenate(tables)
