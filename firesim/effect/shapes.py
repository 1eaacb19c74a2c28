"""Finds the places on an emitter's shape where its particles spawn.

Every kind takes them from one entry of `SHAPES`. A sheet is born along the shape's outline, or on
small rings spread through its interior. A dot or a puff picks a place in the interior, or for a
shape that has none, on the outline: from the table of spawn points, or else by a closed form.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, Record, Triple, VectorField
from firesim.backend.kernel import inline
from firesim.backend.lanes import Vec3, floats, fma, maximum, sqrt, words
from firesim.effect.solids import prop_seed
from firesim.maths.elementary import cosine, sine
from firesim.maths.random import Key, Stream, slot, uniform
from firesim.maths.vector import frame, normalised, on_sphere, vector
from firesim.maths.waves import GOLDEN_ANGLE, lattice
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset

if TYPE_CHECKING:
    from firesim.effect.stencil import Stencil

POINT, LINE, BOX, DISC, RING, SPHERE, CONE, FROM_TABLE = range(8)  # closed forms
SHAPE = slot("shape")
OUTLINE_PIECES, DENSE = 4096, 1 << 16  # the spawn points of dots on an outline, and in an interior
PLASTIC_STEPS = 0.8191725134, 0.6710436067, 0.5497004779  # fill a cube evenly
UP, FRONT = (0, 1, 0), (0, 0, 1)


class SpawnPoints(Buffer):
    """Short line segments. A flame sheet's row spawns on all of them; a dot picks one."""

    start: VectorField
    step: VectorField  # to its end
    out: VectorField  # the line's outward normal; for dots, a second side to lie within
    turn: VectorField  # the change in that by its end
    away: VectorField  # from the shape's centre
    edge: FloatField  # how near the shape's edge it is, from 0 to 1
    ring_radius: FloatField
    ring: FloatField


class Line(NamedTuple):
    points: np.ndarray
    normals: np.ndarray


class Interior(NamedTuple):
    places: np.ndarray  # spread evenly
    edge: np.ndarray | float = 0  # how near the shape's edge each is
    cell: float = 0  # the side of the square that each stands for


class Shape(NamedTuple):
    """Each function takes the emitter, whether space is flat, and a number of pieces or places."""

    outline: Callable[[Emitter, bool, int], list[Line]]
    interior: Callable[[Emitter, bool, int], Interior] | None = None
    closed_form: int = FROM_TABLE
    drape: Callable[[Line, np.ndarray], Line] | None = None  # lays a small ring on the shape
    has_ends: bool = False  # which are its edge


class Region(Record):
    """A shape, as `in_region` needs it."""

    closed_form: int
    flat: bool
    radius: float
    extent: Triple
    side: Triple
    plane_x: Triple  # of round shapes
    plane_y: Triple


def region(emitter: Emitter, flat: bool) -> Region:
    plane_x, plane_y = _round_plane(emitter.direction, flat)
    return Region(
        closed_form=FROM_TABLE if emitter.prop else SHAPES[emitter.shape].closed_form,
        flat=flat,
        radius=emitter.radius,
        extent=emitter.extent,
        side=frame(emitter.direction)[0],
        plane_x=plane_x,
        plane_y=plane_y,
    )


@inline
def in_region(region: Region, points: SpawnPoints, key: Key, draws: Vec3) -> Vec3:
    """Draws a place uniformly over the shape's length, area or volume."""
    form = region.closed_form
    if form == LINE:
        return vector(region.extent) * (draws.x - 0.5)
    if form == BOX:
        return vector(region.extent) * (draws - 0.5)
    if form == FROM_TABLE:
        chosen = words(draws.x * len(points))
        place = fma(points.step[chosen], draws.y, points.start[chosen])
        return fma(points.out[chosen], draws.z, place)
    if form == SPHERE and not region.flat:
        # The greatest of three draws is spread like the cube root of one.
        depth = maximum(draws.z, maximum(uniform(key, SHAPE + 3), uniform(key, SHAPE + 4)))
        return on_sphere(fma(draws.x, 2.0, -1.0), draws.y) * (depth * region.radius)
    if form == CONE and region.flat:
        return vector(region.side) * (fma(draws.y, 2.0, -1.0) * region.radius)
    way = vector(region.plane_x) * cosine(draws.y) + vector(region.plane_y) * sine(draws.y)
    return way * ((floats(1.0) if form == RING else sqrt(draws.x)) * region.radius)


