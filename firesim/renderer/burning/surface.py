"""Dries, chars and holes a plate's frame, by how far the front has gone past each pixel.

Lengths are in flame heights. A pixel that the fire has not reached keeps its very value.
"""

from typing import NamedTuple

from firesim.backend.arguments import ByteArray, Columns, Record, Triple, WordColumns
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    floats,
    fma,
    load,
    maximum,
    minimum,
    nearest,
    some,
    store,
    vec3,
    where,
)
from firesim.fields.color import LUMA_WEIGHTS, encode_srgb
from firesim.fields.planes import Warp, on_map, sample
from firesim.fields.texels import FLOAT, Picture, light_of, texels_from
from firesim.maths.elementary import clamp, exp, saturate, smooth, smoothstep
from firesim.maths.noise import fractal
from firesim.maths.vector import dot, mixed, store3, vector
from firesim.renderer.film.pixel import Process, put_pixels

STRAW = 1.35, 0.95, 0.42  # what is green dries to this, times its luma
BROWNING = 1.5, 3.1, 5.4  # how fast heat takes each colour from what is pale
SOOT = 0.9, 1.0, 1.12
CHAR, ASH, ASH_COLOR = 0.03, 0.24, (1.0, 0.95, 0.9)  # albedos
CHARRING = 0.3  # the distance over which a thick fuel blackens
RIM, ASHEN_RIM, SHADOW = 0.012, 0.1, 0.45  # widths, at the edge of a hole
FRINGE = 0.6  # how far the char reaches past the edge of the map
EDGE_LAG = 0.25  # the most of a band by which that edge is early or late


class Surface(Record):
    plate: Picture
    under: Picture  # what shows through; it has no width if nothing does
    output: Process
    to_map: Warp
    unit: float  # the map's pixels to a flame's height
    blur: float  # flame heights to a pixel of the output
    squash: float  # how much ground foreshortens its patterns
    seed: float
    seconds: float
    reached: float  # the arrival of the pixels that the front is now passing
    charring: float  # how far past it they are black
    hottest: float  # the furthest past that counts for heat, in a fire that stays
    begun: float  # rises from 0 to 1 as the fire is lit
    through: bool
    shadow: float  # on what is under the edge of a hole
    band: float
    scorch: float
    char: float
    cockle: float
    embers: float
    ash: float
    glow: float
    light: Triple  # that falls on the region
    black: Triple


class Maps(NamedTuple):
    """Each is one row, of all the map's pixels."""

    arrival: Columns
    mask: Columns
    mean_luma: Columns
    patch: Columns  # noise about a flame's height across
    opening: Columns  # from 0 to 1: where fire may be seen within
    stain: Columns  # the optical depth of soot that is to come


class Pictures(NamedTuple):
    plate: WordColumns
    under: WordColumns
    holdout: Columns  # (height, width), or with no rows


class Spot(NamedTuple):
    """What is known of a pixel."""

    place: Vec3  # where its noises are looked up
    past: Floats
    contrast: Floats  # its luma over that around it
    patch: Floats
    grain: Floats
    breath: Floats  # a noise that drifts upward, as the draught does


@inline
def absorbed(depth: Floats, tint: Vec3) -> Vec3:
    return vec3(exp(-depth * tint.x), exp(-depth * tint.y), exp(-depth * tint.z))


@subroutine
def fire_color(heat: Floats) -> Vec3:
    """From dull red through orange to pale yellow, as a camera shows it."""
    squared = heat * heat
    light = vec3(heat, fma(squared, 0.022, heat * 0.09), fma(squared, 0.004, heat * 0.003))
    return 1.0 - absorbed(floats(1.0), light)


@subroutine
def scorched(surface: Surface, spot: Spot, color: Vec3) -> Vec3:
    """Ahead of the flames, leaves dry to straw and then everything browns."""
    unevenness = fma(
        spot.grain,
        0.012 if surface.through else 0.05,
        fma(spot.patch, 0.04, (spot.contrast - 1.0) * 0.3),
    )
    reach = surface.scorch * clamp(fma(spot.patch, 0.1 if surface.through else 0.3, 0.7), 0.2, 1.0)
    ahead = spot.past / reach + unevenness
    greenness = saturate((color.y - maximum(color.x, color.z)) * 6.0 / (color.y + 0.01))
    dried = smoothstep(-1.0, -0.15, ahead) * greenness * surface.begun
    color = mixed(color, vector(STRAW) * dot(color, vector(LUMA_WEIGHTS)), dried * 0.9)
    near = smoothstep(-0.7, 0.1, ahead) * surface.begun
    pallor = saturate(fma(dot(color, vector(LUMA_WEIGHTS)), 2.0, 0.25))  # what is dark only darkens
    browning = mixed(
        vec3(1.3, 1.4, 1.4), vector(BROWNING), pallor * (1.0 if surface.through else 0.15)
    )
    return color * absorbed(near * near * near * (1.0 - 0.75 * greenness), browning)


