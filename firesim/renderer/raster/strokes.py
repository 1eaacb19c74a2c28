"""Prepares a packet's splats as strokes, and paints those. Nearly all take one of three fast loops.

A stroke is a splat made ready for one grid: on which blocks it goes, how it blends there, and its
ellipse in samples. All that is worked out a packet at a time, so that little is left for each.
"""

from typing import Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, FloatArray, Index, WordArray
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Mask,
    Vec3,
    Words,
    bits_of,
    floats,
    fma,
    lane_numbers,
    load,
    maximum,
    minimum,
    read,
    some,
    vec3,
    where,
    words,
    write,
)
from firesim.maths.elementary import clamp
from firesim.maths.vector import load3
from firesim.renderer.raster.bins import Painting, key_of, tested_depth
from firesim.renderer.raster.depth import may_hide, unhidden
from firesim.renderer.raster.film import (
    ALWAYS_CLEAR,
    BLOCK,
    BLOCK_FLOATS,
    BLOCKS,
    CLEAR,
    ROW_FLOATS,
    TILE,
    Real,
    aligned_zeros,
    blocks_across,
    column_offset,
    first_block,
    grid_start,
    row_offset,
)
from firesim.renderer.raster.footprints import (
    ADD,
    DIMMED,
    OVER,
    UNDER,
    UNDER_COARSE,
    WIDE,
    Target,
    add_light,
    clear_at,
    paint_splat,
    slip_under,
    soft,
    splat_at,
)
from firesim.renderer.raster.order import RANK_MASK
from firesim.renderer.raster.resolution import (
    BEHIND,
    COVERS,
    IS_SOFT,
    LEVEL,
    Plan,
    extent,
    fading_in,
)
from firesim.renderer.raster.splats import ACROSS, ALPHA, CENTRE, COLOR, DOWN, SHAPE
from firesim.renderer.raster.textures import Textures

# The fields of a stroke, each LANES after the last. Its ellipse is u * u + v * v < 1.
(
    U,  # at its first sample
    V,
    U_ACROSS,  # from one sample to the next
    U_DOWN,
    V_DOWN,
    RED,
    GREEN,
    BLUE,
    OPACITY,
    X,  # its centre, in samples of the grid that covers
    Y,
    DEPTH,  # in the units of the surfaces
    START,  # words from here on: its first block's place in the tile
    SIZE,  # a byte for each of its blocks across, its blocks down, and its blend, TESTED or CAREFUL
    PROBE,  # the place of a transmittance that hides it all if it is 0
    RANK,
    ROW,  # these two serve a CAREFUL one
    MANNER,  # a byte for each of its blend | TESTED, its level, and its left and top blocks
    ROOM,  # the size of a packet's
) = range(0, 19 * LANES, LANES)
CAREFUL = 7  # any splat but a soft ellipse of modest size, blended in a usual way
TESTED = 8  # against the surfaces

FRINGE_BITS = 4  # a coarse grid leaves out so small a part of a box's width, on each side
LONG = 96  # pixels; longer light is not dimmed evenly
SMALL = 8  # samples; in a crowded tile, a splat no longer than this is hidden if its centre is


class Listing(NamedTuple):
    """The splats as the tiles read them."""

    columns: Columns
    ranks: WordArray  # their rows in the original list, if they have been regrouped
    grades: WordArray


class Site(NamedTuple):
    """The tile that is being painted."""

    corner: tuple[int, int]
    plan: Plan
    clears: Real  # the depths from which a splat is in front of all its surfaces, or behind
    buried: Real


class Strokes(NamedTuple):
    """Storage for strokes, a room to a packet. A stroke's name is its first field's index."""

    values: FloatArray
    bits: WordArray  # the same memory

    @staticmethod
    def with_room(packets: int) -> "Strokes":
        values = aligned_zeros(packets * ROOM)
        return Strokes(values, values.view(np.uint32))


class Fit(NamedTuple):
    """How the splats of a packet go on a tile."""

    shown: Mask
    key: Words
    level: Words
    blend: Words
    is_soft: Mask
    tested: Mask
    probe: Words
    left: Words  # the first and last blocks each way
    right: Words
    top: Words
    bottom: Words


@inline
def blocks_of(box: Words, corner: int, edge: int, level: Words) -> tuple[Words, Words, Mask]:
    """Returns the first and last block that a box touches, and whether it touches any.

    A box was cut at the picture's `edge`, beyond which a coarse grid still needs it.
    """
    apron, step = minimum(level, 1), words(1) << level
    fringe = minimum(extent(box) >> FRINGE_BITS, step - 1)
    end = where(box >> 16 == edge, step * 2 + (edge - 2), (box >> 16) - fringe)
    origin = words(corner) >> level
    first = maximum((((box & 0xFFFF) + fringe + step - 1) >> level) + apron, origin)
    final = (words(corner + TILE) >> level) + apron * 3 - 1
    last = minimum(((end + apron - 1) >> level) + apron, final)
    return (first - origin) >> 2 & (BLOCKS - 1), (last - origin) >> 2 & (BLOCKS - 1), first <= last


@inline
def on_covering_grid(centre: Floats, corner: int, edge: int, level: Index) -> Floats:
    """Converts a centre to samples of the covering grid, clamped to the tile."""
    within = clamp(centre - corner, 0.0, min(edge - corner, TILE))
    return fma(within, 1.0 / np.float32(1 << level), 1.0)


