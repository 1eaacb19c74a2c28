"""Composites the effect into a plate's frame, with its matte, cast light, shade and shimmer.

    lit      = plate + what it reflects of the cast light
    behind   = lit, where the shimmer looks, in the shade
    finished = mix(effect + transmittance * behind, lit, matte) + grain

A pixel that none of this reaches keeps its very value.
"""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, IntTable, Record, Triple, WordColumns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    absolute,
    floats,
    floor,
    fma,
    gather,
    lane_numbers,
    load,
    maximum,
    minimum,
    nearest,
    some,
    store,
    vec3,
    where,
    words,
)
from firesim.backend.threads import Pool
from firesim.fields.color import SRGB_OFFSET, SRGB_POWER
from firesim.fields.planes import Warp, on_map
from firesim.fields.texels import (
    FLOAT,
    Picture,
    light_of,
    sampled,
    shape_of,
    texels_from,
    unpacked,
    words_of,
)
from firesim.maths.elementary import clamp, saturate, smooth
from firesim.maths.random import mix
from firesim.maths.vector import store3, vector
from firesim.renderer.film.pixel import Process, dither, levels_in, put_pixels, transmittance

LIGHT, SHADE, ACROSS, DOWN = range(FIELDS := 4)
DARKEST = 0.001  # light; a black pixel still reflects as if it had this much


class Parameters(Record):
    plate: Picture
    effect: Picture  # premultiplied
    output: Process
    cell: int  # pixels between the fields' rows
    is_aligned: bool  # the effect's pixels are the plate's; otherwise `to_effect` finds them
    to_effect: Warp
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
    busy: IntTable  # for each row of cells, the pixels between which packets have shade or shimmer


@inline
def lit(stored: Vec3, gain: Vec3, black: float) -> Vec3:
    """Adds cast light to sRGB levels, easing off towards white. A gain needs no decoding."""
    # Halfway to grey, since some of the plate's colour is that of its own light.
    mean = (stored.x + stored.y + stored.z) * (1.0 / 3.0)
    added = fma(maximum(stored + mean, 0.0), 0.5, black) * gain
    eased = added * (1.0 / (maximum(maximum(added.x, added.y), added.z) + 1.0))
    return fma(saturate(fma(stored, -2.0, 2.0)), eased, stored)


@inline
def shaded(plate: Vec3, shade: Floats, ash: Vec3) -> Vec3:
    """Darkens the plate. The deepest shade is a scorch, where grass is no longer green."""
    ash = ash * ((plate.x + plate.y + plate.z) * (1.0 / 3.0))
    return fma(ash - plate, smooth(fma(shade, 1.8, -0.6)), plate) * (1.0 - shade)


@inline
def field(fields: np.ndarray, which: int, row: int, between: Floats, x: int) -> Floats:
    upper = load(fields, FIELDS * row + which, x)
    return fma(load(fields, FIELDS * (row + 1) + which, x) - upper, between, upper)


@inline
def noise(index: Words, seed: int) -> Floats:
    """Draws noise with a standard deviation of 1, as the sum of three bytes of a hash."""
    bits = mix(index + words(seed) * 0x9E3779B9)
    return (floats((bits & 255) + ((bits >> 8) & 255) + (bits >> 24)) - 382.5) * (1.0 / 128.0)


@inline
def effect_at(parameters: Parameters, pixels: np.ndarray, x: int, y: int) -> tuple[Vec3, Floats]:
    if parameters.is_aligned:
        return texels_from(parameters.effect, pixels, y * parameters.effect.width + x)
    across, down = on_map(parameters.to_effect, x, y)
    return sampled(parameters.effect, pixels, across, down)


@inline
def is_clear(layers: Layers, index: int, row: int, x: int) -> bool:
    """Tells whether only the cast light reaches a packet, as is true of most."""
    if layers.busy[row, 0] <= x < layers.busy[row, 1]:
        return False
    return not some(load(layers.effect, 0, index) > 0)


@inline
def only_lit(
    parameters: Parameters, layers: Layers, pixels: np.ndarray, x: int, y: int, cast: Floats
) -> None:
    """Writes 8-bit pixels that get only cast light, by a faster path."""
    levels, _ = unpacked(load(layers.plate, 0, y * parameters.plate.width + x))
    if some(cast > 0.0):
        levels = lit(levels, vector(parameters.firelight) * cast, SRGB_OFFSET)
    levels = minimum(nearest(fma(levels, 255.0, dither(x, y))), 255.0)
    put_pixels(parameters.output, pixels, x, y, parameters.plate.width, levels, floats(0.0))


