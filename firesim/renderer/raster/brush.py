"""Paints sorted strokes onto a tile's grids. Nearly all take one of three fast loops."""

from typing import Any

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Vec3, floats, fma, lane_numbers, some, vec3
from firesim.renderer.raster.blending import (
    ADD,
    DIMMED,
    UNDER,
    Target,
    add_light,
    clear_at,
    slip_under,
)
from firesim.renderer.raster.depth import unhidden
from firesim.renderer.raster.footprints import paint_splat, soft, splat_at
from firesim.renderer.raster.resolution import Plan, fading_in
from firesim.renderer.raster.strokes import (
    BLUE,
    CAREFUL,
    DEPTH,
    GREEN,
    MANNER,
    OPACITY,
    PROBE,
    RED,
    ROW,
    SIZE,
    START,
    TESTED,
    U_ACROSS,
    U_DOWN,
    V_DOWN,
    Site,
    Strokes,
    U,
    V,
    X,
    Y,
)
from firesim.renderer.raster.textures import Textures
from firesim.renderer.raster.tiles import (
    BLOCK,
    BLOCK_FLOATS,
    ROW_FLOATS,
    Real,
    first_block,
    grid_start,
)


@inline
def field(array: np.ndarray, at: Index) -> Any:
    return array[np.uint64(at)]


@inline
def paint_plain(
    tile: np.ndarray,
    surfaces: np.ndarray,
    strokes: Strokes,
    name: Index,
    color: Vec3,
    way: Index,
    fading: Real,
) -> None:
    """Paints a soft ellipse. Most touch only a few blocks, so the loops have no set-up."""
    (values, bits), x, y = strokes, floats(lane_numbers() & 3), floats(lane_numbers() >> 2)
    u_across, u_down = field(values, name + U_ACROSS), field(values, name + U_DOWN)
    v_down, alpha = field(values, name + V_DOWN), floats(field(values, name + OPACITY))
    first_u = fma(x, u_across, fma(y, u_down, field(values, name + U)))
    v = fma(y, v_down, field(values, name + V))
    start, size = np.int64(field(bits, name + START)), np.int64(field(bits, name + SIZE))
    width, rows = (size & 255) * BLOCK_FLOATS, size >> 8 & 255
    while True:
        u, room, at = first_u, fma(-v, v, 1.0), start
        while True:
            weight = soft(fma(-u, u, room))
            if way == TESTED:
                weight *= unhidden(surfaces, at, field(values, name + DEPTH))
            if way != ADD:
                weight = slip_under(tile, at, alpha, weight, fading)
            add_light(tile, at, color, weight)
            if at == start + width:
                break
            u, at = fma(u_across, BLOCK, u), at + BLOCK_FLOATS
        if rows == 0:
            break
        first_u, v = fma(u_down, BLOCK, first_u), fma(v_down, BLOCK, v)
        start, rows = start + ROW_FLOATS, rows - 1


@subroutine
def paint_until_careful(
    tile: np.ndarray,
    surfaces: np.ndarray,
    strokes: Strokes,
    names: np.ndarray,
    turns: tuple[Index, Index],
    plan: Plan,
) -> Index:
    """Paints by the fast loops. Returns the turn of the first CAREFUL stroke, or the end."""
    (values, bits), fading = strokes, fading_in(plan)
    for turn in range(turns[0], turns[1]):
        name = field(names, turn)
        if tile[field(bits, name + PROBE)] <= 0.0:
            continue
        red, green = field(values, name + RED), field(values, name + GREEN)
        color, way = vec3(red, green, field(values, name + BLUE)), field(bits, name + SIZE) >> 16
        if way == UNDER:
            paint_plain(tile, surfaces, strokes, name, color, np.int64(UNDER), fading)
            continue
        if way == TESTED:
            paint_plain(tile, surfaces, strokes, name, color, np.int64(TESTED), fading)
            continue
        if way == CAREFUL:
            return np.int64(turn)
        if way == DIMMED:
            clear = clear_at(tile, plan.level, field(values, name + X), field(values, name + Y))
            if not some(clear > 0.0):
                continue
            color *= clear
        paint_plain(tile, surfaces, strokes, name, color, np.int64(ADD), fading)
    return turns[1]


@inline
def paint_careful(
    tile: np.ndarray,
    bits: np.ndarray,
    name: Index,
    columns: np.ndarray,
    images: Textures,
    site: Site,
    surfaces: np.ndarray,
    sharpness: Real,
) -> None:
    """Paints any splat by the general, slower path."""
    size, manner = np.int64(field(bits, name + SIZE)), np.int64(field(bits, name + MANNER))
    level, left, top = manner >> 8 & 255, manner >> 16 & 255, manner >> 24
    row = np.int64(field(bits, name + ROW))
    splat = splat_at(columns, row, left, left + (size & 255), top, top + (size >> 8 & 255))
    (x, y), step, plan = first_block(*site.corner, level), np.float32(1 << level), site.plan
    grid, depth = grid_start(level), splat.depth * sharpness
    target = Target(tile, grid, x, y, step, plan.level, fading_in(plan), surfaces, depth)
    paint_splat(target, splat, images, manner & (TESTED - 1), manner & TESTED != 0)
