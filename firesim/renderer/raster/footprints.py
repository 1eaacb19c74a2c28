"""Paints one splat on one grid of a tile, blending a block of 4x4 samples at a time.

Light is painted front to back: it is dimmed by the transmittance so far, and then lowers that.
Display values are clipped under each splat, so those alone are painted back to front.
"""

from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    absolute,
    floats,
    fma,
    lane,
    lane_numbers,
    maximum,
    minimum,
    read,
    some,
    sqrt,
    vec3,
    where,
    words,
    write,
)
from firesim.maths.elementary import clamp, saturate
from firesim.renderer.raster.depth import unhidden
from firesim.renderer.raster.film import (
    BLOCK,
    BLOCK_FLOATS,
    CLEAR,
    ROW_FLOATS,
    Real,
    Truth,
    clear_within,
    grid_start,
)
from firesim.renderer.raster.splats import ALPHA, CENTRE, COLOR, KIND, RIMMED, SHAPE, SPRITE, STREAK
from firesim.renderer.raster.textures import FILTERED, HEIGHT, LEVELS, WIDTH, Textures, bilinear

ADD = 0  # light with nothing in front of it
UNDER = 1  # behind what the same grid holds
DIMMED = 2  # small light, dimmed evenly by what a coarser grid holds at its centre
UNDER_COARSE = 3  # long light at level 0, behind what a coarser grid holds
OVER = 4  # in front, as a display blends

WIDE = 12  # blocks; over more than these it pays to leave out the corners of an ellipse's box


class Target(NamedTuple):
    """One grid of a tile, ready for a splat."""

    tile: np.ndarray
    grid: Index  # where it starts in the tile
    x: Floats  # of the samples in its first block, in pixels
    y: Floats
    step: Real  # pixels between samples
    covering: Index  # the level of the grid that holds the transmittance
    fading: Real
    surfaces: np.ndarray
    depth: Real  # the splat's, in the units of the surfaces


@inline
def lay(
    target: Target,
    blend: Index,
    tested: Truth,
    down: int,
    across: int,
    color: Vec3,
    alpha: Floats,
    weight: Floats,
) -> None:
    """`tested` says whether surfaces may hide a part of the splat."""
    tile, at = target.tile, target.grid + down * ROW_FLOATS + across * BLOCK_FLOATS
    if tested:
        weight *= unhidden(target.surfaces, at, target.depth)
    if blend == UNDER:
        weight = slip_under(tile, at, alpha, weight, target.fading)
    elif blend == UNDER_COARSE:
        weight *= clear_over(tile, target.covering, down * BLOCK, across * BLOCK)
    elif blend == OVER:
        make_way(tile, at, alpha * weight)
    add_light(tile, at, color, weight)


@inline
def add_light(tile: np.ndarray, at: Index, color: Vec3, weight: Floats) -> None:
    write(tile, at, fma(color.x, weight, read(tile, at)))
    write(tile, at + LANES, fma(color.y, weight, read(tile, at + LANES)))
    write(tile, at + 2 * LANES, fma(color.z, weight, read(tile, at + 2 * LANES)))


@inline
def slip_under(tile: np.ndarray, at: Index, alpha: Floats, weight: Floats, fading: Real) -> Floats:
    """Lowers the transmittance, and returns the weight that shows through it as it was.

    Below `fading` it falls in a straight line, and so reaches 0, behind which all can be skipped.
    """
    clear = read(tile, at + CLEAR * LANES)
    left = fma(-(alpha * weight), maximum(clear, fading), clear)
    write(tile, at + CLEAR * LANES, maximum(left, 0.0))
    return weight * clear


@inline
def make_way(tile: np.ndarray, at: Index, alpha: Floats) -> None:
    """Dims what is already there under a splat, after clipping it to white as a display does."""
    ceiling, kept = where(alpha > 0.0, 1.0, 1e30), 1.0 - alpha
    for channel in range(at, at + (CLEAR + 1) * LANES, LANES):
        write(tile, channel, minimum(read(tile, channel), ceiling) * kept)


