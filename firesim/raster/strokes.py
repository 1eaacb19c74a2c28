"""A packet in; a stroke for each of its splats that may show in a tile, out.

A stroke is a splat made ready for one grid: on which blocks it goes, how it blends there, and its
ellipse in samples. All that is worked out a packet at a time, so that little is left for each.
"""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, FloatArray, Index, WordArray
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    LANES,
    Floats,
    Mask,
    Words,
    append,
    bits_of,
    floats,
    fma,
    from_bits,
    gather,
    lane_numbers,
    least,
    load,
    maximum,
    minimum,
    read,
    some,
    tally,
    where,
    words,
    write,
)
from firesim.maths.elementary import clamp
from firesim.maths.vector import load3
from firesim.raster.bins import Painting, key_of
from firesim.raster.blending import ADD, DIMMED, OVER, UNDER, UNDER_COARSE
from firesim.raster.film import aligned_zeros
from firesim.raster.footprints import WIDE
from firesim.raster.occlusion import blocks_show
from firesim.raster.order import NEVER, RANK_BITS, RANK_MASK, Queue, put
from firesim.raster.resolution import COVERS, IS_SOFT, LEVEL, Plan, extent
from firesim.raster.splats import ACROSS, ALPHA, CENTRE, COLOR, DOWN, SHAPE
from firesim.raster.tiles import (
    ALWAYS_CLEAR,
    BLOCK,
    BLOCK_FLOATS,
    CLEAR,
    ROW_FLOATS,
    TILE,
    Real,
    Truth,
    blocks_across,
    column_offset,
    grid_start,
    row_offset,
)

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
    START,  # words from here on: its first block's place in the tile
    SIZE,  # a byte for each of its blocks across, its blocks down, and its blend or else CAREFUL
    PROBE,  # the place of a transmittance that hides it all if it is 0
    RANK,
    ROW,  # these two serve a CAREFUL one
    MANNER,  # four bits of blend, whether it is tested, and bytes for level, left block and top
    PACKET,
) = range(0, 18 * LANES, LANES)
CAREFUL = 7  # any splat but a soft ellipse of modest size, in the open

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
    """A stroke is named by where its first field is."""

    values: FloatArray
    bits: WordArray  # the same memory
    keys: WordArray  # of those that are waiting
    names: WordArray
    due_keys: WordArray
    due_names: WordArray
    lasts: WordArray  # the last key in each packet's room; once that is painted, it is free
    parts: WordArray  # of the tile, that any goes on: lanes for the low bits, and for the high

    @staticmethod
    def with_room(packets: int) -> "Strokes":
        values = aligned_zeros((packets + 1) * PACKET)
        lists = np.empty((4, (packets + 1) * LANES), np.uint32)
        lasts, parts = np.empty(packets + 1, np.uint32), np.zeros(2 * LANES, np.uint32)
        return Strokes(values, values.view(np.uint32), *lists, lasts, parts)


@inline
def blocks_of(box: Words, corner: int, edge: int, level: Words) -> tuple[Words, Words, Mask]:
    """The first, the last, and whether there is any.

    A box was cut at the picture's `edge`, beyond which a coarse grid still needs it.
    """
    apron, step = minimum(level, 1), words(1) << level
    fringe = minimum(extent(box) >> FRINGE_BITS, step - 1)
    end = where(box >> 16 == edge, step * 2 + (edge - 2), (box >> 16) - fringe)
    origin = words(corner) >> level
    first = maximum((((box & 0xFFFF) + fringe + step - 1) >> level) + apron, origin)
    final = (words(corner + TILE) >> level) + apron * 3 - 1
    last = minimum(((end + apron - 1) >> level) + apron, final)
    return (first - origin) >> 2, (last - origin) >> 2, first <= last


@inline
def on_covering_grid(centre: Floats, corner: int, edge: int, level: Index) -> Floats:
    """In samples, and kept to the tile."""
    within = clamp(centre - corner, 0.0, min(edge - corner, TILE))
    return fma(within, 1.0 / np.float32(1 << level), 1.0)


@inline
def nearest_sample(pixels: Floats, level: Index) -> Words:
    samples = fma(pixels, 1.0 / np.float32(1 << level), 1.5 if level else 0.0)
    return words(clamp(samples, 0.0, blocks_across(level) * BLOCK - 1))


