"""Lights the smoke that rays have met: by the sun, by the sky, and by the fire."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, Record, Triple, VectorField
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    maximum,
    minimum,
    some,
    sqrt,
    vec3,
    where,
    write,
)
from firesim.backend.threads import Pool
from firesim.fluid.grids import (
    GRAIN,
    Cells,
    Fields,
    as_cells,
    cell_count,
    coarse_place,
    place_of,
    sample,
)
from firesim.fluid.noise import Sets, billow, billow_slope
from firesim.fluid.solver import COARSE
from firesim.fluid.volume import VolumeCells
from firesim.maths.elementary import exp
from firesim.maths.vector import dot, unit, vector
from firesim.renderer.draw.lighting import Lamp
from firesim.renderer.smoke.march import (
    BANDS,
    BUD_HEIGHT,
    BUDS,
    GRIT,
    GRIT_HEIGHT,
    LOBE_HEIGHT,
    LOBES,
    Eye,
    Ray,
    Rays,
    band,
    extinction,
    ray_at,
    sets_near,
    span_in,
)

BEAMS = 4  # the sun, and three parts of the sky
MOST_LAMPS = 4
TAPS, FIRST_TAP = 3, 0.45  # samples of the billows towards the sun, and cells that the first spans
RELIEF = 0.9  # how much a normal turned to or from a light changes it, in thick smoke
SOAKING = 0.12  # how thick the smoke is to light that has scattered many times
SKY_SHADOW = 0.22  # and to the light of the sky, which comes from a wide patch
SILVER = 1.15  # how brightly thin smoke shines straight against the sun


class Lighting(Record):
    """In a volume's cells."""

    beams: Annotated[Any, (Lamp.dtype, BEAMS)]
    lamp_count: int
    lamps: Annotated[Any, (Lamp.dtype, MOST_LAMPS)]
    firelight: Triple
    soot: Triple
    dust: Triple


