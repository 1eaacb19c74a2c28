"""Marches rays through a volume: how much each one hides, where it does, and the fire it sees."""

from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, Record, Triple, VectorField
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    floats,
    floor,
    fma,
    maximum,
    minimum,
    some,
    vec3,
    where,
)
from firesim.effect.look import heat_ramp
from firesim.fluid.grids import INSIDE, coarse_place, sample
from firesim.fluid.noise import Sets, billow, sets_at
from firesim.fluid.solver import COARSE
from firesim.fluid.volume import VolumeCells
from firesim.maths.curves import Gradient, along, shade_of
from firesim.maths.elementary import clamp, exp, saturate
from firesim.maths.vector import length, vector
from firesim.preset import Preset

# The three sizes of billow: tiles of noise to a cell, and cells by which each moves the outline.
LOBES, BUDS, GRIT = 1 / 22, 1 / 6.2, 1 / 2.5
LOBE_HEIGHT, BUD_HEIGHT, GRIT_HEIGHT = 0.85, 0.32, 0.09
SWIRL = 0.3  # cells by which the noise drags the smoke about, at least
SHARPNESS = 4.0  # the outline is one cell over this wide, where the smoke's thickness is 1
CLEAR, THIN = -3.1, 0.003  # no billow reaches beyond this depth, and less haze does not show
LEAP = 0.35  # of the distance to the outline, that a ray in clear air goes at once
OPAQUE = 0.97
# A ray is lit once for each of these bands of its opacity, at the middle of what fills the band.
BANDS = (0.0, 0.18, 0.44, 0.72, OPAQUE)
CROWN_COOLING, MOTTLING = 0.19, 0.1  # of the warmth, for each deviation of the noise
COLD = 1.63  # the heat at which a warmth would be 0, negated
COOLEST, KELVINS = 1760.0, 170.0  # the flame's temperature at a heat of 0, and for each 1 more
FLAME = 3.8  # its light at a heat of 1


class Eye(Record):
    """The camera in a volume's cells. A ray's parameter is its depth behind the camera's target."""

    target: Triple
    x: float  # the target in the picture
    y: float
    right: Triple  # for each pixel, at the target
    down: Triple
    forward: Triple
    spread: float  # 1 / the eye's distance from the target
    nearest: float


class Fire(Record):
    ramp: Gradient
    intensity: float


class Rays(Buffer):
    x: FloatField
    y: FloatField
    end: FloatField  # where a solid stops it
    opacity: FloatField
    depths: VectorField  # of the first three bands
    last_depth: FloatField
    fire: VectorField
    reflected: VectorField


class Ray(NamedTuple):
    origin: Vec3
    way: Vec3


class Billows(NamedTuple):
    """The volume at some places, with its noise."""

    amounts: Vec3  # thickness, heat and haze
    depth: Floats
    crown: Floats  # how far the billows stand out, in deviations
    mottle: Floats


def fire_of(preset: Preset) -> Fire:
    ramp = heat_ramp(preset.fluid.ramp, preset.image.blend_space == "display")
    return Fire(ramp=ramp, intensity=preset.fluid.intensity)


def flame_color(fire: Fire) -> np.ndarray:
    """The light of the flame at a heat of 1."""
    curves, kelvins = (
        (fire.ramp.red, fire.ramp.green, fire.ramp.blue),
        np.full(LANES, COOLEST + KELVINS),
    )
    colors = [along(one, kelvins)[0] for one in curves]
    return np.multiply(colors, fire.intensity * FLAME)


@inline
def ray_at(eye: Eye, x: Floats, y: Floats) -> Ray:
    aside = fma(vector(eye.right), x - eye.x, vector(eye.down) * (y - eye.y))
    return Ray(vector(eye.target) + aside, fma(aside, eye.spread, vector(eye.forward)))


@inline
def span_in(cells: Any, ray: Ray) -> tuple[Floats, Floats]:
    """Where it enters and leaves a grid."""
    size = vec3(cells.shape[1], cells.shape[0], cells.shape[2]) - INSIDE
    way = vec3(_not_level(ray.way.x), _not_level(ray.way.y), _not_level(ray.way.z))
    low, high = -ray.origin / way, (size - ray.origin) / way
    enters, leaves = minimum(low, high), maximum(low, high)
    return maximum(enters.x, maximum(enters.y, enters.z)), minimum(
        leaves.x, minimum(leaves.y, leaves.z)
    )


@inline
def _not_level(slope: Floats) -> Floats:
    return where(absolute(slope) < 1e-9, 1e-9, slope)


@inline
def sets_near(grids: VolumeCells, place: Vec3) -> Sets:
    drift, lag = sample(grids.drift, coarse_place(place, COARSE))
    return sets_at(grids.beat, drift, lag)


@inline
def softness(thickness: Floats) -> Floats:
    """The outline's width in cells. Thin smoke has soft edges."""
    return 1.0 / maximum(thickness * SHARPNESS, 0.45)


@inline
def extinction(thickness: Floats, depth: Floats) -> Floats:
    """Of the smoke within the outline."""
    inside = saturate(fma(depth, maximum(thickness * SHARPNESS, 0.45), 0.6))
    return thickness * inside * inside


