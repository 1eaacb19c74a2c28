"""Paints one splat on one tile, a block of 4x4 pixels at a time.

A tile is rows of blocks, and a block is a gang of reds, then of greens, blues and coverages.
"""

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
from firesim.raster.bins import BLOCK, TILE
from firesim.raster.splats import ALPHA, COLOR, KIND, RIMMED, SHAPE, SPRITE, STREAK, X, Y
from firesim.raster.textures import HEIGHT, LEVELS, WIDTH, Textures, bilinear

BLOCK_FLOATS = 4 * LANES
ROW_FLOATS = TILE // BLOCK * BLOCK_FLOATS
TILE_FLOATS = TILE // BLOCK * ROW_FLOATS

Corner = tuple[Floats, Floats]  # the centres of the pixels in the tile's first block


@inline
def first_block(left: int, top: int) -> Corner:
    return floats((lane_numbers() & 3) + left) + 0.5, floats((lane_numbers() >> 2) + top) + 0.5


@inline
def add(tile: np.ndarray, at: int, color: Vec3, weight: Floats) -> None:
    write(tile, at, fma(color.x, weight, read(tile, at)))
    write(tile, at + LANES, fma(color.y, weight, read(tile, at + LANES)))
    write(tile, at + 2 * LANES, fma(color.z, weight, read(tile, at + 2 * LANES)))


@inline
def cover(tile: np.ndarray, at: int, color: Vec3, alpha: Floats, weight: Floats) -> None:
    kept = fma(-alpha, weight, 1.0)
    write(tile, at, fma(read(tile, at), kept, color.x * weight))
    write(tile, at + LANES, fma(read(tile, at + LANES), kept, color.y * weight))
    write(tile, at + 2 * LANES, fma(read(tile, at + 2 * LANES), kept, color.z * weight))
    write(tile, at + 3 * LANES, fma(read(tile, at + 3 * LANES), kept, alpha * weight))


@inline
def clip_beneath(tile: np.ndarray, at: int, touched: Floats) -> None:
    """A display cannot hold more than white, so that is all there is to cover."""
    ceiling = where(touched > 0.0, 1.0, 1e30)
    for channel in range(3):
        write(tile, at + channel * LANES, minimum(read(tile, at + channel * LANES), ceiling))


@inline
def paint_ellipse(
    tile: np.ndarray, corner: Corner, splat: np.ndarray, blocks: Index, covers: bool, display: bool
) -> None:
    """Callers pass constant flags, so that each case becomes a loop of its own."""
    left, right, top, bottom = blocks & 255, blocks >> 8 & 255, blocks >> 16 & 255, blocks >> 24
    narrow, lean, squat = splat[SHAPE], splat[SHAPE + 1], splat[SHAPE + 2]
    color, alpha = vec3(splat[COLOR], splat[COLOR + 1], splat[COLOR + 2]), floats(splat[ALPHA])
    rimmed = display and splat[KIND] == RIMMED
    dx, dy = corner[0] - splat[X], corner[1] - splat[Y]
    wide = right - left > 8
    spans = chords(splat, lane(dx, 0), lane(dy, 0), left, right) if wide else words(0)
    y = dy + top * BLOCK
    for down in range(top, bottom + 1):
        start, end = left, right
        if wide:
            start, end = np.int64(lane(spans, down)) & 255, np.int64(lane(spans, down)) >> 8
        v, u = y * squat, (fma(y, -lean, dx) + start * BLOCK) * narrow
        room, y = fma(-v, v, 1.0), y + BLOCK
        for across in range(start, end + 1):
            inside, u = fma(-u, u, room), u + narrow * 4.0  # 1 - q
            weight = gaussian(inside) if rimmed else inside * inside * maximum(inside, 0.0)
            at = down * ROW_FLOATS + across * BLOCK_FLOATS
            if not covers:
                add(tile, at, color, weight)
            else:
                if display:
                    clip_beneath(tile, at, weight)
                cover(tile, at, color, alpha, weight)


@inline
def gaussian(inside: Floats) -> Floats:
    """exp(-3 q) within 0.0012, and 0 from q = 1."""
    q = 1.0 - inside
    series = fma(fma(fma(q, 0.891984474, -2.94429167), q, 4.06319031), q, -2.95995342)
    return where(inside > 0.0, fma(series, q, 1.0), 0.0)