@subroutine
def charred(surface: Surface, spot: Spot, ashen: Floats) -> Vec3:
    """It keeps the picture's texture, or has wrinkles that catch the light from above."""
    contrast = minimum(spot.contrast, 1.9)
    albedo = CHAR * contrast * contrast * exp(spot.grain * 0.25)
    if surface.cockle > 0.0:
        blur, step = floats(surface.blur), vec3(0.0, 0.02, 0.0)
        here = absolute(fractal(spot.place, 0.8, blur, 3, 0.42))
        slope = (absolute(fractal(spot.place + step, 0.8, blur, 3, 0.42)) - here) * surface.cockle
        slope = clamp(slope * 13.0, -1.5, 1.3) * smoothstep(0.0, 0.5, spot.past)
        albedo = CHAR * fma(contrast, 0.14, 0.2) * exp(fma(spot.grain, 0.15, slope))
    ash = vector(ASH_COLOR) * (saturate(ashen * surface.ash) * ASH)
    return fma(ash + albedo, vector(surface.light), vector(surface.black))


@subroutine
def burnt_through(surface: Surface, spot: Spot, color: Vec3) -> tuple[Vec3, Floats]:
    """The colour; and how far inside the hole the pixel is."""
    past, grain, breath = spot.past, spot.grain, spot.breath
    lag = clamp(fma(spot.patch, 0.1, grain * 0.012), -EDGE_LAG, EDGE_LAG)
    hole = past - surface.band * (1.0 + lag)
    ashen = smoothstep(-ASHEN_RIM, -0.02, hole) * smoothstep(
        -0.3, 1.5, fma(grain, 0.7, -spot.patch)
    )
    color = mixed(color, charred(surface, spot, ashen), smoothstep(0.0, 0.1, past) * surface.char)
    width = maximum(floats(surface.blur), RIM)
    off = fma(hole, 1.0 / width, 1.0)
    heat = exp(fma(minimum(breath, 1.0), 1.4, minimum(grain, 1.0) * 0.5) - off * off) * (
        RIM / width
    )
    heat += smoothstep(2.0, 3.4, fma(breath, 0.5, grain)) * smoothstep(-0.3, -0.03, hole)
    return color + fire_color(heat * (1.6 * surface.embers)), hole


@subroutine
def burnt(surface: Surface, spot: Spot, color: Vec3) -> Vec3:
    """Char with embers, which cools to ash. Some tufts escape."""
    past, patch, grain = spot.past, spot.patch, spot.grain
    bands, standing_out = minimum(past, surface.hottest) / surface.band, spot.contrast - 1.0
    spared = smoothstep(1.0, 2.2, fma(grain, 0.5, standing_out - patch * 0.8))
    share = (
        smoothstep(-0.1, surface.charring, fma(grain, 0.06, past))
        * fma(spared, -0.6, 1.0)
        * surface.begun
    )
    ashen = smoothstep(0.5, 2.4, fma(patch, 0.6, fma(grain, 0.6, standing_out * 2.0)))
    color = mixed(
        color, charred(surface, spot, ashen * smoothstep(0.7, 2.5, bands)), share * surface.char
    )
    heat = fma(exp(-0.4 * bands), 2.0, fma(grain, 0.8, fma(patch, 0.5, spot.breath * 0.3)))
    heat = smoothstep(3.0, 5.6, heat - clamp(standing_out, -0.5, 1.0))
    heat *= share * surface.embers
    return mixed(color, fire_color(heat * 3.0), saturate(heat * 3.0))


@subroutine
def alight_within(surface: Surface, spot: Spot, color: Vec3, opening: Floats) -> Vec3:
    """A room on fire. Frames and bars, which are paler than the glass, stand dark against it."""
    rising = spot.place * vec3(1.0, 0.55, 1.0) + vec3(0.0, 1.1, 0.7) * surface.seconds
    flames = fractal(rising, 0.22, floats(surface.blur), 3, 0.65)
    bars = smoothstep(1.15, 1.9, spot.contrast)
    share = saturate(opening * 2.5) * smoothstep(0.0, 0.3, spot.past / surface.band) * (1.0 - bars)
    heat = exp(fma(spot.grain, 0.2, flames * 0.7)) * share * opening * opening * surface.glow
    return mixed(color, fire_color(heat), share)


