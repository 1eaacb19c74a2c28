"""Adds to the splats of lit emitters the light that they reflect."""

import math
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Columns, FloatArray, Record, Triple, layout
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, fma, maximum, some, vec3
from firesim.backend.threads import Pool
from firesim.effect.compile import Effect, Source
from firesim.effect.look import working
from firesim.maths.elementary import clamp, exp
from firesim.maths.vector import dot, vector
from firesim.preset.schema import Light
from firesim.preset.values import FROM_BELOW, Vector
from firesim.renderer.draw.compose import DrawList, LightSamples, LitSamples
from firesim.renderer.draw.shadows import (
    Casters,
    Grid,
    Lattice,
    depth_at,
    grid_around,
    optical_depths,
    paired,
)
from firesim.renderer.raster.splats import Splats

CELLS_ACROSS = 180  # of a shadow grid, in the picture's longer side
SCATTERED = 0.25  # the share of the light that soaks in much further, by scattering many times
SOAKING = 0.15  # how thick the smoke is to that light
WRAP = 0.55  # how much a normal turned to or from the light changes it
DAYLIGHT = (
    Light(intensity=0.25),
    Light(direction=Vector(-0.6, 0.7, 0.39)),
)  # if a preset has no light
LAMPS_A_PASS = 4
DENSE = 3000  # dots of a puff, from which each four cast their shadow as one
SELF_SHADOW = 1.5  # cells nearer the light from which a sample's own depth is read
# Merged dots would stipple the usual cells, so theirs are wider. This keeps smoke as bright.
MERGED_CELL, MERGED_SELF_SHADOW = 1.26, 1.33


class Lamp(Record):
    color: Triple
    towards: Triple  # zero for ambient light
    shadow: float
    falls_off: bool
    place: Triple
    spread: float  # the square of its radius


class Lamps(Record):
    count: int
    each: Annotated[Any, (Lamp.dtype, LAMPS_A_PASS)]
    grids: Annotated[Any, (Grid.dtype, LAMPS_A_PASS)]
    starts: Annotated[Any, (np.int64, LAMPS_A_PASS + 1)]  # of each grid's cells


@kernel
def illuminate(
    lamps: Lamps, depths: FloatArray, samples: LitSamples, splats: Splats, first: int, last: int
) -> None:
    """Adds the lamps' light to splats. It wraps well round each normal, since smoke scatters."""
    for row in range(first, last, LANES):
        if not some(splats.across[row] > 0):
            continue
        place, normal, light = samples.place[row], samples.normal[row], vec3(0.0, 0.0, 0.0)
        for index in range(lamps.count):
            lamp, grid = lamps.each[index], lamps.grids[index]
            arriving = maximum(fma(dot(normal, vector(lamp.towards)), WRAP, 1.0), 0.0)
            if grid.size:
                depth = depth_at(grid, depths, lamps.starts[index], place) * -lamp.shadow
                arriving *= fma(exp(depth), 1.0 - SCATTERED, exp(depth * SOAKING) * SCATTERED)
            if lamp.falls_off:
                offset = place - vector(lamp.place)
                arriving /= dot(offset, offset) + lamp.spread
            light = fma(vector(lamp.color), arriving, light)
        splats.color[row] = splats.color[row] + clamp(samples.color[row] * light, 0.0, 1e12)


def light(
    effect: Effect,
    lists: Mapping[str, DrawList],
    pool: Pool,
    lights: Iterable[Light] = (),
    seconds: float = 0,
) -> None:
    """Lights the splats, by the preset's lights unless others are given."""
    lit = {name: drawn for name, drawn in lists.items() if len(drawn.lit)}
    lattice = _lattice(effect, seconds)
    lamps = lamps_of(effect, lists, pool, lights, seconds) if lit else []
    casting = lit.items() if any(map(_casts_shadows, lamps)) else ()
    casters = [_casters(effect.sources[name], drawn.lit, pool) for name, drawn in casting]
    for first in range(0, len(lamps), LAMPS_A_PASS):
        shadowed = _with_shadows(lamps[first : first + LAMPS_A_PASS], lattice, casters, pool)
        for splats, samples, _ in lit.values():
            pool.rows(illuminate, len(samples), 8192, *shadowed, samples, splats)


def lamps_of(
    effect: Effect,
    lists: Mapping[str, DrawList],
    pool: Pool,
    lights: Iterable[Light],
    seconds: float,
) -> list[Lamp]:
    """Returns the lights that shine at this time: these, or else the preset's."""
    lights, cell = (
        lights or effect.preset.lights.values() or DAYLIGHT,
        _lattice(effect, seconds).cell,
    )
    lamps = (_lamp(light.at_time(seconds), effect, lists, cell, pool) for light in lights)
    return [lamp for lamp in lamps if any(lamp.color)]


