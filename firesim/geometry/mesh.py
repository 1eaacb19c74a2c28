"""Defines the triangle mesh and the tools that all shapes share, and builds the plain solids.

Vectors lie along the first axis, so `places[1]` is every y.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from firesim.preset.prop import Prop
from firesim.preset.values import Vector

Values = np.ndarray | float | Sequence[float]

CASTER_STRIDE = 2

SIDE = 100.0  # of a box with no `size`, and the length of a capsule or cylinder
MOST = 160  # vertices along one side
SECTORS = 200  # of a plane, whose cells grow with their distance from its centre
EVEN, HORIZON = 90, 40_000  # in pitches: where they start to grow, and where the plane ends
LEVEL = 0.75  # the least y in the normal of a floor
RELIEF = 8  # units of the pattern
BEVEL = 1.2  # pitches; an edge that is a little round catches the light, as real ones do
POOL, RIM = 0.24, 0.06  # how deep, and how uneven, in radii
MENISCUS = 0.05  # how far the pool climbs the wick
DRIPS = 4  # there are fewer than this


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


def extent(prop: Prop) -> Vector:
    return Vector(*map(abs, prop.size)) if prop.size else Vector(SIDE, SIDE, SIDE)


def capsule_length(prop: Prop) -> float:
    """Between the ends of a cylinder, or between the centres of a capsule's."""
    return math.hypot(*prop.size) if prop.size else SIDE


def plane(prop: Prop, pitch: float, _random: np.random.Generator) -> Iterator[Mesh]:
    step = 2 * np.pi / SECTORS
    radii = EVEN * pitch * np.sinh(np.arange(1e-3, math.asinh(HORIZON / EVEN), step))
    places = _lathe(radii, 0 * radii, SECTORS)
    mesh = _mesh(prop, places, vectors(0, 1, 0)[:, None, None], closed=True)
    yield mesh._replace(spacing=np.hypot(mesh.places[0], mesh.places[2]) * step)


def sphere(prop: Prop, pitch: float, _random: np.random.Generator) -> Iterator[Mesh]:
    return _rounded(prop, 0.0, pitch)


def capsule(prop: Prop, pitch: float, _random: np.random.Generator) -> Iterator[Mesh]:
    return _rounded(prop, capsule_length(prop), pitch)