@inline
def changed(
    surface: Surface, maps: Maps, x: Floats, y: Floats, past: Floats, light: Vec3
) -> tuple[Vec3, Floats, Floats]:
    """The pixel's light, the share of it that is left, and the shadow on what shows through."""
    width, blur, left, shadow = surface.to_map.width, floats(surface.blur), floats(1.0), floats(0.0)
    mask, color = sample(maps.mask, width, x, y), light
    height = maps.mask.shape[1] // width
    beyond = maximum(maximum(-x, x - floats(width)), maximum(-y, y - floats(height))) / surface.unit
    soot = sample(maps.stain, width, x, y) * smoothstep(0.0, 3.0, past / surface.band)
    if surface.through and not some(
        (mask < 1.0) | (past < surface.band * (1.0 + EDGE_LAG) + SHADOW)
    ):
        return light, floats(0.0), shadow
    if some(mask > 0.0):
        place = vec3(x / surface.unit, y * (surface.squash / surface.unit), surface.seed)
        drifting = place + vec3(0.3, 0.6, 0.5) * surface.seconds
        contrast = (dot(light, vector(LUMA_WEIGHTS)) + 0.01) / sample(maps.mean_luma, width, x, y)
        grain, breath = fractal(place, 0.11, blur, 3, 0.85), floats(0.0)
        if some(past > -CHARRING):
            breath = fractal(drifting, 0.6, blur, 1, 1.0)
        if not surface.through:  # no flame stands on ground that a track has brought into view
            mask *= 1.0 - smooth(beyond * exp(grain) * (1.0 / FRINGE))
        spot = Spot(place, past, contrast, sample(maps.patch, width, x, y), grain, breath)
        color = scorched(surface, spot, light) if surface.scorch > 0.0 else light
        if surface.through and some(past > 0.0):
            color, hole = burnt_through(surface, spot, color)
            left = 1.0 - mask * saturate(hole / blur + 0.5)
            shadow = mask * smoothstep(SHADOW, -0.2, past - surface.band)
        elif not surface.through and some(past > -CHARRING):
            color = burnt(surface, spot, color)
            opening = sample(maps.opening, width, x, y) * surface.begun
            if some(opening > 0.0):
                color = alight_within(surface, spot, color, opening)
        color = mixed(light, color, mask)
    if some(soot > 0.0):
        color *= absorbed(soot, vector(SOOT))
    return color, left, shadow


@kernel
def burn_rows(
    surface: Surface,
    maps: Maps,
    layers: Pictures,
    pixels: ByteArray,
    planes: Columns,
    first: int,
    last: int,
) -> None:
    """Writes premultiplied RGBA: sRGB `pixels`, or for a plate of floats four rows of `planes`."""
    plate, under = surface.plate, surface.under
    white = floats(255.0 if plate.depth == 1 else 65535.0)
    for y in range(first, last):
        for x in range(0, plate.width, LANES):
            map_x, map_y = on_map(surface.to_map, x, y)
            past = surface.reached - sample(maps.arrival, surface.to_map.width, map_x, map_y)
            color, alpha = texels_from(plate, layers.plate, y * plate.width + x)
            shadow = floats(0.0)
            if plate.depth == FLOAT:
                color *= 1.0 / maximum(alpha, 1e-6)
            if surface.begun > 0.0 and some(past > -1.2 * surface.scorch - CHARRING):
                light = light_of(plate, color)
                new, left, shadow = changed(surface, maps, map_x, map_y, past, light)
                if layers.holdout.shape[0]:
                    spared = load(layers.holdout, y, x)
                    new = where(spared < 1.0, mixed(new, light, spared), light)
                    left = fma(1.0 - left, spared, left)
                is_same = dot(new - light, new - light) == 0.0
                new = new if plate.depth == FLOAT else encode_srgb(saturate(new))
                color, shadow, alpha = where(is_same, color, new), shadow * alpha, alpha * left
            color *= alpha
            if under.width and some(alpha < 1.0):
                behind, solid = texels_from(under, layers.under, y * plate.width + x)
                behind *= (1.0 - shadow * surface.shadow) * (
                    floats(1.0) if plate.depth == FLOAT else solid
                )
                color, alpha = fma(behind, 1.0 - alpha, color), fma(solid, 1.0 - alpha, alpha)
            if plate.depth == FLOAT:
                store3(planes, 4 * y, x, color)
                store(planes, 4 * y + 3, x, alpha)
            else:
                levels = nearest(color * white)
                put_pixels(
                    surface.output, pixels, x, y, plate.width, levels, nearest(alpha * white)
                )
