"""Builds forest litter and trees from leaves and stems."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firesim.geometry.mesh import (
    Mesh,
    cross,
    grid_normals,
    grids,
    ramp,
    turned,
    unit,
    vectors,
    wobble,
)
from firesim.geometry.rocks import Rocks, rock_meshes, stone_tints
from firesim.preset.prop import Prop

NOMINAL_LEAF, NOMINAL_TRUNK = 38.0, 187.0  # the thickest pieces, at the materials' own size
DEAD = np.array([[0.055, 0.035, 0.02], [0.3, 0.19, 0.09]])  # the darkest and the palest
GREEN = np.array([[0.035, 0.07, 0.02], [0.2, 0.19, 0.08]])
BARE = 0.13  # the share of the litter's radius that has been trodden or burnt clear
FOREST = 5.5  # the furthest tree, in radii of the clearing
THICKET = 1.3  # and the nearest leaves
FINEST_SHADOW = 0.03  # the radius of a twig that a shadow map can show, in leaves
WILDER = 3.0  # how much taller grass is at the edge
BLADES = 12  # of grass, to a tuft
SPRAYS, LEAVES = 5, 20  # to a tree, and to a spray


class Leaf(NamedTuple):
    colors: np.ndarray
    tumble: float  # radians from level
    outline: tuple[tuple[float, float], ...]  # half its width, at places along its rib
    columns: int


FALLEN = Leaf(DEAD, 0.28, ((-1, 0.05), (-0.45, 0.52), (0.3, 0.47), (1, 0.01)), 3)
FOLIAGE = Leaf(GREEN / 2, 0.9, ((-1, 0.2), (0, 0.6), (1, 0.05)), 2)


class Stems(NamedTuple):
    """Thin tubes that wander: twigs, needles, grass, and trunks too."""

    roots: np.ndarray  # (3, count)
    lengths: np.ndarray
    radii: np.ndarray
    pitches: np.ndarray  # radians above level, at the root
    droop: float  # the share of that which is lost by the tip
    crook: float  # radians that it swerves at each joint
    tint: np.ndarray


def litter(prop: Prop, pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    half, count, (thin, thick) = prop.half_extent(), prop.piece_count, prop.thickness
    scale = thick / NOMINAL_LEAF

    def strewn(share: float, bare: float = BARE) -> np.ndarray:
        """Scatters places in drifts, more thinly far away, where the picture shrinks them."""
        tried = 3 * max(round(count * share), 1)
        out = bare ** (1 - random.uniform(0, 1, tried) ** 1.25) * random.normal(1, 0.09, tried)
        bearings = random.uniform(0, 2 * np.pi, tried)
        x, z = out * np.cos(bearings), out * np.sin(bearings)
        odds = wobble(random, x * 6, z * 6) + random.normal(0, 1, tried)
        kept = np.argsort(odds)[: tried // 3]
        return vectors(x[kept] * half.x, 2 * scale, z[kept] * half.z)

    def sized(roots: np.ndarray, spread: float) -> np.ndarray:
        return random.lognormal(0, spread, len(roots[0]))

    def grown(roots: np.ndarray) -> np.ndarray:
        """Away from the trodden middle, plants stand taller and leaves lie in heaps."""
        out = np.hypot(roots[0] / half.x, roots[2] / half.z)
        growth: np.ndarray = 1 + WILDER * ramp(0.2, 0.8, out)
        return growth

    roots = strewn(0.33, BARE * 1.15)
    radii = random.uniform(thin / 2, thick / 2, len(roots[0])) * grown(roots) ** 0.5
    yield leaves(roots, radii, FALLEN, random)
    for share, length, radius, joints, crook in (
        (0.035, 2.2, 0.05, 9, 0.2),
        (0.35, 0.8, 0.014, 3, 0.1),
    ):
        roots = strewn(share)
        sizes = sized(roots, 0.45) * thick
        pitches = random.exponential(0.08, len(sizes)).clip(0, 0.3)
        tint = _between(DEAD, len(sizes), random)
        twigs = Stems(roots, sizes * length, sizes * radius, pitches, 1.2, crook, tint)
        mesh = stems("leaf", twigs, joints, 3 + joints // 4, scale, random)
        yield mesh if radius > FINEST_SHADOW else _shadowless(mesh)
    roots = strewn(0.2 / BLADES, BARE * 1.7).repeat(BLADES, axis=1)
    roots[::2] += random.normal(0, thick * 0.25, roots[::2].shape) * grown(roots)
    sizes = sized(roots, 0.4) * thick * grown(roots)
    pitches, tint = random.uniform(0.6, 1.5, len(sizes)), _between(GREEN, len(sizes), random)
    yield stems(
        "leaf", Stems(roots, sizes, sizes * 0.02, pitches, 0.8, 0.2, tint), 4, 3, scale, random
    )
    roots = strewn(0.085, BARE * 0.85)
    radii = thin * 0.15 * 5 ** (random.uniform(0, 1, roots.shape[1]) ** 2.5)
    pebbles = Rocks(roots, radii, 0.75 * stone_tints(len(radii), random), 0 * radii)
    yield from rock_meshes("stone", pebbles, scale, 2 * pitch, random)


def trees(prop: Prop, _pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    """Trunks all round a clearing, with sprays of leaves on them and scrub between."""
    half, count, (thin, thick) = prop.half_extent(3), prop.piece_count, prop.thickness
    out = FOREST ** (random.uniform(0, 1, count) ** 0.7)
    bearings = 2 * np.pi * (np.arange(count) + random.uniform(-1, 1, count)) / count
    radii = thin * (thick / thin) ** random.uniform(0, 1, count) / 2
    roots = vectors(np.cos(bearings) * out * half.x, -0.3 * radii, np.sin(bearings) * out * half.z)
    heights = half.y * (2 * radii / thick) ** 0.4
    upright = np.pi / 2 - np.abs(random.normal(0, 0.07, count))
    tint = np.exp(random.normal(-0.9, 0.3, count)) * np.ones((3, 1))
    trunks = Stems(roots, heights, radii, upright, 0, 0.08, tint)
    yield stems("log", trunks, 12, 10, 3 * thick / NOMINAL_TRUNK, random)._replace(bark=1.0)

    sprays = roots.repeat(SPRAYS, axis=1) + random.normal(0, 2.2 * thick, (3, count * SPRAYS))
    sprays /= np.minimum(np.hypot(sprays[0] / half.x, sprays[2] / half.z) / THICKET, 1)
    sprays[1] = random.uniform(0, 1, count * SPRAYS) ** 2 * heights.repeat(SPRAYS) * 0.3
    spread = (0.3 * thick + 0.02 * np.hypot(sprays[0], sprays[2])).repeat(LEAVES)
    places = sprays.repeat(LEAVES, axis=1) + random.normal(0, 1, (3, len(spread))) * spread
    places[1] = np.abs(places[1])
    radii = spread * random.uniform(0.3, 0.75, len(spread))
    yield _shadowless(leaves(vectors(*places), radii, FOLIAGE, random))


def leaves(centres: np.ndarray, radii: np.ndarray, sort: Leaf, random: np.random.Generator) -> Mesh:
    """Builds leaves, each folded along its rib and curled."""
    count, (colors, tumble, outline, columns) = len(radii), sort
    along, widths = np.array(outline, np.float32).T[..., None]
    across = widths * np.linspace(-1, 1, columns, dtype=np.float32)
    curl, fold, twist = random.normal(0, 0.4, (3, count, 1, 1))
    flat = vectors(
        across, curl * along * along + fold * np.abs(across) + twist * along * across, along
    )
    flat += random.normal(0, 0.06, flat.shape)
    flat *= radii[:, None, None]
    tilt, heading = random.normal(0, (tumble, 9), (count, 2)).T[..., None, None]
    places = turned(turned(flat, tilt, 0), heading, 1) + centres[..., None, None]
    scale = float(radii.mean()) / (NOMINAL_LEAF / 3)
    tint = _between(colors, count, random)[..., None, None]
    return grids("leaf", places, grid_normals(places), places / scale, scale=scale, tint=tint)


def stems(
    material: str, each: Stems, joints: int, sides: int, scale: float, random: np.random.Generator
) -> Mesh:
    count, shares = len(each.radii), np.linspace(0, 1, joints)
    swerves = random.normal(0, each.crook, (2, count, joints)).cumsum(axis=2)
    headings = random.uniform(0, 2 * np.pi, (count, 1)) + swerves[0]
    pitches = each.pitches[:, None] * (1 - each.droop * shares) + 0.2 * swerves[1]
    ways = vectors(
        np.cos(headings) * np.cos(pitches), np.sin(pitches), np.sin(headings) * np.cos(pitches)
    )
    spines = (ways.cumsum(axis=2) - ways[..., :1]) * (each.lengths / (joints - 1))[:, None]
    spines[1] = np.abs(spines[1])
    level = vectors(-np.sin(headings), 0, np.cos(headings))
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False, dtype=np.float32)
    normals = level[..., None] * np.cos(angles) + unit(cross(ways, level))[..., None] * np.sin(
        angles
    )
    radii = each.radii[:, None] * (1 - 0.55 * shares) * random.uniform(0.9, 1.1, (count, joints))
    radii[:, 0] *= 1.35
    places = (spines + each.roots[..., None])[..., None] + normals * radii[..., None]
    pattern = places[[0, 2, 1]] / scale  # a trunk's grain runs up
    tint = each.tint[..., None, None]
    return grids(material, places, normals, pattern, scale=scale, closed=True, tint=tint)


def _shadowless(mesh: Mesh) -> Mesh:
    return mesh._replace(casters=mesh.casters[:, :0])


def _between(colors: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    shades: np.ndarray = (
        colors[0][:, None] + (colors[1] - colors[0])[:, None] * random.uniform(0, 1, count) ** 2
    )
    return shades