@inline
def clear_over(tile: np.ndarray, level: Index, top: int, left: int) -> Floats:
    """What a coarse grid lets through to the block of pixels from (left, top)."""
    side = max(1 << level, BLOCK)
    right = (floats((lane_numbers() & 3) + (left & (side - 1))) + 0.5) / side
    low = (floats((lane_numbers() >> 2) + (top & (side - 1))) + 0.5) / side
    x, y = (left >> level) + 1, (top >> level) + 1
    return clear_within(tile, grid_start(level), x, y, side >> level, right, low)


@inline
def clear_at(tile: np.ndarray, level: Index, x: Any, y: Any) -> Floats:
    """What a coarse grid lets through at one place, which is given in its samples."""
    column, row = np.int64(x), np.int64(y)
    right, low = floats(x - np.float32(column)), floats(y - np.float32(row))
    return clear_within(tile, grid_start(level), column, row, np.int64(1), right, low)


class Splat(NamedTuple):
    """One row of `Splats`, and the first and last blocks of the grid that it touches."""

    x: float
    y: float
    depth: float
    shape: tuple[float, float, float]
    kind: float
    color: Vec3
    alpha: float
    left: Index
    right: Index
    top: Index
    bottom: Index


@inline
def splat_at(
    values: np.ndarray, row: Index, left: Index, right: Index, top: Index, bottom: Index
) -> Splat:
    """Reads one splat from the columns of `Splats`."""
    at = np.uint64(row)
    return Splat(
        values[CENTRE, at],
        values[CENTRE + 1, at],
        values[CENTRE + 2, at],
        (values[SHAPE, at], values[SHAPE + 1, at], values[SHAPE + 2, at]),
        values[KIND, at],
        vec3(values[COLOR, at], values[COLOR + 1, at], values[COLOR + 2, at]),
        values[ALPHA, at],
        left,
        right,
        top,
        bottom,
    )


@inline
def paint_splat(
    target: Target, splat: Splat, images: Textures, blend: Index, tested: Truth
) -> None:
    if splat.kind >= SPRITE:
        paint_sprite(target, splat, images, blend, tested)
    elif splat.kind < 0.0:
        paint_streak(target, splat, blend, tested)
    else:
        paint_ellipse(target, splat, blend, tested)


@inline
def paint_ellipse(target: Target, splat: Splat, blend: Index, tested: Truth) -> None:
    narrow, lean, squat = splat.shape
    dx, dy, alpha = target.x - splat.x, target.y - splat.y, floats(splat.alpha)
    pitch, spans = target.step * 4.0, words(0)
    y = fma(floats(splat.top), pitch, dy)
    for down in range(splat.top, splat.bottom + 1):
        start, end = splat.left, splat.right
        if end - start >= WIDE:
            if (down - splat.top) % LANES == 0:
                spans = chords(splat, lane(dx, 0), lane(y, 0), target.step)
            span = np.int64(lane(spans, int(down - splat.top) % LANES))
            start, end = span & 255, span >> 8
        v, u = y * squat, fma(floats(start), pitch, fma(y, -lean, dx)) * narrow
        room, y = fma(-v, v, 1.0), y + pitch
        for across in range(start, end + 1):
            inside, u = fma(-u, u, room), u + narrow * pitch  # 1 - q
            weight = gaussian(inside) if splat.kind == RIMMED else soft(inside)
            lay(target, blend, tested, down, across, splat.color, alpha, weight)


@inline
def soft(inside: Floats) -> Floats:
    return inside * inside * maximum(inside, 0.0)


@inline
def gaussian(inside: Floats) -> Floats:
    """exp(-3 q) within 0.0012, and 0 from q = 1."""
    q = 1.0 - inside
    series = fma(fma(fma(q, 0.891984474, -2.94429167), q, 4.06319031), q, -2.95995342)
    return where(inside > 0.0, fma(series, q, 1.0), 0.0)


