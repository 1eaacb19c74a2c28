"""Builds a bed of coals: a heap of ash, the embers in it, and the burnt ends of logs."""

from collections.abc import Iterator

import numpy as np

from firesim.geometry.logs import log_mesh
from firesim.geometry.mesh import Mesh, divisions, grid_normals, grids, ramp, vectors, wobble
from firesim.geometry.rocks import Rocks, rock_meshes
from firesim.geometry.woodpile import Log
from firesim.preset.prop import Prop
from firesim.preset.values import Vector

NOMINAL_COAL = 47.0  # the thickest piece, at the materials' own size
HEIGHT = 0.13  # of the bed, in radii
ASH = 0.55  # the share of that which is ash
COALS_TO_A_BRAND, MOST_BRANDS = 200, 24
SPENT, CHARRED = 1.5, 0.5  # a brand's `char`, and its burn beyond that of its place


def coals(prop: Prop, pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    half, scale = prop.half_extent(HEIGHT), prop.thickness.high / NOMINAL_COAL
    yield from rock_meshes("coal", _embers(prop, half, random), scale, pitch, random)
    yield _ash(half, scale, pitch, random)
    for _ in range(min(prop.piece_count // COALS_TO_A_BRAND, MOST_BRANDS)):
        brand = log_mesh(_brand(prop, half, random), prop.reach, SPENT, pitch, random)
        yield brand._replace(burn=CHARRED)


def _mound(out: np.ndarray | float) -> np.ndarray:
    """The bed's height, as a share, at a distance from its middle in radii."""
    share: np.ndarray = np.exp(-3 * np.square(out))
    return share


def _embers(prop: Prop, half: Vector, random: np.random.Generator) -> Rocks:
    """Scatters many small embers and a few large ones, with some glowing strays at the edge."""
    count, (thin, thick) = prop.piece_count, prop.thickness
    out = np.sqrt(-np.log1p(-0.97 * random.uniform(0, 1, count))) * 0.66
    bearings = random.uniform(0, 2 * np.pi, count)
    radii = thin * (thick / thin) ** (random.uniform(0, 1, count) ** 2.6) / 2
    lift = half.y * _mound(out) * random.uniform(ASH, 1, count)
    lift += radii * random.uniform(-0.1, 0.45, count) + thin * 0.2
    x, z = np.cos(bearings) * out, np.sin(bearings) * out
    is_stray = random.uniform(0, 1, count) < 0.05 * (radii < thin)
    heat = random.normal(0, 0.1, count) + 0.13 * wobble(random, x * 2, z * 2) + 0.5 * out * is_stray
    ashen = np.exp(random.normal(0.05, 0.36, count)) * np.ones((3, 1))
    return Rocks(vectors(x * half.x, lift, z * half.z), radii, ashen, heat)


def _ash(half: Vector, scale: float, pitch: float, random: np.random.Generator) -> Mesh:
    """Builds the heap of ash, whose ragged rim dips under the ground."""
    reach = max(half.x, half.z)
    out = np.linspace(1, 1e-3, divisions(reach, 1.5 * pitch, 4, 100), dtype=np.float32)[:, None]
    angles = np.linspace(0, 2 * np.pi, divisions(4 * reach, 1.5 * pitch, 12, 300), endpoint=False)
    sin, cos = np.sin(angles), np.cos(angles)
    rim = 0.9 + 0.06 * wobble(random, sin, cos)
    x, z = out * sin * rim, out * cos * rim
    height = ASH * _mound(out * rim) + 0.06 * wobble(random, x * 3, z * 3) - 0.2 * ramp(0.8, 1, out)
    places = vectors(x * half.x, height * half.y, z * half.z)[:, None]
    normals = grid_normals(places, closed=True)
    return grids(
        "earth", places, normals, places / scale, scale=scale, closed=True, relief=6 * scale
    )


def _brand(prop: Prop, half: Vector, random: np.random.Generator) -> Log:
    """What is left of a log that has burnt through, and lies on the embers."""
    radius = prop.thickness.high * random.uniform(0.13, 0.33)
    out, bearing = random.uniform(0.3, 0.8), random.uniform(0, 2 * np.pi)
    heading = bearing + random.normal(0, 1.0)
    middle = np.array([np.cos(bearing) * half.x, np.sin(bearing) * half.z]) * out
    way = np.array([np.cos(heading), np.sin(heading)]) * radius * random.uniform(2.5, 5.5)
    foot, head = (
        np.array([x, half.y * _mound(np.hypot(x / half.x, z / half.z)) + radius * lift, z])
        for (x, z), lift in ((middle + way, 0.4), (middle - way, random.uniform(0.4, 1.6)))
    )
    return Log(foot, head, radius)
