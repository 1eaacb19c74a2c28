"""Builds the props that are scattered pieces: stones, coals, forest litter and trees."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firesim.geometry.logs import Log, log_mesh
from firesim.geometry.mesh import (
    Mesh,
    cross,
    divisions,
    dot,
    grid_normals,
    grids,
    ramp,
    turned,
    unit,
    vectors,
    wobble,
)
from firesim.preset.prop import Prop
from firesim.preset.values import Vector

NOMINAL_STONE = 160.0  # the thickest piece, at the material's own size
GREYS = np.array([[1.0, 0.97, 1.0], [1.3, 1.0, 0.8]], np.float32)  # granite, and sandstone
FAINT = np.float32(0.45)  # a plane this far off does not count, and its power would be denormal
NUDGES = 14
RUBBLE = 3  # small stones to each large one of a ring
NOMINAL_COAL = 47.0  # the thickest piece, at the materials' own size
BED_HEIGHT = 0.13  # of the bed, in radii
ASH = 0.55  # the share of that which is ash
COALS_TO_A_BRAND, MOST_BRANDS = 200, 24
SPENT, CHARRED = 1.5, 0.5  # a brand's `char`, and its burn beyond that of its place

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


class Rocks(NamedTuple):
    centres: np.ndarray  # (3, count)
    radii: np.ndarray
    tint: np.ndarray  # (3, count)
    heat: np.ndarray


def stones(prop: Prop, pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    scale = prop.thickness.high / NOMINAL_STONE
    return rock_meshes("stone", ring(prop, random), scale, pitch, random)


def ring(prop: Prop, random: np.random.Generator) -> Rocks:
    """Lays out a ring of stones, spaced by their sizes, and then rubble in the gaps."""
    half, count, (thin, thick) = prop.half_extent(), prop.piece_count, prop.thickness
    radii = (thin + (thick - thin) * random.permutation(np.linspace(0, 1, count)) ** 1.5) / 2
    room = radii * random.uniform(0.85, 1.35, count)
    bearings = 2 * np.pi * ((room.cumsum() - room / 2) / room.sum() + random.uniform())
    radii *= 1 - 0.22 * np.sin(bearings).clip(0, 1)  # lower in front, to let the fire be seen
    out = random.normal(1, 0.055, count)
    small = count * RUBBLE
    bearings = np.r_[bearings, random.uniform(0, 2 * np.pi, small)]
    out = np.r_[out, random.normal(1.08, 0.2, small)]
    radii = np.r_[radii, thin * 0.1 * 4.5 ** random.uniform(0, 1, small) ** 2]
    lift = radii * random.uniform(-0.05, 0.28, len(radii))
    centres = vectors(np.cos(bearings) * out * half.x, lift, np.sin(bearings) * out * half.z)
    centres[::2] = _nudged_apart(centres[::2], radii.astype(np.float32))
    return Rocks(centres, radii, stone_tints(len(radii), random), np.zeros(len(radii)))


def _nudged_apart(places: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Discs that overlap push each other aside, and the smaller gives way more."""
    apart = radii[:, None] + radii
    giving = radii**2 / (radii[:, None] ** 2 + radii**2)
    for _ in range(NUDGES):
        offsets = places[:, :, None] - places[:, None]
        distances = np.sqrt(np.square(offsets).sum(axis=0)) + 1e-6
        pushes = np.maximum(apart / distances - 1, 0) * giving
        places = places + 0.5 * (offsets * pushes).sum(axis=2)
    return places


def stone_tints(count: int, random: np.random.Generator) -> np.ndarray:
    sandy = random.uniform(0, 1, count) ** 1.5
    tints: np.ndarray = GREYS[0][:, None] + (GREYS[1] - GREYS[0])[:, None] * sandy
    tints *= np.exp(random.normal(0, 0.35, count))
    return tints


def rock_meshes(
    material: str, rocks: Rocks, scale: float, pitch: float, random: np.random.Generator
) -> Iterator[Mesh]:
    """Builds rocks, with one grid for those of a size. `pitch` does not change their shapes."""
    count, cuts = len(rocks.radii), 22 if material == "stone" else 9
    planes = unit(random.normal(size=(3, cuts, count))) / random.uniform(0.5, 0.95, (cuts, count))
    if material == "coal":  # wood breaks into blocks
        faces = np.vstack([np.eye(3), -np.eye(3)]).T[..., None] + random.normal(
            0, 0.24, (3, 6, count)
        )
        planes[:, :6] = faces / random.uniform(0.3, 0.65, (6, count))
    sharpness = np.exp(random.uniform(np.log(14), np.log(60), count))
    stretch = random.uniform((1.0, 0.62, 0.75), (1.5, 1.0, 1.1), (count, 3)).T * rocks.radii
    if material == "coal":  # and into flakes and splinters
        stretch *= np.exp(random.normal(0, 0.25, (3, count)))
    angles = random.normal(0, (0.3 if material == "stone" else 0.6, 9), (count, 2)).T
    origins = random.uniform(0, 3000, (3, count))
    sides = ((3.4 if material == "stone" else 2.4) * rocks.radii / pitch).clip(4, 200)
    sides = 2 * np.rint(1.5 ** np.rint(np.log(sides / 2) / np.log(1.5))).astype(int) + 1
    for side in np.unique(sides).tolist():
        chosen = sides == side

        def own(values: np.ndarray, chosen: np.ndarray = chosen) -> np.ndarray:
            return values[..., chosen, None, None].astype(np.float32)

        places, normals = _sliced(_sphere(side)[:, None], own(planes), own(sharpness))
        pattern = places * own(stretch)
        places, normals = (
            turned(turned(part, own(angles[0]), 2), own(angles[1]), 1)
            for part in (pattern, unit(normals / own(stretch)))
        )
        yield grids(
            material,
            places + own(rocks.centres),
            normals,
            pattern / scale + own(origins),
            scale=scale,
            tint=own(rocks.tint),
            heat=own(rocks.heat),
            relief=own(rocks.radii) * 0.1,
            bark=ramp(0.4, 0.0, (places[1] + own(rocks.centres[1])) / own(rocks.radii)),
        )


def _sphere(side: int) -> np.ndarray:
    """The octahedral map: a square whose border folds shut beneath, with no crowded poles."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    y = 1 - np.abs(u) - np.abs(v)
    fold = np.maximum(-y, 0)
    return unit(vectors(u - np.copysign(fold, u), y, v - np.copysign(fold, v)))


def _sliced(
    ways: np.ndarray, planes: np.ndarray, sharpness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The surface 1 = |p|^s + sum((plane . p)^s), along each way, and its gradient there."""
    alignment = dot(planes, ways[:, None])
    nearest = np.maximum(alignment.max(axis=0), 1)  # divided out, or the powers would overflow
    alignment = np.maximum(alignment / nearest, FAINT)
    weights, own = alignment ** (sharpness - 1), np.maximum(1 / nearest, FAINT) ** (sharpness - 1)
    total = (weights * alignment).sum(axis=0) + own / nearest
    normals = (planes * weights).sum(axis=1) + ways * own
    return ways * (total ** (-1 / sharpness) / nearest), normals


def coals(prop: Prop, pitch: float, random: np.random.Generator) -> Iterator[Mesh]:
    """Builds a heap of ash, the embers in it, and the burnt ends of logs."""
    half, scale = prop.half_extent(BED_HEIGHT), prop.thickness.high / NOMINAL_COAL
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