@inline
def chords(splat: Splat, dx: float, dy: float, step: Real) -> Words:
    """For each row of blocks from `dy` on, the first that an ellipse can touch | the last << 8."""
    narrow, lean, squat = splat.shape
    reach, per_pixel = step * 1.5, 0.25 / step  # from a block's middle to its outer samples
    middle = fma(floats(lane_numbers() * BLOCK), step, dy + reach)
    v = maximum(absolute(middle) - reach, 0.0) * squat
    half = sqrt(maximum(1.0 - v * v, 0.0)) / narrow + (abs(lean) * reach + 0.01)
    centre = middle * lean - dx
    starts = clamp((centre - half + step) * per_pixel, splat.left, splat.right)
    return words(starts) | words(clamp((centre + half) * per_pixel, splat.left, splat.right)) << 8


@inline
def swept(along: Floats) -> Floats:
    """The share of a dot's light that lies before a line across it, less a half."""
    t = clamp(along * 1.14, -1.0, 1.0)
    return t * fma(fma(t * t, 0.1875, -0.625), t * t, 0.9375)


@inline
def paint_streak(target: Target, splat: Splat, blend: Index, tested: Truth) -> None:
    cos, sin, half = splat.shape
    slope = (splat.kind - np.float32(STREAK)) / (half + 1.0)
    for down in range(splat.top, splat.bottom + 1):
        for across in range(splat.left, splat.right + 1):
            x, y = target.x - splat.x + across * BLOCK, target.y - splat.y + down * BLOCK
            u, v = x * cos + y * sin, y * cos - x * sin
            inside = maximum(fma(-v, v, 1.0), 0.0)
            weight = maximum(swept(u + half) - swept(u - half), 0.0) * (inside * inside * inside)
            if some(weight > 0.0):
                weight *= fma(u, slope, 1.0)
                lay(target, blend, tested, down, across, splat.color, floats(splat.alpha), weight)


@inline
def paint_sprite(
    target: Target, splat: Splat, images: Textures, blend: Index, tested: Truth
) -> None:
    """Paints a sprite with trilinear filtering. A fractional cell blends two cells."""
    cos, sin, cell = splat.shape[0], splat.shape[1], np.int64(splat.shape[2])
    next_cell = splat.shape[2] - np.float32(cell)
    level = (np.int64(splat.kind) - SPRITE) * LEVELS
    width, height = (
        np.float32(images.levels[level, WIDTH]),
        np.float32(images.levels[level, HEIGHT]),
    )
    half_width, tall = 1.0 / lane(sqrt(floats(cos * cos + sin * sin)), 0), height / width
    is_filtered = images.levels[level, FILTERED]
    texels_per_pixel = width * 0.5 / half_width if is_filtered else 0.0
    while texels_per_pixel >= 2.0 and level % LEVELS < LEVELS - 2:
        texels_per_pixel, level = texels_per_pixel * 0.5, level + 1
    next_level = min(max(texels_per_pixel - 1.0, 0.0), 1.0)
    thickness = min(2.0 * half_width * tall, 1.0)  # the most of a pixel that it can cover
    for down in range(splat.top, splat.bottom + 1):
        for across in range(splat.left, splat.right + 1):
            x, y = target.x - splat.x + across * BLOCK, target.y - splat.y + down * BLOCK
            u, v = x * cos - y * sin, (x * sin + y * cos) / tall
            edge = saturate((1.0 - absolute(u)) * half_width + 0.5)
            edge *= clamp((1.0 - absolute(v)) * (half_width * tall) + 0.5, 0.0, thickness)
            if not is_filtered:
                edge = where((u >= -1.0) & (u < 1.0) & (v >= -1.0) & (v < 1.0), 1.0, 0.0)
            if not some(edge > 0.0):
                continue
            color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
            for tap in range(4):
                share = next_level if tap & 1 else 1.0 - next_level
                share *= next_cell if tap >> 1 else 1.0 - next_cell
                if share > 0.0:
                    found, covered = bilinear(images, level + (tap & 1), cell + (tap >> 1), u, v)
                    color, alpha = fma(found, share, color), fma(covered, share, alpha)
            lay(target, blend, tested, down, across, color * splat.color, alpha * splat.alpha, edge)
