"""Builds the plain solids, each about its own centre with y along its axis."""

import math
from collections.abc import Iterator

import numpy as np

from firesim.geometry.mesh import Mesh, divisions, grid_normals, grids, ramp, unit, vectors, wobble
from firesim.preset.prop import Prop
from firesim.preset.values import Vector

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


def extent(prop: Prop) -> Vector:
    return Vector(*map(abs, prop.size)) if prop.size else Vector(SIDE, SIDE, SIDE)


def length(prop: Prop) -> float:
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
    return _rounded(prop, length(prop), pitch)


def _rounded(prop: Prop, straight: float, pitch: float) -> Iterator[Mesh]:
    radius = prop.reach
    arc = np.linspace(1e-3, np.pi / 2, divisions(1.6 * radius, pitch, 12, MOST // 2))
    middle = np.linspace(-0.5, 0.5, divisions(straight, pitch, 2, MOST))[1:-1] * straight
    cap = radius * np.cos(arc) + max(straight / 2, 1e-3 * radius)
    radii = radius * np.r_[np.sin(arc), np.ones_like(middle), np.sin(arc)[::-1]]
    return _turned_on_a_lathe(prop, radii, np.r_[-cap, middle, cap[::-1]], pitch)


def cylinder(prop: Prop, pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    tall, stops = length(prop), np.array(prop.profile or [(0.0, 1.0)])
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