def _with_shadows(
    lamps: list[Lamp], lattice: Lattice, casters: list[Casters], pool: Pool
) -> tuple[Lamps, np.ndarray]:
    grids = [
        grid_around(casters, lamp.towards, lattice, pool) if _casts_shadows(lamp) else Grid()
        for lamp in lamps
    ]
    starts = [0, *accumulate(grid.size for grid in grids)]
    depths, fill = pool.arrays.empty(starts[-1], np.float32), pool.variant(optical_depths)
    pool.each(
        lambda at: fill(grids[at], casters, depths[starts[at] : starts[at + 1]]),
        (at for at, grid in enumerate(grids) if grid.size),
    )
    return Lamps(count=len(lamps), each=lamps, grids=grids, starts=starts), depths


@kernel
def sum_moments(
    places: Columns, power: Columns, sums: Annotated[np.ndarray, layout(np.float64)]
) -> None:
    """Sums in double precision and in order, so that dead rows in between change nothing."""
    red = green = blue = across = up = back = square = np.float64(0)
    for row in range(places.shape[1]):
        x, y, z = places[0, row], places[1, row], places[2, row]
        weight = power[0, row] + power[1, row] + power[2, row]
        if weight > 0.0:
            red, green, blue = red + power[0, row], green + power[1, row], blue + power[2, row]
            across, up, back = across + x * weight, up + y * weight, back + z * weight
            square += np.float64(x * x + y * y + z * z) * weight
    sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6] = (
        red,
        green,
        blue,
        across,
        up,
        back,
        square,
    )


def moments(samples: LightSamples) -> tuple[np.ndarray, np.ndarray, float]:
    """Returns the total power by channel, and the power-weighted sums of places and squares."""
    sum_moments(samples.place, samples.color, sums := np.empty(7))
    return sums[:3], sums[3:6], sums[6]


def _lamp(
    light: Light, effect: Effect, lists: Mapping[str, DrawList], cell: float, pool: Pool
) -> Lamp:
    display = effect.preset.image.blend_space == "display"
    color = np.multiply(working(light.color, display)[:3], light.intensity)
    if light.emitter is None:
        return Lamp(color=color, towards=light.direction or Vector(), shadow=light.shadow)
    power, places, squares = pool.variant(moments)(lists[light.emitter].lights)
    total = power.sum() + 1e-30
    middle = places / total
    spread = squares / total - middle @ middle
    return Lamp(
        color=color * power / math.pi,
        towards=light.direction or FROM_BELOW,
        shadow=light.shadow,
        falls_off=True,
        place=middle,
        spread=max(spread, cell**2),
    )


def _casts_shadows(lamp: Lamp) -> bool:
    return bool(lamp.shadow and any(lamp.towards))


def is_dense(source: Source) -> bool:
    """Tells whether to merge an emitter's dots for shadows. Only a puff's keep their neighbours."""
    puff = source.emitter.puff
    return bool(source.look.lit and puff and puff.points >= DENSE)


def _casters(source: Source, samples: LitSamples, pool: Pool) -> Casters:
    casters = Casters(samples.columns[: Casters.width])
    return paired(paired(casters, pool), pool) if is_dense(source) else casters


def _lattice(effect: Effect, seconds: float) -> Lattice:
    """Sizes the shadow cells for the camera's widest view, so that they stay put as it moves.

    They are no finer than the lit dots, each of which puts all its mass at its centre.
    """
    camera, image = effect.preset.camera, effect.preset.image
    scales = [key.value for key in zoom.keys] if (zoom := camera.keyframes.get("scale")) else []
    finest = max(image.width, image.height) / min(scales, default=camera.scale) / CELLS_ACROSS
    lit = [source for source in effect.sources.values() if source.look.lit]
    dots = [
        source.emitter.size.start.middle / 3 * source.look.placing.axes[2]
        for source in lit
        if not source.emitter.sheet and not source.emitter.puff
    ]
    origin = lit[0].look.placing.origin if lit else Vector()  # so that placing changes no shadow
    is_merged = any(map(is_dense, lit))
    widening, bias = (MERGED_CELL, MERGED_SELF_SHADOW) if is_merged else (1, SELF_SHADOW)
    return Lattice(origin, camera.at_time(seconds).target, max([finest * widening, *dots]), bias)
