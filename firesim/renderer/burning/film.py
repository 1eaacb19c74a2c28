"""Finishes the film of a burning picture: its smoke's detail, veil and light.

Many thin puffs average to a smooth cloud, where real smoke varies at every scale. So its opacity is
multiplied by noise that rises with it: wisps where it is thin, and shaded billows where it is
thick. The fire lights it locally, and a low sun from behind.
"""

from typing import NamedTuple

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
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
from firesim.fluid.grids import sample_tiled
from firesim.fluid.noise import SIDE, Tile
from firesim.maths.elementary import exp, saturate, smooth
from firesim.maths.noise import fractal
from firesim.maths.vector import dot, vector
from firesim.renderer.raster.film import Planes

SUNLIGHT = 1.0, 0.62, 0.3  # the colour of a sun that is low enough to be in the picture
SUN_STOPPED = 0.04  # limits its light in the thickest smoke, to the inverse root of this
GLARE = 0.7  # a stronger halo is the sun itself, which shines white through smoke
HEADROOM = 0.75  # of that limit, for the exposure and the firelight that come after
WARMEST = 1.7  # smoke's red over its blue, at most; what is redder is flame
BLACKEST = 0.025  # the albedo that smoke has for firelight, however dark it looks
THICKEST = 14.0  # the light that flames level off towards, as those in front hide those behind
BEHIND = 0.6  # the share of the veil that thick smoke stands in front of
FAINT, OPAQUE = 0.01, 0.995  # the least and the most coverage that shows detail
EDDY, WISP = 1.4, 0.75  # flame heights across the largest eddies that twist it, and wisps
TWIST, UNEVEN, SHADING = 0.2, 0.27, 0.06  # how far those move it, thicken it and lighten it
STREAKS = 0.6  # a wisp's width for its height
THIN, THICK = 0.25, 0.85  # the coverages between which billows take the place of wisps
LOBES, FINER, LOWER = 0.105, 2.9, 0.6  # tiles of billows to a flame's height; each octave's change
SLANT = 0.31, 0.19  # the picture cuts through their tile at this slope, so they never repeat
PATCHY = 3.5  # how much the eddies gather them into patches
BULGE, CREASES = 1.4, 0.1  # how much a billow thickens the smoke, and lightens it
TOWARDS_LIGHT = 0.2, 0.28, 0.0  # how much its slope does, across and down
ROUNDED, ROUGHENING = 90.0, 0.018  # gentler slopes count less; tiles by which they move a crease


class Finish(Record):
    width: int
    origin: Triple  # where the film's first pixel looks up its noise
    across: Triple  # and how much further on the next one does
    down: Triple
    blur: float  # flame heights to a pixel
    billows: float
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


@inline
def billows(tile: Tile, place: Vec3, blur: Floats) -> tuple[Floats, Floats]:
    """Returns how far the smoke bulges there, and how much lighter that makes it."""
    x, y = place.x * LOBES, place.y * (LOBES / STREAKS)
    place = vec3(x, y, fma(x, SLANT[0], fma(y, SLANT[1], place.z * LOBES)))
    bulge, lighter, push, scale = floats(0.0), floats(0.0), vec3(0.0, 0.0, 0.0), FINER * FINER
    for _ in range(3):  # from the finest, which roughens the creases of the next
        slope, height = sample_tiled(tile.slopes, fma(place, scale, push))
        shown = saturate(fma(blur, -SIDE / 2 * LOBES * scale, 2.0))  # finer than a pixel sparkles
        slope *= shown / sqrt(dot(slope, slope) + ROUNDED)
        bulge, push, scale = fma(bulge, LOWER, height * shown), slope * ROUGHENING, scale / FINER
        lighter = fma(lighter, LOWER, dot(slope, vector(TOWARDS_LIGHT)))
    return bulge * BULGE, fma(bulge, CREASES, lighter)


@inline
def detail(finish: Finish, tile: Tile, place: Vec3, coverage: Floats) -> tuple[Floats, Floats]:
    """Returns the logarithms of what multiplies the smoke's odds of covering, and its light."""
    blur, thick = floats(finish.blur), smooth((coverage - THIN) * (1.0 / (THICK - THIN)))
    twist = fractal(place + 31.0, EDDY, blur, 1, 1.0) * TWIST
    twist = vec3(twist, twist * 0.5, twist)
    wisps = fractal(place + twist, WISP, blur, 4, 0.62)
    thicker, lighter = wisps * UNEVEN, wisps * SHADING
    if finish.billows and some(thick > 0.0):
        bulge, shade = billows(tile, fma(twist, 0.4, place), blur)
        thick *= saturate(fma(twist.x, PATCHY, 0.8)) * finish.billows
        thicker, lighter = fma(bulge, thick, thicker), fma(shade - lighter * 0.5, thick, lighter)
    return thicker, lighter


@kernel
def finish_rows(
    finish: Finish, tile: Tile, cells: Cells, planes: Planes, first: int, last: int
) -> None:
    size = planes.shape[1] * planes.shape[2]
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
                thicker, lighter = detail(finish, tile, place + vector(finish.origin), coverage)
                before, coverage = maximum(coverage, 1e-6), minimum(coverage, OPAQUE)
                odds = coverage * exp(thicker)
                coverage = odds / (odds + 1.0 - coverage)
                smoke *= coverage / before * exp(lighter)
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
