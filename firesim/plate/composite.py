"""A plate's frame, the effect's picture, a matte and the fields in; the finished pixels out.

    lit      = plate + what it reflects of the cast light
    behind   = lit, where the shimmer looks, in the shade
    finished = mix(effect + transmittance * behind, lit, matte) + grain

A pixel that none of this reaches keeps its very value.
"""

from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, Record, Triple, WordColumns
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    absolute,
    floats,
    floor,
    fma,
    from_bits,
    gather,
    lane_numbers,
    load,
    maximum,
    minimum,
    nearest,
    some,
    sqrt,
    store,
    vec3,
    where,
    words,
)
from firesim.backend.threads import Pool
from firesim.film.develop import Process, dither, put_pixels
from firesim.film.opacity import transmittance
from firesim.film.tone import encode_srgb
from firesim.maths.elementary import clamp, saturate, smooth
from firesim.maths.random import mix
from firesim.maths.vector import store3, vector

FLOAT = 4  # the bytes to a channel of linear light; sRGB has 1 or 2
LIGHT, SHADE, ACROSS, DOWN = range(FIELDS := 4)
DARKEST = 0.0015  # light; a black pixel still reflects as if it had this much


class Picture(Record):
    """The shape of RGBA pixels, which lie end to end as words."""

    width: int
    height: int
    depth: int  # bytes to a channel


class Recipe(Record):
    plate: Picture
    effect: Picture  # premultiplied
    output: Process
    cell: int  # pixels between the fields' rows
    is_aligned: bool  # the effect's pixels are the plate's; otherwise at `scale` * (x, y) + `shift`
    scale: float
    shift: Annotated[tuple[float, float], (np.float32, 2)]
    firelight: Triple
    ash: Triple  # its colour in the plate's light
    black: Triple  # the plate's darkest light, which what covers it gets too
    opacity: float
    grain: float  # its standard deviation, as a share of white
    seed: int


class Layers(NamedTuple):
    plate: WordColumns
    effect: WordColumns
    matte: Columns  # (height, width), or with no rows
    fields: Columns  # for each row of cells, a full-width row of each field


@inline
def unpacked(word: Words) -> tuple[Vec3, Floats]:
    color = vec3(floats(word & 255), floats((word >> 8) & 255), floats((word >> 16) & 255))
    return color * (1.0 / 255.0), floats(word >> 24) * (1.0 / 255.0)


@subroutine
def deep_texels(depth: int, pixels: np.ndarray, index: Words) -> tuple[Vec3, Floats]:
    at = index * words(depth)
    first, second = gather(pixels, 0, at), gather(pixels, 0, at + 1)
    if depth == FLOAT:
        blue, alpha = from_bits(gather(pixels, 0, at + 2)), from_bits(gather(pixels, 0, at + 3))
        return vec3(from_bits(first), from_bits(second), blue), alpha
    color = vec3(floats(first & 65535), floats(first >> 16), floats(second & 65535))
    return color * (1.0 / 65535.0), floats(second >> 16) * (1.0 / 65535.0)


@inline
def texels(picture: Picture, pixels: np.ndarray, index: Words) -> tuple[Vec3, Floats]:
    """Colour and alpha as they are stored, with white at 1."""
    if picture.depth == 1:
        return unpacked(gather(pixels, 0, index))
    return deep_texels(picture.depth, pixels, index)


@inline
def texels_from(picture: Picture, pixels: np.ndarray, first: int) -> tuple[Vec3, Floats]:
    if picture.depth == 1:
        return unpacked(load(pixels, 0, first))
    return deep_texels(picture.depth, pixels, lane_numbers() + first)


@subroutine
def sampled(picture: Picture, pixels: np.ndarray, x: Floats, y: Floats) -> tuple[Vec3, Floats]:
    """Bilinear, and level beyond the edges."""
    last_x, last_y = floats(picture.width - 1), floats(picture.height - 1)
    x, y = clamp(x, 0.0, last_x), clamp(y, 0.0, last_y)
    color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
    for corner in range(4):
        column, row = floor(x) + floats(corner & 1), floor(y) + floats(corner >> 1)
        weight = (1.0 - absolute(column - x)) * (1.0 - absolute(row - y))
        index = words(minimum(row, last_y)) * words(picture.width) + words(minimum(column, last_x))
        own, own_alpha = texels(picture, pixels, index)
        color, alpha = fma(own, weight, color), fma(own_alpha, weight, alpha)
    return color, alpha