@inline
def nearest_sample(pixels: Floats, level: Index) -> Words:
    """Converts pixels within a tile to the nearest sample of a grid."""
    samples = fma(pixels, 1.0 / np.float32(1 << level), 1.5 if level else 0.0)
    return words(clamp(samples, 0.0, blocks_across(level) * BLOCK - 1))


@inline
def fitted(listing: Listing, painting: Painting, site: Site, row: Index) -> Fit:
    columns, plan, (x, y) = listing.columns, site.plan, site.corner
    across, down = bits_of(load(columns, ACROSS, row)), bits_of(load(columns, DOWN, row))
    centre, grades = load3(columns, CENTRE, row), read(listing.grades, row)
    depth, length = tested_depth(painting, centre.z, grades), maximum(extent(across), extent(down))
    # Light that is nearer or farther than all that covers needs no order, so it shares one key.
    key = clamp(key_of(painting, centre.z), words(plan.before), words(plan.after))
    tested, is_soft = depth < site.clears, grades & IS_SOFT > 0
    level = where(tested, 0, minimum(grades & LEVEL, plan.level))

    blend = where(is_soft & ~tested & (length <= LONG), words(DIMMED), UNDER_COARSE)
    blend = where(key > plan.before, where(level < plan.level, blend, UNDER), ADD)
    if painting.display:
        blend = where(grades & COVERS > 0, words(OVER), ADD)
    level = where(key > plan.last_fine, words(BEHIND), where(blend == UNDER_COARSE, 0, level))

    left, right, wide = blocks_of(across, x, painting.width, level)
    top, bottom, tall = blocks_of(down, y, painting.height, level)
    shown = (across > 0) & wide & tall & (depth > site.buried)

    probe = row_offset(nearest_sample(centre.y - y, plan.level))
    probe += column_offset(nearest_sample(centre.x - x, plan.level))
    is_small = (blend == UNDER) & (length < (SMALL * plan.crowded) << plan.level)
    probe = where(is_small, probe + (grid_start(plan.level) + CLEAR * LANES), ALWAYS_CLEAR)
    return Fit(shown, key, level, blend, is_soft, tested, probe, left, right, top, bottom)


@inline
def write_strokes(
    listing: Listing,
    painting: Painting,
    site: Site,
    row: Index,
    fit: Fit,
    strokes: Strokes,
    at: Index,
) -> None:
    (values, bits), columns, (x, y), plan = strokes, listing.columns, site.corner, site.plan
    centre, shape = load3(columns, CENTRE, row), load3(columns, SHAPE, row)
    step = floats(words(1) << fit.level)
    first = where(fit.level > 0, -step, 0.5)
    dx = fma(floats(fit.left * BLOCK), step, first + x) - centre.x
    dy = fma(floats(fit.top * BLOCK), step, first + y) - centre.y
    write(values, at + U, fma(dy, -shape.y, dx) * shape.x)
    write(values, at + V, dy * shape.z)
    write(values, at + U_ACROSS, step * shape.x)
    write(values, at + U_DOWN, step * shape.x * -shape.y)
    write(values, at + V_DOWN, step * shape.z)
    write(values, at + RED, load(columns, COLOR, row))
    write(values, at + GREEN, load(columns, COLOR + 1, row))
    write(values, at + BLUE, load(columns, COLOR + 2, row))
    write(values, at + OPACITY, load(columns, ALPHA, row))
    if plan.tests:
        write(values, at + DEPTH, centre.z * painting.sharpness)
    if some(fit.blend == DIMMED):
        write(values, at + X, on_covering_grid(centre.x, x, painting.width, plan.level))
        write(values, at + Y, on_covering_grid(centre.y, y, painting.height, plan.level))

    width, height, rows = fit.right - fit.left, fit.bottom - fit.top, lane_numbers() + row
    is_plain = fit.is_soft & (fit.blend <= UNDER) & (width < WIDE)
    way = where(is_plain | (fit.blend == DIMMED), where(fit.tested, TESTED, fit.blend), CAREFUL)
    rank = read(listing.ranks, row) if len(listing.ranks) else rows
    if not painting.display:  # at one depth, the later splat is in front
        rank = where((fit.key > plan.before) & (fit.key < plan.after), rank ^ RANK_MASK, rank)
    write(bits, at + START, grid_start(fit.level) + fit.top * ROW_FLOATS + fit.left * BLOCK_FLOATS)
    write(bits, at + SIZE, width | height << 8 | way << 16)
    write(bits, at + PROBE, fit.probe)
    write(bits, at + RANK, rank)
    if some(way == CAREFUL):
        blend = where(fit.tested, fit.blend | TESTED, fit.blend)
        write(bits, at + MANNER, blend | fit.level << 8 | fit.left << 16 | fit.top << 24)
        write(bits, at + ROW, rows)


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
    v_down, alpha = field(values, name + V_DOWN), field(values, name + OPACITY)
    first_u = fma(x, u_across, fma(y, u_down, field(values, name + U)))
    v = fma(y, v_down, field(values, name + V))
    start: Index = np.int64(field(bits, name + START))
    size = np.int64(field(bits, name + SIZE))
    width, rows = (size & 255) * BLOCK_FLOATS, size >> 8 & 255
    while True:
        u, room, at = first_u, fma(-v, v, 1.0), start
        while True:
            weight = soft(fma(-u, u, room))
            if way == TESTED and may_hide(surfaces, at, field(values, name + DEPTH)):
                weight *= unhidden(surfaces, at, field(values, name + DEPTH))
            if way != ADD and alpha == 0.0:
                weight *= read(tile, at + CLEAR * LANES)
            elif way != ADD:
                weight = slip_under(tile, at, floats(alpha), weight, fading)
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