def shadows(grids: VolumeCells, lighting: Lighting, pool: Pool) -> np.ndarray:
    """Half-size cells of the optical depth towards each beam."""
    high, wide, deep, _ = grids.medium.shape
    depths = pool.arrays.empty((BEAMS, high, wide, deep + -deep % LANES), np.float32)
    pool.rows(cast_shadows, depths[0].size, GRAIN // 16, lighting, grids.medium, depths)
    return as_cells(depths[..., :deep])


@inline
def optical_depth(medium: np.ndarray, place: Vec3, way: Vec3, growth: float) -> Floats:
    """From a place in the half-size grid, out of it. Each step is longer than the last."""
    (at, end), total, step = span_in(medium, Ray(place, way)), floats(0.0), floats(0.8)
    at = maximum(at, 0.0)
    while some(at < end):
        crossed = maximum(minimum(step, end - at), 0.0)
        total = fma(sample(medium, fma(way, fma(crossed, 0.5, at), place))[0].x, crossed, total)
        at, step = at + step, step * growth
    return total * 2.0


@kernel
def cast_shadows(lighting: Lighting, medium: Cells, depths: Fields, first: int, last: int) -> None:
    for at in range(first, last, LANES):
        for index in range(BEAMS):
            beam, depth = lighting.beams[index], floats(0.0)
            if beam.shadow > 0.0:
                growth = 1.45 if index else 1.12
                depth = optical_depth(medium, place_of(depths, at), vector(beam.towards), growth)
            write(depths, index * cell_count(depths) + at, depth * beam.shadow)


class Surface(NamedTuple):
    sets: Sets
    normal: Vec3  # shorter where the smoke is thin
    openness: Floats  # to the sky: less in creases, and more on crowns
    dust: Floats  # its share of the smoke


@inline
def surface_at(grids: VolumeCells, place: Vec3, detail: float) -> Surface:
    sets, (amounts, depth) = sets_near(grids, place), sample(grids.body, place)
    slope, dust = sample(grids.skin, place)
    lobe_slope, lobes = billow_slope(grids.tile, sets, place, LOBES)
    bud_slope, buds = billow_slope(grids.tile, sets, place, BUDS)
    grit_slope, grit = billow_slope(grids.tile, sets, place, GRIT)
    fine = fma(grit_slope, GRIT_HEIGHT * 0.7, bud_slope * BUD_HEIGHT)
    slope = fma(lobe_slope, LOBE_HEIGHT, fma(fine, detail, slope * 1.4))
    thickness = extinction(amounts.x, fma(lobes, LOBE_HEIGHT, depth + 0.5)) + amounts.z
    relief = RELIEF * thickness / (thickness + 0.45)
    openness = maximum(fma(fma(lobes, 0.22, fma(buds, 0.17, grit * 0.08)) - 0.1, relief, 1.0), 0.1)
    return Surface(sets, slope * (-relief / sqrt(dot(slope, slope) + 0.1)), openness, dust)


@inline
def _towards_the_sun(
    grids: VolumeCells, shade: np.ndarray, sets: Sets, place: Vec3, sun: Lamp
) -> Floats:
    """The optical depth: through the nearest billows, and then from the grid."""
    way, total, gone = vector(sun.towards), floats(0.0), floats(0.0)
    gap = floats(FIRST_TAP)
    for _ in range(TAPS):
        there = fma(way, gone + 0.6 * gap, place)
        amounts, depth = sample(grids.body, there)
        depth = fma(billow(grids.tile, sets, there, LOBES)[1], LOBE_HEIGHT, depth - 0.15)
        total = fma(extinction(amounts.x, depth) + amounts.z, gap, total)
        gone, gap = gone + gap, gap * 1.9
    beyond, _ = sample(shade, coarse_place(fma(way, gone + 1.0, place), 2.0))
    return fma(total, sun.shadow, beyond.x)


@inline
def _facing(normal: Vec3, towards: Vec3) -> Floats:
    facing = dot(normal, towards)
    return maximum(fma(fma(facing, 0.35, 1.15), facing, 0.9), 0.0)


@kernel
def illuminate(
    eye: Eye,
    grids: VolumeCells,
    lighting: Lighting,
    shade: Cells,
    rays: Rays,
    first: int,
    last: int,
) -> None:
    sun = lighting.beams[0]
    for row in range(first, last, LANES):
        ray, total = ray_at(eye, rays.x[row], rays.y[row]), vec3(0.0, 0.0, 0.0)
        against = maximum(dot(unit(ray.way), vector(sun.towards)), 0.0)
        silver = (against * against) * (against * against) * SILVER
        for number in range(len(BANDS) - 1):
            weight, depth = band(rays, row, number)
            if not some(weight > 0.0):
                break
            place = fma(ray.way, depth, ray.origin)
            sets, normal, openness, dust = surface_at(grids, place, 0.9)
            color = fma(vector(lighting.dust) - vector(lighting.soot), dust, vector(lighting.soot))
            # Pale smoke passes light on, many times over.
            soaked = fma(color.y, 0.16, 0.07)
            sunk = _towards_the_sun(grids, shade, sets, place, sun)
            direct = _facing(normal, vector(sun.towards)) * exp(-sunk)
            # Even soot scatters light forwards, so thin edges shine against the sun.
            direct = fma(silver / sqrt(color.y + 0.01), exp(sunk * -0.6), direct)
            light = vector(sun.color) * fma(soaked, openness / fma(sunk, SOAKING, 1.0), direct)
            outside = coarse_place(place + normal, 2.0)
            depths, last_depth = sample(shade, outside)
            hidden, seen = SKY_SHADOW * 0.11 / (soaked + 0.04), floats(0.0)
            for index in range(1, BEAMS):
                beam = lighting.beams[index]
                sunk = depths.y if index == 1 else depths.z if index == 2 else last_depth
                seen = openness / fma(sunk, hidden, 1.0)
                light = fma(vector(beam.color), _facing(normal, vector(beam.towards)) * seen, light)
            for index in range(lighting.lamp_count):
                lamp = lighting.lamps[index]
                offset = vector(lamp.place) - place
                arriving = _facing(normal, unit(offset)) / (dot(offset, offset) + lamp.spread)
                light = fma(vector(lamp.color), arriving * seen, light)
            light = fma(vector(lighting.firelight), sample(grids.medium, outside)[0].z, light)
            total += where(weight > 0.0, light * color * weight, 0.0)
        rays.reflected[row] = total


class Details(Buffer):
    """Sums over a ray's bands, each by the opacity that it adds."""

    normal: VectorField
    velocity: VectorField  # of the billows, in cells a step
    place: VectorField
    depth: FloatField


@kernel
def describe(eye: Eye, grids: VolumeCells, rays: Rays, out: Details, first: int, last: int) -> None:
    for row in range(first, last, LANES):
        ray, depths = ray_at(eye, rays.x[row], rays.y[row]), floats(0.0)
        normals = velocities = vec3(0.0, 0.0, 0.0)
        for number in range(len(BANDS) - 1):
            weight, depth = band(rays, row, number)
            place = fma(ray.way, depth, ray.origin)
            normals = fma(surface_at(grids, place, 0.15).normal, weight, normals)
            drift, _ = sample(grids.drift, coarse_place(place, COARSE))
            velocities = fma(drift, weight, velocities)
            depths = fma(depth, weight, depths)
        out.place[row] = fma(ray.way, depths, ray.origin * rays.opacity[row])
        out.normal[row], out.velocity[row], out.depth[row] = normals, velocities, depths