@inline
def unpack(
    listing: Listing,
    painting: Painting,
    site: Site,
    row: Index,
    tile: np.ndarray,
    openings: np.ndarray,
    culling: Truth,
    strokes: Strokes,
    room: Index,
    waiting: Index,
) -> Index:
    """Writes the packet's strokes in that room, adds them to those `waiting`, and says how many."""
    columns, plan, (tile_x, tile_y) = listing.columns, site.plan, site.corner
    values, bits, at = strokes.values, strokes.bits, room * PACKET
    across, down = bits_of(load(columns, ACROSS, row)), bits_of(load(columns, DOWN, row))
    centre = load3(columns, CENTRE, row)
    grades, depth = read(listing.grades, row), centre.z * painting.sharpness
    # Light that is nearer or farther than all that covers needs no order, so it shares one key.
    key = clamp(key_of(painting, centre.z), words(plan.before), words(plan.after))
    tested, is_soft = depth < site.clears, grades & IS_SOFT > 0
    level = where(tested, 0, minimum(grades & LEVEL, plan.level))
    is_finer, is_behind = level < plan.level, key > plan.before
    length = maximum(extent(across), extent(down))
    is_even = is_soft & ~tested & (length <= LONG)
    blend = where(
        is_behind, where(is_finer, where(is_even, words(DIMMED), UNDER_COARSE), UNDER), ADD
    )
    if painting.display:
        blend = where(grades & COVERS > 0, words(OVER), ADD)
    level = where(blend == UNDER_COARSE, 0, level)
    left, right, wide = blocks_of(across, tile_x, painting.width, level)
    top, bottom, tall = blocks_of(down, tile_y, painting.height, level)
    shown = (across > 0) & wide & tall & (depth > site.buried)

    probe = row_offset(nearest_sample(centre.y - tile_y, plan.level))
    probe += column_offset(nearest_sample(centre.x - tile_x, plan.level))
    is_small = (blend == UNDER) & (length < (SMALL * plan.crowded) << plan.level)
    probe = where(is_small, probe + (grid_start(plan.level) + CLEAR * LANES), ALWAYS_CLEAR)
    if culling:
        shown &= gather(tile, 0, probe) > 0.0
        if some(shown & ~(is_small | is_finer)):
            shown &= is_finer | blocks_show(openings, left & 31, right & 31, top, bottom)
    if not some(shown):
        return np.int64(0)

    step, shape, color = (
        from_bits((level + 127) << 23),
        load3(columns, SHAPE, row),
        load3(columns, COLOR, row),
    )
    first = where(level > 0, -step, 0.5)
    dx = fma(floats(left << 2), step, first + tile_x) - centre.x
    dy = fma(floats(top << 2), step, first + tile_y) - centre.y
    write(values, at + U, fma(dy, -shape.y, dx) * shape.x)
    write(values, at + V, dy * shape.z)
    write(values, at + U_ACROSS, step * shape.x)
    write(values, at + U_DOWN, step * shape.x * -shape.y)
    write(values, at + V_DOWN, step * shape.z)
    write(values, at + RED, color.x)
    write(values, at + GREEN, color.y)
    write(values, at + BLUE, color.z)
    write(values, at + OPACITY, load(columns, ALPHA, row))
    if some(shown & (blend == DIMMED)):
        write(values, at + X, on_covering_grid(centre.x, tile_x, painting.width, plan.level))
        write(values, at + Y, on_covering_grid(centre.y, tile_y, painting.height, plan.level))
    is_plain = is_soft & ~tested & ((blend == DIMMED) | (blend <= UNDER) & (right - left < WIDE))
    way, rows = where(is_plain, blend, CAREFUL), lane_numbers() + row
    rank = read(listing.ranks, row) if len(listing.ranks) else rows
    if not painting.display:  # at one depth, the later splat is in front
        rank = where(is_behind & (key < plan.after), rank ^ RANK_MASK, rank)
    write(bits, at + START, grid_start(level) + top * ROW_FLOATS + left * BLOCK_FLOATS)
    write(bits, at + SIZE, (right - left) | (bottom - top) << 8 | way << 16)
    write(bits, at + PROBE, probe)
    write(bits, at + RANK, rank)
    if some(shown & ~is_plain):
        write(bits, at + ROW, rows)
        write(
            bits,
            at + MANNER,
            blend | where(tested, words(16), 0) | level << 8 | left << 16 | top << 24,
        )
    fine_rows = where(shown & (level == 0), (words(2) << bottom) - (words(1) << top), 0)
    write(strokes.parts, 0, read(strokes.parts, 0) | fine_rows)
    write(
        strokes.parts, LANES, read(strokes.parts, LANES) | where(shown, (words(1) << level) >> 1, 0)
    )
    strokes.lasts[np.uint64(room)] = least(where(shown, ~key, NEVER)) ^ 0xFFFFFFFF
    append(strokes.keys, waiting, shown, key)
    append(strokes.names, waiting, shown, lane_numbers() + at)
    return np.int64(tally(shown))


@inline
def take_parts(strokes: Strokes) -> Index:
    """Those that strokes have gone on since it was last asked."""
    parts = np.int64(0)
    for at in range(2 * LANES):
        parts |= np.int64(strokes.parts[np.uint64(at)]) << (at // LANES * 32)
        strokes.parts[np.uint64(at)] = 0
    return parts


@inline
def take_before(limit: Index, strokes: Strokes, count: Index, due: Queue) -> Index:
    """Moves to `due` those of the `count` waiting whose keys are below `limit`. Says how many."""
    keys, names, kept, taken = strokes.due_keys, strokes.due_names, 0, 0
    for at in range(0, count, LANES):
        key, name, present = (
            read(strokes.keys, at),
            read(strokes.names, at),
            lane_numbers() + at < count,
        )
        now, later = present & (key < limit), present & (key >= limit)
        append(keys, taken, now, key)
        append(names, taken, now, name)
        append(strokes.keys, kept, later, key)
        append(strokes.names, kept, later, name)
        taken, kept = taken + tally(now), kept + tally(later)
    for turn in range(taken):
        own = np.int64(names[np.uint64(turn)])
        put(
            due,
            turn,
            np.int64(keys[np.uint64(turn)]) << RANK_BITS | strokes.bits[np.uint64(own + RANK)],
            own,
        )
    return np.int64(taken)