def spawn_points(emitter: Emitter, preset: Preset, stream: Stream) -> SpawnPoints:
    shape, sheet, flat = SHAPES[emitter.shape], emitter.sheet, preset.space == "2d"
    if emitter.prop:
        on_prop = partial(_on_prop, preset, stream.bits())
        shape = Shape(shape.outline, on_prop, drape=partial(_draped, preset, emitter.prop))
    if sheet and sheet.rings:
        rings, (centres, edge, _) = [], _interior(shape, emitter, flat, sheet.rings)
        for number, (centre, away) in enumerate(zip(centres, normalised(centres), strict=True)):
            # A ring lies across the way that it is thrown.
            heading = np.multiply(emitter.direction, emitter.speed.start.middle or 1e-6)
            plane = _round_plane(heading + away * emitter.outward.middle, flat)
            radius = stream.between(*sheet.ring_radius)
            line = _circle(radius, sheet.points, plane)
            ring = _pieces([shape.drape(line, centre) if shape.drape else line], centre)
            ring.away, ring.ring_radius, ring.ring = away[:, None], radius, number
            ring.edge = np.broadcast_to(edge, len(centres))[number]
            rings.append(ring.columns)
        return SpawnPoints(np.hstack(rings))
    if sheet:
        table = _pieces(shape.outline(emitter, flat, sheet.points))
        table.edge = _near_ends(len(table)) * shape.has_ends
    elif shape.closed_form != FROM_TABLE:
        table = SpawnPoints.zeros(1)
    elif shape.interior:
        places, _, cell = shape.interior(emitter, flat, DENSE)
        table = SpawnPoints.zeros(len(places))
        table.start = (places - (cell / 2, cell / 2, 0)).T
        table.step[0] = table.out[1] = cell
    else:
        table = _pieces(shape.outline(emitter, flat, OUTLINE_PIECES))
        table.out = 0
    return table


def _interior(shape: Shape, emitter: Emitter, flat: bool, count: int) -> Interior:
    """Spreads places through a shape. If it is only a line, they lie along that line."""
    if shape.interior:
        return shape.interior(emitter, flat, count)
    places = np.concatenate([line.points[:-1] for line in shape.outline(emitter, flat, 2 * count)])
    return Interior(places[1::2], _near_ends(len(places))[1::2] * shape.has_ends)


def _on_prop(preset: Preset, seed: int, emitter: Emitter, _flat: bool, count: int) -> Interior:
    from firesim.geometry.contact import surface_places

    assert emitter.prop
    prop, spread_out = preset.props[emitter.prop], emitter.sheet is not None
    random = np.random.default_rng(seed)
    return Interior(
        *surface_places(prop, prop_seed(preset, emitter.prop), count, spread_out, random)
    )


def _draped(preset: Preset, name: str, ring: Line, centre: np.ndarray) -> Line:
    from firesim.geometry.contact import draped

    prop, seed = preset.props[name], prop_seed(preset, name)
    points, normals = draped(prop, seed, ring.points + centre, ring.normals)
    return Line(points - centre, normalised(normals))


def _near_ends(count: int) -> np.ndarray:
    return np.linspace(-1, 1, count) ** 4


def _pieces(lines: list[Line], centre: np.ndarray | float = 0) -> SpawnPoints:
    table = SpawnPoints.zeros(sum(len(line.points) - 1 for line in lines))
    table.start = np.concatenate([line.points[:-1] + centre for line in lines]).T
    table.step = np.concatenate([np.diff(line.points, axis=0) for line in lines]).T
    table.out = np.concatenate([line.normals[:-1] for line in lines]).T
    table.turn = np.concatenate([np.diff(line.normals, axis=0) for line in lines]).T
    return table


def _round_plane(direction: np.ndarray | tuple[float, ...], flat: bool) -> np.ndarray:
    """Two axes of the plane that round shapes lie in: across `direction`, or in 2D the picture."""
    return np.eye(3)[:2] if flat else frame(direction)[::2]