@inline
def decode_srgb(level: Floats) -> Floats:
    """Within one part in 18,000: the curve over its square is a fit in the square root."""
    base = fma(level, 1.0 / 1.055, 0.055 / 1.055)
    s = sqrt(base)
    series = fma(fma(fma(s, 0.0995884531, -0.408511758), s, 0.721350269), s, -0.778056491)
    series = fma(fma(series, s, 1.32906), s, 0.0365695268)
    return where(level < 0.04045, level * (1.0 / 12.92), base * base * series)


@inline
def light_of(picture: Picture, stored: Vec3) -> Vec3:
    if picture.depth == FLOAT:
        return stored
    return vec3(decode_srgb(stored.x), decode_srgb(stored.y), decode_srgb(stored.z))


@inline
def lit(plate: Vec3, firelight: Vec3) -> Vec3:
    """What is added levels off towards white, as it would in the camera."""
    added = (maximum(plate, 0.0) + DARKEST) * firelight
    return fma(saturate(plate * -1.0 + 1.0), added / (added + 1.0), plate)


@inline
def shaded(plate: Vec3, shade: Floats, ash: Vec3) -> Vec3:
    """The deepest shade is a scorch, where grass is no longer green."""
    ash = ash * ((plate.x + plate.y + plate.z) * (1.0 / 3.0))
    return fma(ash - plate, smooth(fma(shade, 1.8, -0.6)), plate) * (1.0 - shade)


@inline
def field(fields: np.ndarray, which: int, row: int, between: Floats, x: int) -> Floats:
    upper = load(fields, FIELDS * row + which, x)
    return fma(load(fields, FIELDS * (row + 1) + which, x) - upper, between, upper)


@inline
def noise(index: Words, seed: int) -> Floats:
    """With a standard deviation of 1: the sum of three bytes of a hash."""
    bits = mix(index + words(seed) * 0x9E3779B9)
    return (floats((bits & 255) + ((bits >> 8) & 255) + (bits >> 24)) - 382.5) * (1.0 / 128.0)


@kernel
def composite_rows(
    recipe: Recipe, layers: Layers, pixels: ByteArray, light: Columns, first: int, last: int
) -> None:
    """Writes sRGB `pixels`, or for an output of floats a row of `light` for each channel."""
    plate, output, width = recipe.plate, recipe.output, recipe.plate.width
    white = floats(255.0 if output.depth == 1 else 65535.0)
    for y in range(first, last):
        row, between = y // recipe.cell, floats(y % recipe.cell) / floats(recipe.cell)
        for x in range(0, width, LANES):
            index, here = y * width + x, floats(lane_numbers() + x)
            stored, _ = texels_from(plate, layers.plate, index)
            if recipe.is_aligned:
                effect, coverage = texels_from(recipe.effect, layers.effect, index)
            else:
                there_x = fma(here, recipe.scale, recipe.shift[0])
                there_y = fma(floats(y), recipe.scale, recipe.shift[1])
                effect, coverage = sampled(recipe.effect, layers.effect, there_x, there_y)
            cast = field(layers.fields, LIGHT, row, between, x)
            shade = field(layers.fields, SHADE, row, between, x)
            across = field(layers.fields, ACROSS, row, between, x)
            down = field(layers.fields, DOWN, row, between, x)
            matte = load(layers.matte, y, x) if layers.matte.shape[0] else floats(0.0)
            bent, drawn = (
                absolute(across) + absolute(down),
                effect.x + effect.y + effect.z + coverage,
            )
            changed = fma(bent + drawn + shade, 1.0 - matte, cast) > 0.0
            levels = stored * white
            if plate.depth == FLOAT or output.depth == FLOAT or some(changed):
                firelight = vector(recipe.firelight) * cast
                front = behind = lit(light_of(plate, stored), firelight)
                if some(bent > 0.0):
                    seen, _ = sampled(plate, layers.plate, here + across, floats(y) + down)
                    behind = lit(light_of(plate, seen), firelight)
                finished, ours = shaded(behind, shade, vector(recipe.ash)), floats(0.0)
                if some(drawn > 0.0):
                    shown = light_of(recipe.effect, effect)
                    through = transmittance(shown, saturate(coverage), recipe.opacity)
                    shown = fma(vector(recipe.black), coverage, shown)
                    finished, ours = fma(finished, through, shown), 1.0 - through.y
                finished = fma(front, matte, finished * (1.0 - matte))
                if output.depth == FLOAT:
                    store3(light, 3 * y, x, finished)
                    continue
                grain = noise(lane_numbers() + index, recipe.seed) * ours * (1.0 - matte)
                new = fma(
                    fma(grain, recipe.grain, encode_srgb(saturate(finished))), white, dither(x, y)
                )
                if plate.depth != FLOAT:
                    red, green = where(changed, new.x, levels.x), where(changed, new.y, levels.y)
                    new = vec3(red, green, where(changed, new.z, levels.z))
                levels = clamp(new, 0.0, white)
            put_pixels(output, pixels, x, y, width, nearest(levels), words(0))


