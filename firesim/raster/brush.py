"""Sorted strokes in, paint on a tile's grids out. Nearly all take one of two bare loops."""

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Vec3, floats, fma, lane_numbers, some, vec3
from firesim.raster.bins import Painting
from firesim.raster.blending import DIMMED, UNDER, Target, add_light, clear_at, slip_under
from firesim.raster.footprints import paint_splat, soft, splat_at
from firesim.raster.resolution import FADING, FADING_EXACTLY
from firesim.raster.strokes import (
    BLUE,
    CAREFUL,
    GREEN,
    MANNER,
    OPACITY,
    PROBE,
    RED,
    ROW,
    SIZE,
    START,
    U_ACROSS,
    U_DOWN,
    V_DOWN,
    Listing,
    Site,
    Strokes,
    U,
    V,
    X,
    Y,
)
from firesim.raster.textures import Textures
from firesim.raster.tiles import (
    BLOCK,
    BLOCK_FLOATS,
    ROW_FLOATS,
    Real,
    Truth,
    first_block,
    grid_start,
)


@inline
def field(array: np.ndarray, at: Index) -> float:
    return array[np.uint64(at)]


@inline
def fading_at(site: Site) -> Real:
    return np.float32(FADING if site.plan.crowded else FADING_EXACTLY)


@inline
def paint_plain(
    tile: np.ndarray, strokes: Strokes, name: Index, color: Vec3, under: Truth, fading: Real
) -> None:
    values, size = strokes.values, np.int64(field(strokes.bits, name + SIZE))
    start, alpha = (
        np.int64(field(strokes.bits, name + START)),
        floats(field(values, name + OPACITY)),
    )
    x, y = floats(lane_numbers() & 3), floats(lane_numbers() >> 2)
    across, down = floats(field(values, name + U_ACROSS)), floats(field(values, name + U_DOWN))
    first, descent = (
        fma(x, across, fma(y, down, field(values, name + U))),
        floats(field(values, name + V_DOWN)),
    )
    v, width, rows = (
        fma(y, descent, field(values, name + V)),
        (size & 255) * BLOCK_FLOATS,
        size >> 8 & 255,
    )
    while True:
        u, room, at = first, fma(-v, v, 1.0), start
        while True:
            weight = soft(fma(-u, u, room))
            add_light(
                tile, at, color, slip_under(tile, at, alpha, weight, fading) if under else weight
            )
            if at == start + width:
                break
            u, at = fma(across, BLOCK, u), at + BLOCK_FLOATS
        if rows == 0:
            break
        first, v = fma(down, BLOCK, first), fma(descent, BLOCK, v)
        start, rows = start + ROW_FLOATS, rows - 1


@subroutine
def paint_usual(
    tile: np.ndarray,
    strokes: Strokes,
    names: np.ndarray,
    first: Index,
    count: Index,
    covering: Index,
    fading: Real,
) -> Index:
    """As far as the next that needs care, whose turn it returns."""
    values, bits = strokes.values, strokes.bits
    for turn in range(first, count):
        name = names[np.uint64(turn)]
        if tile[field(bits, name + PROBE)] <= 0.0:
            continue
        way = field(bits, name + SIZE) >> 16
        color = vec3(
            field(values, name + RED), field(values, name + GREEN), field(values, name + BLUE)
        )
        if way == UNDER:
            paint_plain(tile, strokes, name, color, np.bool_(True), fading)
            continue
        if way == CAREFUL:
            return np.int64(turn)
        if way == DIMMED:
            clear = clear_at(tile, covering, field(values, name + X), field(values, name + Y))
            if not some(clear > 0.0):
                continue
            color *= clear
        paint_plain(tile, strokes, name, color, np.bool_(False), fading)
    return count


@inline
def paint_strokes(
    listing: Listing,
    images: Textures,
    painting: Painting,
    site: Site,
    tile: np.ndarray,
    surfaces: np.ndarray,
    strokes: Strokes,
    names: np.ndarray,
    turn: Index,
    count: Index,
) -> None:
    covering, fading = site.plan.level, fading_at(site)
    while turn < count:
        name = names[np.uint64(turn)]
        size, manner = (
            np.int64(field(strokes.bits, name + SIZE)),
            np.int64(field(strokes.bits, name + MANNER)),
        )
        if size >> 16 != CAREFUL:
            turn = paint_usual(tile, strokes, names, turn, count, covering, fading)
            continue
        turn += 1
        if tile[field(strokes.bits, name + PROBE)] <= 0.0:
            continue
        blend, level, left, top = manner & 15, manner >> 8 & 255, manner >> 16 & 255, manner >> 24
        row = np.int64(field(strokes.bits, name + ROW))
        splat = splat_at(
            listing.columns, row, left, left + (size & 255), top, top + (size >> 8 & 255)
        )
        x, y = first_block(*site.corner, level)
        step, depth = np.float32(1 << level), splat.depth * painting.sharpness
        target = Target(tile, grid_start(level), x, y, step, covering, fading, surfaces, depth)
        paint_splat(target, splat, images, blend, manner & 16 != 0)