def _rounded(prop: Prop, straight: float, pitch: float) -> Iterator[Mesh]:
    radius = prop.reach
    arc = np.linspace(1e-3, np.pi / 2, divisions(1.6 * radius, pitch, 12, MOST // 2))
    middle = np.linspace(-0.5, 0.5, divisions(straight, pitch, 2, MOST))[1:-1] * straight
    cap = radius * np.cos(arc) + max(straight / 2, 1e-3 * radius)
    radii = radius * np.r_[np.sin(arc), np.ones_like(middle), np.sin(arc)[::-1]]
    return _turned_on_a_lathe(prop, radii, np.r_[-cap, middle, cap[::-1]], pitch)


def cylinder(prop: Prop, pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    tall, stops = capsule_length(prop), np.array(prop.profile or [(0.0, 1.0)])
    shares = np.linspace(0, 1, divisions(tall, pitch, 12, 2 * MOST))
    side = np.maximum(np.interp(shares, *stops.T), 1e-3) * prop.reach
    inwards = np.linspace(1e-3, 0.98, divisions(prop.reach, pitch, 6, MOST // 4))
    radii = np.r_[inwards * side[0], side, inwards[::-1] * side[-1]]
    heights = (np.r_[0 * inwards, shares, 0 * inwards + 1] - 0.5) * tall
    if prop.material == "wax":
        places = melted(_lathe(radii, heights, _sectors(radii, pitch / 2)), side[-1], random)
        yield _mesh(prop, places, grid_normals(places, closed=True), closed=True)
    else:
        yield from _turned_on_a_lathe(prop, radii, heights, pitch)


def box(prop: Prop, pitch: float, _random: np.random.Generator) -> Iterator[Mesh]:
    half = np.array(extent(prop), np.float32) / 2 + 1e-3 * pitch
    bevel = min(BEVEL * pitch, float(half.min()) / 2)
    core = (half - bevel)[:, None, None]
    marks = [
        np.r_[-end, np.linspace(bevel - end, end - bevel, divisions(end, pitch, 2, MOST)), end]
        for end in half.tolist()
    ]
    for axis in range(3):
        first, second = np.meshgrid(marks[(axis + 1) % 3], marks[(axis + 2) % 3])
        for end in (-half[axis], half[axis]):
            face = np.roll(vectors(end, first, second), axis, axis=0)
            normals = unit(face - face.clip(-core, core))
            mesh = _mesh(prop, face.clip(-core, core) + normals * bevel, normals, closed=False)
            yield mesh._replace(spacing=2 * max(pitch, float(half.max()) / MOST))


def _sectors(radii: np.ndarray, pitch: float) -> int:
    return divisions(2 * np.pi * radii.max(), pitch, 32, 2 * MOST)


def _lathe(radii: np.ndarray, heights: np.ndarray, sectors: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, sectors, endpoint=False)
    return vectors(
        radii[:, None] * np.sin(angles), heights[:, None], radii[:, None] * np.cos(angles)
    )


def _turned_on_a_lathe(
    prop: Prop, radii: np.ndarray, heights: np.ndarray, pitch: float
) -> Iterator[Mesh]:
    places = _lathe(radii, heights, _sectors(radii, pitch))
    yield _mesh(prop, places, grid_normals(places, closed=True), closed=True)


def _mesh(prop: Prop, places: np.ndarray, normals: np.ndarray, closed: bool) -> Mesh:
    scale = prop.pattern_size
    pattern = patterned(prop, places) / scale
    parts = (part[:, None] for part in (places, normals, pattern))
    mesh = grids(prop.material, *parts, scale=scale, closed=closed, relief=RELIEF * scale)
    # Coarser triangles would bridge a wall's joints, and shadow them in blots.
    return mesh._replace(casters=mesh.triangles) if prop.material == "brick" else mesh


def patterned(prop: Prop, places: np.ndarray) -> np.ndarray:
    """Wood's grain runs along the axis of what is round, and the longest side of a box."""
    if prop.shape == "plane" and abs(prop.normal.y) < LEVEL:  # a wall, whose courses lie level
        places = places[[0, 2, 1]]
    if prop.material != "wood":
        return places
    grain = {"box": int(np.argmax(extent(prop))), "plane": 0}.get(prop.shape, 1)
    return np.roll(places, 2 - grain, axis=0)


def melted(places: np.ndarray, radius: float, random: np.random.Generator) -> np.ndarray:
    """Deforms a wax cylinder into a used candle, with a pool, an uneven rim and drips."""
    x, y, z = places
    out, angles = np.hypot(x, z) / radius, np.arctan2(x, z)
    below = (y.max() - y) / radius
    swell = np.zeros_like(out)
    sag = RIM * (1.2 + wobble(random, np.cos(angles) * 0.22, np.sin(angles) * 0.22))
    sag += 0.15 * RIM * wobble(random, np.cos(angles) * 1.1, np.sin(angles) * 1.1)
    for _ in range(random.integers(DRIPS)):
        way = random.uniform(0, 2 * np.pi) + 0.025 * wobble(random, below * 0.6)
        run, width = random.uniform(0.3, 1.8), random.uniform(0.09, 0.15)
        aside = (2 - 2 * np.cos(angles - way)) / width**2
        bead = np.exp(-(((below - run) / (1.8 * width)) ** 2))
        thickness = np.maximum(0.3 * ramp(run + width, run, below), bead)
        swell = np.maximum(swell, width * np.sqrt(np.maximum(thickness - 0.5 * aside, 0)))
        sag += 0.5 * RIM * np.exp(-aside / 9)
    shoulder = 0.045 * ramp(0.2, 0, below) ** 3
    widening = 1 + (0.8 * swell - shoulder) * ramp(0.8, 1, out)
    wall = ramp(0.55, 0.97, out)
    drop = (POOL * (1 - wall) + sag * wall - MENISCUS * np.exp(-out / (2 * MENISCUS))) * ramp(
        1.2, 0, below
    )
    return vectors(x * widening, y - (drop - POOL * ramp(1.2, 0, below)) * radius, z * widening)