@inline
def chords(splat: np.ndarray, dx: float, dy: float, left: Index, right: Index) -> Words:
    """For each row of blocks, the first that a wide ellipse can touch | the last << 8."""
    middle = floats(lane_numbers() * BLOCK) + (dy + 1.5)
    v = maximum(absolute(middle) - 1.5, 0.0) * splat[SHAPE + 2]
    half = sqrt(maximum(1.0 - v * v, 0.0)) / splat[SHAPE] + abs(splat[SHAPE + 1]) * 1.5 + 0.01
    centre = middle * splat[SHAPE + 1] - dx
    starts = clamp((centre - half + 1.0) * 0.25, left, right)
    return words(starts) | words(clamp((centre + half) * 0.25, left, right)) << 8


@inline
def swept(along: Floats) -> Floats:
    """The share of a dot's light that lies before a line across it, less a half."""
    t = clamp(along * 1.14, -1.0, 1.0)
    return t * fma(fma(t * t, 0.1875, -0.625), t * t, 0.9375)


@inline
def paint_streak(
    tile: np.ndarray, corner: Corner, splat: np.ndarray, blocks: Index, display: bool
) -> None:
    cos, sin, half = splat[SHAPE], splat[SHAPE + 1], splat[SHAPE + 2]
    color, alpha = vec3(splat[COLOR], splat[COLOR + 1], splat[COLOR + 2]), floats(splat[ALPHA])
    slope = (splat[KIND] - np.float32(STREAK)) / (half + 1.0)
    for down in range(blocks >> 16 & 255, (blocks >> 24) + 1):
        for across in range(blocks & 255, (blocks >> 8 & 255) + 1):
            x, y = corner[0] - splat[X] + across * BLOCK, corner[1] - splat[Y] + down * BLOCK
            u, v = x * cos + y * sin, y * cos - x * sin
            inside = maximum(fma(-v, v, 1.0), 0.0)
            weight = maximum(swept(u + half) - swept(u - half), 0.0) * (inside * inside * inside)
            if some(weight > 0.0):
                at = down * ROW_FLOATS + across * BLOCK_FLOATS
                if display:
                    clip_beneath(tile, at, alpha * weight)
                cover(tile, at, color, alpha, weight * fma(u, slope, 1.0))


@inline
def paint_sprite(
    tile: np.ndarray,
    corner: Corner,
    splat: np.ndarray,
    blocks: Index,
    images: Textures,
    display: bool,
) -> None:
    """Trilinear, and blended between two cells when the splat's cell is not a whole number."""
    cos, sin, cell = splat[SHAPE], splat[SHAPE + 1], np.int64(splat[SHAPE + 2])
    next_cell = splat[SHAPE + 2] - np.float32(cell)
    level = (np.int64(splat[KIND]) - SPRITE) * LEVELS
    width, height = (
        np.float32(images.levels[level, WIDTH]),
        np.float32(images.levels[level, HEIGHT]),
    )
    half_width, tall = 1.0 / lane(sqrt(floats(cos * cos + sin * sin)), 0), height / width
    texels_per_pixel = width * 0.5 / half_width
    while texels_per_pixel >= 2.0 and level % LEVELS < LEVELS - 2:
        texels_per_pixel, level = texels_per_pixel * 0.5, level + 1
    next_level = min(max(texels_per_pixel - 1.0, 0.0), 1.0)
    thickness = min(2.0 * half_width * tall, 1.0)  # the most of a pixel that it can cover
    tint = vec3(splat[COLOR], splat[COLOR + 1], splat[COLOR + 2])
    for down in range(blocks >> 16 & 255, (blocks >> 24) + 1):
        for across in range(blocks & 255, (blocks >> 8 & 255) + 1):
            x, y = corner[0] - splat[X] + across * BLOCK, corner[1] - splat[Y] + down * BLOCK
            u, v = x * cos - y * sin, (x * sin + y * cos) / tall
            edge = saturate((1.0 - absolute(u)) * half_width + 0.5)
            edge *= clamp((1.0 - absolute(v)) * (half_width * tall) + 0.5, 0.0, thickness)
            if not some(edge > 0.0):
                continue
            color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
            for tap in range(4):
                share = next_level if tap & 1 else 1.0 - next_level
                share *= next_cell if tap >> 1 else 1.0 - next_cell
                if share > 0.0:
                    found, covered = bilinear(images, level + (tap & 1), cell + (tap >> 1), u, v)
                    color, alpha = fma(found, share, color), fma(covered, share, alpha)
            at = down * ROW_FLOATS + across * BLOCK_FLOATS
            if display:
                clip_beneath(tile, at, alpha * splat[ALPHA] * edge)
            cover(tile, at, color * tint, alpha * splat[ALPHA], edge)
