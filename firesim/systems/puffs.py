"""Draws each particle as a billow of thousands of dots, which exist only while it is drawn."""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, Record, Triple, VectorField
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    lane,
    maximum,
    sqrt,
    vec3,
    where,
    words,
)
from firesim.effect.compile import Baking, Kind
from firesim.effect.components import Particles, key_of
from firesim.effect.placing import Basis, frame_of, placed, scale_of, turned
from firesim.maths.curves import Track, follow, mean_so_far, steady, track
from firesim.maths.elementary import saturate
from firesim.maths.random import Stream, slot, uniform3
from firesim.maths.vector import cross, dot, normalised, on_sphere, rotate, unit, vector
from firesim.maths.waves import Waves, curl, lattice, octave, together
from firesim.renderer.draw.camera import Camera, project, splat_blur, visibility
from firesim.renderer.draw.compose import (
    DrawList,
    Glow,
    Paint,
    Viewing,
    age_of,
    color_of,
    emission,
    glow_of,
    opacity,
    rewound,
    size_of,
    write_splat,
)
from firesim.renderer.raster.splats import put_ellipse

LOBES, BUDS = 10, 7
SURPLUS = 1.7  # dots laid out for each that is kept; the rest lie buried in other buds
BUMP, BUMP_HEIGHT = 0.17, 0.06  # in radii of the puff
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
    """Lays out a puff of radius 1 on three levels of spheres: lobes, buds and bumps.

    Random dots would stipple, while a lattice tiles into a smooth skin that can be lit like a
    surface. The count is a multiple of `LANES`, and the shape is the same for any count.
    """
    count = max(points // LANES, 1) * LANES
    centres, radii = _buds(stream)
    # Dots are dealt out by area, so that all are about the same size.
    areas = 4 * math.pi * radii**2
    dealt = np.diff(np.rint(areas.cumsum() / areas.sum() * count * SURPLUS).astype(int), prepend=0)
    normals = np.concatenate([lattice(dots) for dots in dealt if dots])
    owners = np.arange(len(radii)).repeat(dealt)
    places = centres[owners] + normals * radii[owners, None]
    clearance = _clearance(places, owners, centres, radii)
    kept = np.sort(np.argsort(-clearance, kind="stable")[:count])
    kept = kept[_spatial_order(places[kept])]
    places, normals, clearance = places[kept], normals[kept], clearance[kept]

    gap = math.sqrt(areas.sum() / (count * SURPLUS))
    heights, slopes = _bumps(places, min(BUMP / (4 * gap), 1))
    depth = np.sqrt((places * places).sum(axis=1))
    openness = np.clip((depth - 0.3) / 0.6, 0, 1) * np.clip(0.65 + clearance / 0.2, 0, 1)
    openness *= 1 + 0.5 * heights
    dots = Billow.zeros(count)
    dots.place = (places + normals * (heights * BUMP_HEIGHT)[:, None]).T
    dots.normal = normalised(normals - slopes * BUMP_HEIGHT).T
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


def _clearance(
    places: np.ndarray, owners: np.ndarray, centres: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """How far each dot is from the nearest other bud; negative inside it."""
    x, y, z = places.T.astype(np.float32, order="C")
    clearance = np.ones(len(places), np.float32)
    for bud, (a, b, c, radius) in enumerate(np.column_stack([centres, radii]).tolist()):
        distance = np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) - radius
        np.minimum(clearance, distance, out=clearance, where=owners != bud)
    return clearance


def _spatial_order(places: np.ndarray) -> np.ndarray:
    """Orders dots so that neighbours are near each other, by a k-d tree of packets."""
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


def _bumps(places: np.ndarray, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """Computes round bumps with sharp creases between them: heights about 0, and gradients."""
    numbers = lattice(14)[:7] * (math.pi / BUMP) * np.linspace(0.8, 1.25, 7)[:, None]
    phases = (places[:, None] * numbers).sum(axis=2) + np.arange(7)
    wave = np.sin(phases).sum(axis=1) * 0.4
    slopes = (np.cos(phases)[..., None] * numbers).sum(axis=1) * (0.4 * np.sign(wave))[:, None]
    return (np.abs(wave) - 0.6) * strength, slopes * strength


POSE, SWIRL = slot("pose"), slot("swirl")
SWIRLS: tuple[tuple[float, float, float], ...]  # each octave's size and strength in radii; churn
SWIRLS = (1.4, 1, 0.2), (0.5, 0.5, 0.4)
PUFFS_APART = 40.0  # radii between the places where two look up their swirls, at most
SILHOUETTE = 2.3  # the area that a billow of radius 1 covers
SHADE = 0.3  # of the light, what reaches the bottom of a crevice
SKIN_OPEN, SKIN_BLOTCHES = 1.3, 0.25  # how far the skin cools open ground, and how unevenly
GHOSTS_APART = 0.25  # radii of a dot
LEAN = 0.25  # radii; a puff this near the axis rolls its own way


class Cloud(Record):
    density: float
    thickness: float  # of a dot through the skin, as a share of its width
    skin: Track
    fray: Track
    spin: Track  # turns a second
    swirls: Waves
    axis: Triple  # puffs roll away from the upright line through this


class Puff(NamedTuple):
    cloud: Cloud
    dots: Billow


def bake(baking: Baking) -> Kind | None:
    if not (puff := baking.emitter.puff):
        return None
    stream, dots = baking.stream("look"), billow(puff.points, puff.overlap, baking.stream("billow"))
    cloud = Cloud(
        density=puff.density,
        thickness=1 - puff.flatness,
        skin=steady("skin", puff.skin, puff.skin_over_life),
        fray=steady("fray", puff.fray, puff.fray_over_life),
        spin=track("spin", baking.emitter.spin, 1 / 360),
        swirls=together([wave for swirl in SWIRLS for wave in octave(stream, *swirl, None)]),
        axis=baking.dynamics.forces.centre,
    )
    return Kind(Puff(cloud, dots), splats=len(dots), cost=len(dots))


@inline
def first_lane(value: Floats) -> Floats:
    return floats(lane(value, 0))


@inline
def first_vector(value: Vec3) -> Vec3:
    return vec3(first_lane(value.x), first_lane(value.y), first_lane(value.z))


@inline
def rolled(axes: tuple[Vec3, Vec3, Vec3], way: Vec3) -> Vec3:
    return fma(axes[0], way.x, fma(axes[1], way.y, axes[2] * way.z))


@inline
def flattened(thickness: float, camera: Camera, a: Vec3, b: Vec3) -> Vec3:
    """The ellipse of a dot of radius 1: a ball that thick, and a disc on the radii `a` and `b`."""
    right, down = vector(camera.right), -vector(camera.up)
    ax, ay, bx, by = dot(a, right), dot(a, down), dot(b, right), dot(b, down)
    disc = vec3(fma(ax, ax, bx * bx), fma(ax, ay, bx * by), fma(ay, ay, by * by))
    return fma(disc, 1.0 - thickness * thickness, vec3(1.0, 0.0, 1.0) * (thickness * thickness))


@kernel
def draw_puffs(
    puff: Puff, viewing: Viewing, particles: Particles, out: DrawList, first: int, last: int
) -> None:
    """Draws puffs. The lanes are the dots of one puff, and the range counts the dots of all."""
    (cloud, dots), (look, camera, solids, moment, _), count = puff, viewing, len(puff.dots)
    for one in range(first // count, (last + count - 1) // count):
        key, (seconds, life, behind, alive) = key_of(particles, one), age_of(moment, particles, one)
        color, alpha = color_of(look, particles, one, key, life)
        middle = rewound(particles.body.position[one], particles.body.previous[one], behind)
        key, middle = (words(lane(key[0], 0)), words(lane(key[1], 0))), first_vector(middle)
        seconds, life = first_lane(seconds), first_lane(life)
        color, alpha = first_vector(color), first_lane(where(alive, alpha, 0.0))
        radius = first_lane(size_of(look, particles, one, key, life)) * 0.5
        intensity = first_lane(glow_of(look, particles, one, key, life).intensity)
        origin, axes = frame_of(look.placing, particles, one)
        frame, fray = Basis(first_vector(origin), first_vector(axes)), follow(cloud.fray, key, life)
        skin = follow(cloud.skin, key, life)
        width, shrink = radius * scale_of(frame), 1.0 / scale_of(frame)
        mass = width * width * alpha * (SILHOUETTE * cloud.density)

        # It starts any way up, and rolls like the rim of a smoke ring: up inside, down outside.
        draws, patch = uniform3(key, POSE), uniform3(key, SWIRL) * PUFFS_APART
        pole = on_sphere(fma(draws.x, 2.0, -1.0), draws.y)
        aside = vec3(middle.x - cloud.axis[0], 0.0, middle.z - cloud.axis[2])
        axle = unit(cross(vec3(0.0, 1.0, 0.0), unit(aside + pole * (radius * LEAN))))
        turns = mean_so_far(cloud.spin, key, life) * seconds
        x = rotate(rotate(vec3(1.0, 0.0, 0.0), pole, draws.z), axle, turns)
        y = rotate(rotate(vec3(0.0, 1.0, 0.0), pole, draws.z), axle, turns)
        pose = x, y, cross(x, y)

        for row in range(max(first, one * count), min(last, (one + 1) * count), LANES):
            at = row - one * count
            point, normal, openness = dots.place[at], dots.normal[at], dots.openness[at]
            if cloud.thickness < 1.0:  # two ghosts in the skin show how the swirls stretch it
                across, gap = dots.tangent[at], dots.radius[at] * GHOSTS_APART
                along, here = cross(normal, across), point + patch
                swirl = curl(cloud.swirls, here, seconds)
                beside = curl(cloud.swirls, fma(across, gap, here), seconds)
                ahead = curl(cloud.swirls, fma(along, gap, here), seconds)
                across = turned(frame, fma(beside - swirl, fray / gap, rolled(pose, across)))
                along = turned(frame, fma(ahead - swirl, fray / gap, rolled(pose, along)))
                shape = flattened(cloud.thickness, camera, across * shrink, along * shrink)
            else:
                swirl, shape = curl(cloud.swirls, point + patch, seconds), vec3(1.0, 0.0, 1.0)
            place = fma(fma(swirl, fray, rolled(pose, point)), radius, middle)
            normal = rolled(pose, normal)
            if look.placing.active:
                place, normal = placed(frame, place), turned(frame, normal) * shrink
            (centre, scale), area = project(camera, place), mass * dots.share[at]
            blur = dots.radius[at] * width * scale * (fray + 1.0)
            # As opaque as a round one, or the skin would look like silk: clear, with dense folds.
            spread = sqrt(maximum(shape.x * shape.z - shape.y * shape.y, 0.0))
            depth = area * spread * scale * scale * visibility(camera, solids, place)
            shape = fma(shape, blur * blur, vec3(1.0, 0.0, 1.0) * splat_blur(camera.lens, centre.z))
            depth /= put_ellipse(out.splats, row, camera.canvas, centre, shape, False, depth > 0.0)
            warmth = saturate(1.0 - skin * fma(swirl.x, SKIN_BLOTCHES, openness * SKIN_OPEN))
            light = emission(look, key, life, seconds, color, Glow(intensity, warmth))
            shaded = color * fma(openness, 1.0 - SHADE, SHADE)
            write_splat(look, out, row, Paint(place, shaded, light, opacity(look, depth), area))
            out.lit.normal[row] = normal