def _circle(radius: float, count: int, plane: np.ndarray) -> Line:
    angles = np.linspace(0, math.tau, count + 1)[:, None]
    normals = np.cos(angles) * plane[0] + np.sin(angles) * plane[1]
    return Line(normals * radius, normals)


def _divided(paths: list[np.ndarray], count: int, axis: tuple[int, ...] = FRONT) -> list[Line]:
    """Divides paths that run anticlockwise about `axis` into about `count` equal pieces."""
    distances = [np.cumsum([0, *np.linalg.norm(np.diff(path, axis=0), axis=1)]) for path in paths]
    total, done, lines = sum(along[-1] for along in distances) or 1, 0.0, []
    for path, along in zip(paths, distances, strict=True):
        share = round((done + along[-1]) / total * count) - round(done / total * count)
        done += along[-1]
        if share or len(paths) == 1:
            marks = np.linspace(0, along[-1], (share or count) + 1)
            points = np.stack([np.interp(marks, along, values) for values in path.T], axis=1)
            lines.append(Line(points, normalised(np.cross(np.gradient(points, axis=0), axis))))
    return lines


def _rim(emitter: Emitter, flat: bool, count: int) -> list[Line]:
    radius = emitter.radius * (emitter.shape != "point")
    return [_circle(radius, count, _round_plane(emitter.direction, flat))]


def _segment(emitter: Emitter, _: bool, count: int) -> list[Line]:
    return _divided([np.outer([-0.5, 0.5], emitter.extent)], count)


def _path(emitter: Emitter, _: bool, count: int) -> list[Line]:
    return _divided([np.array(emitter.path, float)], count)


def _rectangle(emitter: Emitter, flat: bool, count: int) -> list[Line]:
    x, y = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2
    corners = np.stack([x, y, 0 * x] if flat else [x, 0 * x, -y], axis=1)
    return _divided([corners * emitter.extent], count, FRONT if flat else UP)


def _contours(emitter: Emitter, _: bool, count: int) -> list[Line]:
    return _divided(_stencil(emitter).outlines(), count)


def _disc(emitter: Emitter, flat: bool, count: int) -> Interior:
    index, plane = np.arange(count)[:, None], _round_plane(emitter.direction, flat)
    ways = np.cos(index * GOLDEN_ANGLE) * plane[0] + np.sin(index * GOLDEN_ANGLE) * plane[1]
    area = index / max(count - 1, 1)
    return Interior(ways * np.sqrt(area) * emitter.radius, area[:, 0])


def _box(emitter: Emitter, _: bool, count: int) -> Interior:
    index, widest = np.arange(count), np.abs(emitter.extent).argmax()
    shares = (0.5 + index[:, None] * PLASTIC_STEPS) % 1 - 0.5
    shares[:, widest] = (index + 0.5) / count - 0.5
    return Interior(shares * emitter.extent, (2 * shares[:, widest]) ** 4)


def _pixels(emitter: Emitter, _: bool, count: int) -> Interior:
    picture, index = _stencil(emitter), np.arange(count)
    places = picture.filled()
    if count < DENSE:
        places = places[((index + index * PLASTIC_STEPS[0] % 1) / count * len(places)).astype(int)]
    return Interior(places, cell=picture.pixel)


def _stencil(emitter: Emitter) -> "Stencil":
    from firesim.effect.stencil import stencil

    assert emitter.image
    return stencil(emitter.image, emitter.extent.x)


SHAPES = {
    "point": Shape(_rim, lambda _, __, count: Interior(np.zeros((count, 3))), POINT),
    "line": Shape(_segment, None, LINE, has_ends=True),
    "box": Shape(_rectangle, _box, BOX),
    "disc": Shape(_rim, _disc, DISC),
    "ring": Shape(_rim, None, RING),
    "sphere": Shape(_rim, lambda ball, _, count: Interior(lattice(count) * ball.radius), SPHERE),
    "cone": Shape(_rim, _disc, CONE),
    "path": Shape(_path, has_ends=True),
    "image": Shape(_contours, _pixels),
    "outline": Shape(_contours),
}
