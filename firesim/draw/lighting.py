"""Adds to the splats of lit emitters the light that they reflect."""

import math
from collections.abc import Mapping

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, fma, maximum
from firesim.backend.threads import Pool
from firesim.draw.appearance import DrawList, LitSamples
from firesim.draw.shadows import NO_SHADOW, Grid, Shadow, depth_at, shadow
from firesim.effect.colors import working
from firesim.effect.compile import Effect
from firesim.maths.elementary import clamp, exp
from firesim.maths.vector import dot, load3, store3, vector
from firesim.preset.schema import Light
from firesim.preset.values import Vector
from firesim.raster.splats import COLOR

CELLS_ACROSS = 180  # of a shadow grid, in the picture's longer side
FROM_BELOW = Vector(
    0.0, -0.87, 0.5
)  # a fire's shadows; it is partly in front, to light what we see
SCATTERED = 0.25  # the share of the light that soaks in much further, by scattering many times
DAYLIGHT = (
    Light(intensity=0.25),
    Light(direction=Vector(-0.6, 0.7, 0.39)),
)  # if a preset has no light


class Lamp(Record):
    color: Triple
    towards: Triple  # zero for ambient light
    shadow: float
    falls_off: bool
    place: Triple
    spread: float  # the square of its radius


@kernel
def illuminate(
    lamp: Lamp,
    grid: Grid,
    depths: Columns,
    samples: LitSamples,
    values: Columns,
    first: int,
    last: int,
) -> None:
    """Smoke is no solid, so light wraps well round each bud's normal."""
    for row in range(first, last, LANES):
        place = samples.place[row]
        arriving = maximum(fma(dot(samples.normal[row], vector(lamp.towards)), 0.55, 1.0), 0.0)
        if grid.casts:
            depth = depth_at(grid, depths, place) * -lamp.shadow
            arriving *= fma(exp(depth), 1.0 - SCATTERED, exp(depth * 0.15) * SCATTERED)
        if lamp.falls_off:
            offset = place - vector(lamp.place)
            arriving /= dot(offset, offset) + lamp.spread
        reflected = samples.color[row] * vector(lamp.color) * arriving
        store3(values, COLOR, row, load3(values, COLOR, row) + clamp(reflected, 0.0, 1e12))


def light(effect: Effect, lists: Mapping[str, DrawList], pool: Pool) -> None:
    preset = effect.preset
    lit = [drawn for drawn in lists.values() if len(drawn.lit)]
    samples = [drawn.lit for drawn in lit]
    extremes = [end for part in samples for end in pool.variant(corners)(part.place)]
    if np.isnan(extremes).all():
        return
    bounds = np.array([np.fmin.reduce(extremes), np.fmax.reduce(extremes)], float).clip(-1e18, 1e18)
    lights = list(preset.lights.values()) or DAYLIGHT
    lamps: list[Lamp] = [Lamp()] * len(lights)
    shadows: list[Shadow] = [NO_SHADOW] * len(lights)

    def prepare(index: int) -> None:
        lamp = lamps[index] = _lamp(lights[index], effect, lists, pool)
        if lamp.shadow and any(lamp.towards) and any(lamp.color):
            shadows[index] = shadow(
                samples, bounds, lamp.towards, preset.camera.target, _cell(effect), pool
            )

    pool.each(prepare, range(len(lights)))
    for lamp, (grid, depths) in zip(lamps, shadows, strict=True):
        for splats, part, _ in lit:
            pool.rows(illuminate, len(part), 8192, lamp, grid, depths, part, splats.values)


def corners(places: np.ndarray) -> np.ndarray:
    """The lowest and the highest of a box around those that are not NaN."""
    return np.array([np.fmin.reduce(places, axis=1), np.fmax.reduce(places, axis=1)])


def _lamp(light: Light, effect: Effect, lists: Mapping[str, DrawList], pool: Pool) -> Lamp:
    display = effect.preset.image.blend_space == "display"
    color = np.multiply(working(light.color, display)[:3], light.intensity)
    if light.emitter is None:
        return Lamp(color=color, towards=light.direction or Vector(), shadow=light.shadow)
    glow = lists[light.emitter].lights
    places, power = glow.place, glow.color
    weights = power[0] + power[1] + power[2]
    # Summed in double precision and rounded, so that dead rows in between change nothing.
    total = float(weights.sum(dtype=float)) + 1e-30
    moments = places * weights
    middle = pool.fetch(moments.sum(axis=1, dtype=float)) / total
    spread = float((moments * places).sum(dtype=float)) / total - middle @ middle
    return Lamp(
        color=color * pool.fetch(power.sum(axis=1, dtype=float)) / math.pi,
        towards=light.direction or FROM_BELOW,
        shadow=light.shadow,
        falls_off=True,
        place=middle,
        spread=max(spread, _cell(effect) ** 2),
    )


def _cell(effect: Effect) -> float:
    """No finer than the lit dots, each of which puts all its mass at its centre."""
    preset = effect.preset
    plain = [one for one in preset.emitters.values() if one.lit and not one.sheet and not one.puff]
    finest = max(preset.image.width, preset.image.height) / preset.camera.scale / CELLS_ACROSS
    return max([finest, *(one.size.start.middle / 3 for one in plain)])
