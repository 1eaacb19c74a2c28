"""Finishes the film of a burning picture: its smoke's detail, veil and light.

Many thin puffs average to a smooth cloud, where real smoke varies at every scale. So its opacity is
multiplied by noise that rises with it. The fire lights it locally, and a low sun from behind.
"""

from typing import NamedTuple

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
    floats,
    fma,
    lane_numbers,
    maximum,
    minimum,
    read,
    some,
    sqrt,
    vec3,
    write,
)
from firesim.fields.planes import sample
from firesim.maths.elementary import exp, vector
from firesim.maths.noise import fractal
from firesim.renderer.raster.film import Planes

SUNLIGHT = 1.0, 0.62, 0.3  # the colour of a sun that is low enough to be in the picture
SUN_STOPPED = 0.04  # limits its light in the thickest smoke, to the inverse root of this
GLARE = 0.7  # a stronger halo is the sun itself, which shines white through smoke
HEADROOM = 0.75  # of that limit, for the exposure and the firelight that come after
WARMEST = 1.7  # smoke's red over its blue, at most; what is redder is flame
BLACKEST = 0.025  # the albedo that smoke has for firelight, however dark it looks
THICKEST = 14.0  # the light that flames level off towards, as those in front hide those behind
BEHIND = 0.6  # the share of the veil that thick smoke stands in front of
FAINT = 0.01  # less coverage than this shows no detail
EDDY, WISP = 1.4, 0.75  # flame heights across the largest eddies that twist it, and wisps
TWIST, UNEVEN, SHADING = 0.2, 0.27, 0.06  # how far those move it, thicken it and lighten it


class Finish(Record):
    width: int
    origin: Triple  # where the film's first pixel looks up its noise
    across: Triple  # and how much further on the next one does
    down: Triple
    blur: float  # flame heights to a pixel
    ambient: float  # what white smoke reflects of the plate's light
    haze: Triple  # what the veil does
    firelight: Triple
    cell: int  # pixels between the cells
    columns: int


class Cells(NamedTuple):
    """Each is one row, of all the cells."""

    veil: Columns  # the coverage of the smoke that has spread out, too thin to be puffs
    glow: Columns  # the firelight that falls on smoke
    halo: Columns  # the sunlight from behind it


@kernel
def finish_rows(finish: Finish, cells: Cells, planes: Planes, first: int, last: int) -> None:
    size, blur = planes.shape[1] * planes.shape[2], floats(finish.blur)
    for y in range(first, last):
        for x in range(0, finish.width, LANES):
            at, right, down = y * planes.shape[2] + x, floats(lane_numbers() + x), floats(y)
            column, row = right / floats(finish.cell), down / floats(finish.cell)
            light = vec3(read(planes, at), read(planes, at + size), read(planes, at + 2 * size))
            coverage = read(planes, at + 3 * size)
            veil = sample(cells.veil, finish.columns, column, row)
            if not some(coverage + veil + light.x > 0.0):
                continue
            smoke = minimum(light, minimum(light.z * WARMEST, coverage * finish.ambient))
            flame = (light - smoke) * (THICKEST / (light.x - smoke.x + THICKEST))
            if some(coverage > FAINT):
                place = fma(vector(finish.across), right, vector(finish.down) * down)
                place += vector(finish.origin)
                twist = fractal(place + 31.0, EDDY, blur, 1, 1.0) * TWIST
                wisps = fractal(place + vec3(twist, twist * 0.5, twist), WISP, blur, 4, 0.62)
                odds, before = coverage * exp(wisps * UNEVEN), maximum(coverage, 1e-6)
                coverage = odds / maximum(odds + 1.0 - coverage, 1e-6)
                smoke *= coverage / before * exp(wisps * SHADING)
            smoke = fma(vector(finish.haze) - smoke, veil * fma(coverage, -BEHIND, 1.0), smoke)
            coverage = fma(1.0 - coverage, veil, coverage)
            halo = sample(cells.halo, finish.columns, column, row)
            albedo = fma(coverage, BLACKEST, smoke.z / finish.ambient)
            fire = albedo * sample(cells.glow, finish.columns, column, row)
            # Thin smoke that gave more light than it hides would be taken for flame.
            brightest = coverage / sqrt(fma(-coverage, coverage, 1.0 + SUN_STOPPED))
            sun = coverage * halo
            sun = minimum(sun, maximum(brightest * HEADROOM - smoke.x - flame.x, 0.0))
            light = fma(vector(SUNLIGHT), sun, fma(vector(finish.firelight), fire, smoke))
            glare = maximum(halo - GLARE, 0.0) * minimum((1.0 - coverage) * 4.0, 1.0)
            light = fma(flame, 1.0 - veil, light) + glare * glare * coverage
            write(planes, at, light.x)
            write(planes, at + size, light.y)
            write(planes, at + 2 * size, light.z)
            write(planes, at + 3 * size, coverage)