@inline
def billows_at(grids: VolumeCells, sets: Sets, place: Vec3, amounts: Vec3) -> Billows:
    """Thin and hot gas is dragged furthest."""
    swirl, lobes = billow(grids.tile, sets, place, LOBES)
    soft = softness(amounts.x)
    drag = SWIRL * (minimum(soft, 1.6) + clamp(fma(amounts.y, 0.3, 0.7), 0.3, 1.3))
    fine_swirl, buds = billow(grids.tile, sets, fma(swirl, drag * 0.5, place), BUDS)
    amounts, depth = sample(grids.body, fma(fma(fine_swirl, 0.5, swirl), drag, place))
    depth = fma(lobes, LOBE_HEIGHT, fma(buds, BUD_HEIGHT, depth))
    mottle, crown = fma(fine_swirl.z, 0.8, swirl.z), fma(lobes, 0.6, buds * 0.75)
    # Grit matters only at an outline that is crisp enough to show it.
    gritty = saturate(fma(depth + soft, 2.0, 1.6)) * saturate(fma(soft, -0.7, 1.5))
    if some(gritty > 0.0):
        finest_swirl, grit = billow(grids.tile, sets, fma(fine_swirl, drag * 0.45, place), GRIT)
        depth, crown = fma(grit * gritty, GRIT_HEIGHT, depth), fma(grit * gritty, 0.5, crown)
        mottle = fma(finest_swirl.z * gritty, 0.6, mottle)
    return Billows(amounts, depth, crown, mottle)


@inline
def _heat(here: Billows) -> Floats:
    """Crowns cool first, so the fire stays in the creases."""
    crown = fma(clamp(here.depth, -0.5, 0.4), -1.6, here.crown)
    change = fma(crown, -CROWN_COOLING, here.mottle * MOTTLING)
    heat = maximum(fma(here.amounts.y + COLD, change, here.amounts.y), 0.0)
    heat *= saturate(fma(here.amounts.y, 2.8, 1.3))  # a crease in cold smoke shows no speck
    # Gas lights abruptly, and more warmth then adds less.
    return minimum(heat * fma(heat, 0.55, 0.9) / (heat + 0.38), 4.0)


@inline
def _within_bands(opacity: Floats) -> tuple[Vec3, Floats]:
    """How much of each band it fills."""
    starts, ends = vec3(BANDS[0], BANDS[1], BANDS[2]), vec3(BANDS[1], BANDS[2], BANDS[3])
    return clamp(opacity - starts, 0.0, ends - starts), clamp(
        opacity - BANDS[3], 0.0, OPAQUE - BANDS[3]
    )


@inline
def band(rays: Rays, row: Any, number: int) -> tuple[Floats, Floats]:
    """The opacity that a band adds, and its depth."""
    (weights, last), depths = _within_bands(rays.opacity[row] * OPAQUE), rays.depths[row]
    if number < 2:
        weight, depth = (weights.y, depths.y) if number else (weights.x, depths.x)
    else:
        weight, depth = (weights.z, depths.z) if number == 2 else (last, rays.last_depth[row])
    return weight * (1.0 / OPAQUE), depth


@kernel
def march(eye: Eye, grids: VolumeCells, fire: Fire, rays: Rays, first: int, last: int) -> None:
    """No ray's result depends on the others in its packet."""
    for row in range(first, last, LANES):
        ray = ray_at(eye, rays.x[row], rays.y[row])
        (at, end), pace = span_in(grids.body, ray), 1.0 / length(ray.way)
        at, end = maximum(floor(at), eye.nearest), minimum(end, rays.end[row])
        opacity = glow = hotness = last_sum = floats(0.0)
        sums = vec3(0.0, 0.0, 0.0)
        while some((at < end) & (opacity < OPAQUE)):
            going = (at < end) & (opacity < OPAQUE)
            place = fma(ray.way, at, ray.origin)
            amounts, depth = sample(grids.body, place)
            clear = going & (depth < CLEAR) & (amounts.z < THIN)
            if some(clear):
                at = where(clear, fma(depth, -LEAP * pace, at), at)  # the rest wait: this is cheap
                continue
            sets = sets_near(grids, place)
            here = billows_at(grids, sets, place, amounts)
            patch, soft = maximum(fma(here.mottle, 0.4, 1.0), 0.0), softness(here.amounts.x)
            thickness = fma(here.amounts.z, patch * patch, extinction(here.amounts.x, here.depth))
            # Steps are short at a crisp outline, shorter in fire, and longer where little shows.
            stride = fma(saturate(here.amounts.y + 0.8), -0.5, 1.5)
            step = maximum(
                fma(soft, -0.25, here.depth * -0.5),
                fma(soft, 0.25, 0.16) * stride * fma(opacity, 1.6, 1.0),
            )
            step = minimum(minimum(step, 1.6 * stride), (end - at) / pace + 1e-3)
            gained = where(going, (1.0 - opacity) * (1.0 - exp(-thickness * step)), 0.0)
            gained = minimum(gained, maximum(OPAQUE + 1e-6 - opacity, 0.0))
            heat = _heat(here)
            glow, hotness = fma(heat * heat, gained, glow), fma(heat * heat, gained * heat, hotness)
            (before, last_before), (after, last_after) = (
                _within_bands(opacity),
                _within_bands(opacity + gained),
            )
            sums, last_sum = (
                fma(after - before, at, sums),
                fma(last_after - last_before, at, last_sum),
            )
            opacity, at = opacity + gained, where(going, fma(step, pace, at), at)
        weights, last_weight = _within_bands(opacity)
        rays.opacity[row] = minimum(opacity * (1.0 / OPAQUE), 1.0)
        rays.depths[row] = sums / maximum(weights, 1e-9)
        rays.last_depth[row] = last_sum / maximum(last_weight, 1e-9)
        kelvins = fma(hotness / maximum(glow, 1e-9), KELVINS, COOLEST)
        rays.fire[row] = shade_of(fire.ramp, kelvins) * (glow * (fire.intensity * FLAME))