@kernel
def composite_rows(
    parameters: Parameters, layers: Layers, pixels: ByteArray, light: Columns, first: int, last: int
) -> None:
    """Writes sRGB `pixels`, or for an output of floats a row of `light` for each channel."""
    plate, output, fields, width = (
        parameters.plate,
        parameters.output,
        layers.fields,
        parameters.plate.width,
    )
    white = floats(255.0 if output.depth == 1 else 65535.0)
    black = DARKEST if plate.depth == FLOAT else SRGB_OFFSET
    is_plain = parameters.is_aligned and plate.depth == 1 and output.depth == 1
    for y in range(first, last):
        row, between = y // parameters.cell, floats(y % parameters.cell) / floats(parameters.cell)
        for x in range(0, width, LANES):
            if is_plain and is_clear(layers, y * width + x, row, x):
                only_lit(parameters, layers, pixels, x, y, field(fields, LIGHT, row, between, x))
                continue
            stored, _ = texels_from(plate, layers.plate, y * width + x)
            effect, coverage = effect_at(parameters, layers.effect, x, y)
            cast = field(fields, LIGHT, row, between, x)
            shade = field(fields, SHADE, row, between, x)
            across = field(fields, ACROSS, row, between, x)
            down = field(fields, DOWN, row, between, x)
            matte = load(layers.matte, y, x) if layers.matte.shape[0] else floats(0.0)
            bent = absolute(across) + absolute(down)
            drawn = effect.x + effect.y + effect.z + coverage
            is_layered = (bent + drawn + shade) * (1.0 - matte) > 0.0
            gain = vector(parameters.firelight) * cast
            levels = lit(stored, gain, black) if some(cast > 0.0) else stored
            if plate.depth == FLOAT or output.depth == FLOAT or some(is_layered):
                front = behind = light_of(plate, levels)
                if some(bent > 0.0):
                    here = floats(lane_numbers() + x)
                    seen, _ = sampled(plate, layers.plate, here + across, floats(y) + down)
                    behind = light_of(plate, lit(seen, gain, black))
                if some(shade > 0.0):
                    behind = shaded(behind, shade, vector(parameters.ash))
                shown = fma(vector(parameters.black), coverage, light_of(parameters.effect, effect))
                through = transmittance(shown, saturate(coverage), parameters.opacity)
                finished = fma(front, matte, fma(behind, through, shown) * (1.0 - matte))
                if output.depth == FLOAT:
                    store3(light, 3 * y, x, finished)
                    continue
                grain = noise(lane_numbers() + (y * width + x), parameters.seed) * parameters.grain
                new = levels_in(output, saturate(finished))
                new = fma(grain, (1.0 - through.y) * (1.0 - matte), new)
                if plate.depth != FLOAT:
                    red = where(is_layered, new.x, levels.x)
                    green = where(is_layered, new.y, levels.y)
                    new = vec3(red, green, where(is_layered, new.z, levels.z))
                levels = new
            # The dither is under half a level, so it leaves an unchanged pixel alone.
            levels = clamp(nearest(fma(levels, white, dither(x, y))), 0.0, white)
            put_pixels(output, pixels, x, y, width, levels, floats(0.0))


@kernel
def widen(cells: Columns, cell: int, fields: Columns) -> None:
    """Joins the values in each row of `cells`, which are `cell` pixels apart, by straight lines."""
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


def composite(
    plate: np.ndarray,
    effect: np.ndarray,
    matte: np.ndarray | None,
    cast: tuple[int, np.ndarray, np.ndarray],
    pool: Pool,
    **settings: object,
) -> np.ndarray:
    """Returns RGB of the same type as `effect`, which is premultiplied RGBA.

    `cast` is the surroundings' `Fields`, and `settings` are the rest of the `Parameters`.
    """
    (height, width, _), depth, (cell, cells, firelight) = plate.shape, effect.itemsize, cast
    cells = np.concatenate([cells, cells[:, -1:]], axis=1)
    if plate.itemsize != FLOAT:  # the gain in sRGB; its colour is exact only at one strength
        cells[LIGHT], firelight = (1 + cells[LIGHT]) ** (1 / SRGB_POWER) - 1, firelight**0.8
    parameters = Parameters(
        plate=shape_of(plate),
        effect=shape_of(effect),
        output=Process(width=width, height=height, channels=3, depth=depth),
        cell=cell,
        firelight=firelight,
        **settings,
    )
    fields = np.empty((FIELDS * cells.shape[1], width), np.float32)
    widen(cells.transpose(1, 0, 2).astype(np.float32, "C").reshape(len(fields), -1), cell, fields)
    nothing = np.empty((0, 0), np.float32)
    matte = nothing if matte is None else matte
    layers = Layers(words_of(plate), words_of(effect), matte, fields, _busy(cells, cell))
    if depth == FLOAT:
        light = np.empty((3 * height, width), np.float32)
        pool.rows(composite_rows, height, 8, parameters, layers, np.empty(0, np.uint8), light)
        return light.reshape(height, 3, width).transpose(0, 2, 1)
    pixels = np.empty((height, width, 3), effect.dtype)
    pool.rows(composite_rows, height, 8, parameters, layers, pixels.reshape(-1).view("u1"), nothing)
    return pixels


def _busy(cells: np.ndarray, cell: int) -> np.ndarray:
    sizes = np.abs(cells[SHADE:]).sum(axis=0)
    marked = sizes[:-1] + sizes[1:] > 0
    first, beyond = marked.argmax(axis=1), marked.shape[1] - marked[:, ::-1].argmax(axis=1)
    spans = np.stack([(first - 1) * cell - LANES, beyond * cell], axis=1)
    return np.where(marked.any(axis=1)[:, None], spans, 0).astype(np.int64)