@kernel
def widen(cells: Columns, cell: int, fields: Columns) -> None:
    """Each row of `cells`, with values `cell` pixels apart, joined up by straight lines."""
    last = floats(cells.shape[1] - 1)
    for row in range(cells.shape[0]):
        is_empty = True
        for x in range(0, cells.shape[1], LANES):
            is_empty &= not some(absolute(load(cells, row, x)) > 0.0)
        for x in range(0, fields.shape[1], LANES):
            if is_empty:
                store(fields, row, x, floats(0.0))
                continue
            place = floats(lane_numbers() + x) / floats(cell)
            left = gather(cells, row, words(minimum(place, last)))
            right = gather(cells, row, words(minimum(place + 1.0, last)))
            store(fields, row, x, fma(right - left, place - floor(place), left))


class Ingredients(NamedTuple):
    plate: np.ndarray  # see `footage`
    effect: np.ndarray  # premultiplied RGBA in one of the same types, which the output then has
    matte: np.ndarray | None
    cells: np.ndarray  # (FIELDS, rows, columns), for every `cell`-th pixel


def composite(given: Ingredients, pool: Pool, **settings: object) -> np.ndarray:
    """(height, width, 3). `settings` are the rest of the `Recipe`."""
    (height, width, _), depth = given.plate.shape, given.effect.itemsize
    output = Process(width=width, height=height, channels=3, depth=depth)
    recipe = Recipe(
        plate=_shape(given.plate), effect=_shape(given.effect), output=output, **settings
    )
    rows = np.concatenate([given.cells, given.cells[:, -1:]], axis=1).transpose(1, 0, 2)
    fields = np.empty((FIELDS * len(rows), width), np.float32)
    widen(rows.astype(np.float32, "C").reshape(len(fields), -1), recipe.cell, fields)
    nothing = np.empty((0, 0), np.float32)
    matte = nothing if given.matte is None else given.matte
    layers = Layers(_words(given.plate), _words(given.effect), matte, fields)
    if depth == FLOAT:
        light = np.empty((3 * height, width), np.float32)
        pool.rows(composite_rows, height, 8, recipe, layers, np.empty(0, np.uint8), light)
        return light.reshape(height, 3, width).transpose(0, 2, 1)
    pixels = np.empty((height, width, 3), given.effect.dtype)
    pool.rows(composite_rows, height, 8, recipe, layers, pixels.reshape(-1).view("u1"), nothing)
    return pixels


def _shape(pixels: np.ndarray) -> Picture:
    return Picture(width=pixels.shape[1], height=pixels.shape[0], depth=pixels.itemsize)


def _words(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pixels).reshape(1, -1).view(np.uint32)
