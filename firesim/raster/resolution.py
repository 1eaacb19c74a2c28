"""Chooses how finely a tile is painted, and on which of its two grids each splat goes.

All that covers goes on one grid, so that it blends in its true order, and the smallest such splat
sets that grid's level. Added light goes there too if it is large enough, and else on the fine one.
A tile with little to paint is painted exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.buffers import Buffer, FloatField, WordField
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Mask,
    Words,
    bits_of,
    floats,
    fma,
    lane,
    lane_numbers,
    least,
    maximum,
    minimum,
    read,
    some,
    sqrt,
    where,
    words,
)
from firesim.maths.elementary import clamp
from firesim.raster.fetch import ACROSS, CENTRE, DOWN, Table, fetched
from firesim.raster.splats import SOFT, Splats
from firesim.raster.tiles import APRON, COARSEST, TILE, Real, blocks_across

# The least radius, in samples, that a grid draws well. A splat that covers would make its whole
# tile finer, so it may be smaller the fainter it is: by the fourth root of its alpha or its light.
LIGHT_RADIUS, OPAQUE_RADIUS, FAINT_RADIUS = 2.6, 2.3, 1.0
# Those hold from this height on. In a lower picture each pixel matters more, so they grow.
FULL_HEIGHT, MOST_FINENESS = 1080, 1.6
CROWDED = 24.0 * TILE * TILE  # the area of large splats' boxes, from which it pays to cut corners
# The transmittance below which nothing more is painted, in a crowded tile and in any other.
NEARLY_OPAQUE, OPAQUE = 2.0**-8, 2.0**-17
FRINGE = 56  # 256ths of its width, on each side: the faint part of a large splat in a crowded tile

LEVEL, COVERS = 3, 4  # the bits of a grade; the level is the coarsest that the splat allows
GRADE_SHIFT = 29  # a binned splat is its grade above its row
ROW_MASK = (1 << GRADE_SHIFT) - 1
BURIED = 8  # these flags join the grade's, and the last three then move into `Entries.blocks`
TESTED, ON_COARSE, ON_OTHER_GRID = 32, 64, 128


class Entries(Buffer):
    """The splats of one tile."""

    flags: WordField
    depth: FloatField
    across: WordField  # the first pixel | one past the last << 16, from the apron's corner
    down: WordField
    blocks: WordField  # as `splat_at` takes them
    core: WordField  # the same without the fringe: if these are opaque, the splat is skipped
    key: WordField  # these two are for sorting
    bucket: WordField


class Survey(NamedTuple):
    """What is known of a tile before it is painted."""

    level: int  # 0 if the coarse grid is not used
    opaque: Real
    covers: bool
    tested: bool
    farthest: float  # of the splats that cover
    nearest: float


def fineness(height: int) -> float:
    return min(math.sqrt(max(FULL_HEIGHT / height, 1)), MOST_FINENESS)


@inline
def grade(splats: Splats, row: int, fineness: float) -> Words:
    shape, alpha = splats.shape[row], splats.alpha[row]
    narrow, lean, squat = shape.x, shape.y, shape.z
    # The larger eigenvalue of the ellipse's quadratic form is 1 / its least radius squared.
    xx, determinant = narrow * narrow, narrow * narrow * squat * squat
    middle = fma(xx, fma(lean, lean, 1.0), squat * squat) * 0.5
    curvature = middle + sqrt(maximum(fma(middle, middle, -determinant), 0.0))
    needed, covers = floats(LIGHT_RADIUS * LIGHT_RADIUS), alpha > 0.0
    if some(covers):
        light = splats.color[row]
        strength = minimum(maximum(maximum(light.x, light.y), maximum(light.z, alpha)), 4.0)
        squared = maximum(
            sqrt(strength) * (OPAQUE_RADIUS * OPAQUE_RADIUS), FAINT_RADIUS * FAINT_RADIUS
        )
        needed = where(covers, squared, needed)
    cramp = where(splats.kind[row] == SOFT, curvature * needed * (fineness * fineness), 1.0)
    level = where(cramp < 1.0 / 16.0, words(2), where(cramp < 1.0 / 4.0, words(1), 0))
    return level | where(covers, words(COVERS), 0)


@inline
def within_tile(box: Words, corner: int, edge: int) -> Words:
    """A box was cut at the picture's `edge`, beyond which the coarse grid still needs it."""
    end = where(box >> 16 == edge, words(edge + 2 * APRON), box >> 16) + APRON
    first = maximum((box & 0xFFFF) + APRON, corner) - corner
    return first | minimum(end - corner, TILE + 2 * APRON) << 16


@inline
def extent(span: Words) -> Floats:
    return floats((span >> 16) - (span & 0xFFFF))


@subroutine
def survey(
    table: Table,
    rows: np.ndarray,
    entries: Entries,
    corner: tuple[int, int],
    size: tuple[int, int],
    limits: tuple[Real, Real],
    coarsest: int,
) -> Survey:
    """Fills the entries of `rows`. `limits` are the depths that clear and that are buried."""
    allowed, seen = words(coarsest), words(0)
    large, larger, farthest, nearest = floats(0.0), floats(0.0), floats(1e30), floats(-1e30)
    for at in range(0, len(rows), LANES):
        row, flags = read(rows, at) & ROW_MASK, read(rows, at) >> GRADE_SHIFT
        depth = fetched(table, CENTRE + 2, row)
        across = within_tile(bits_of(fetched(table, ACROSS, row)), corner[0], size[0])
        down = within_tile(bits_of(fetched(table, DOWN, row)), corner[1], size[1])
        shown = (lane_numbers() + at < len(rows)) & (depth > limits[1])
        area = where(shown, extent(across) * extent(down), 0.0)
        large += where(flags & LEVEL > 0, area, 0.0)
        flags = where(shown, where(depth < limits[0], flags & COVERS | TESTED, flags), BURIED)
        larger += where(flags & LEVEL == COARSEST, area, 0.0)
        covers = flags & COVERS > 0
        allowed, seen = where(covers, minimum(allowed, flags & LEVEL), allowed), seen | flags
        farthest = where(covers, minimum(farthest, depth), farthest)
        nearest = where(covers, maximum(nearest, depth), nearest)
        entries.flags[at], entries.depth[at] = flags, depth
        entries.across[at], entries.down[at] = across, down
    crowd, coarse_crowd, far, near = 0.0, 0.0, 1e30, -1e30
    for one in range(LANES):
        crowd, coarse_crowd = crowd + lane(large, one), coarse_crowd + lane(larger, one)
        far, near = min(far, lane(farthest, one)), max(near, lane(nearest, one))
    is_crowded = crowd > CROWDED and coarsest > 0
    wanted = COARSEST if coarse_crowd > crowd * 0.8 else 1
    return Survey(
        min(least(allowed), wanted) if is_crowded else 0,
        np.float32(NEARLY_OPAQUE if is_crowded else OPAQUE),
        some(seen & COVERS > 0),
        some(seen & TESTED > 0),
        far,
        near,
    )


@inline
def blocks_of(span: Words, level: int, coarse: Mask) -> tuple[Words, Mask]:
    """The first block | the last << 8, and whether there is any."""
    first, end, step = span & 0xFFFF, span >> 16, 1 << level
    first_fine = (maximum(first, APRON) - APRON) >> 2
    last_fine = (clamp(end, APRON + 1, APRON + TILE) - (APRON + 1)) >> 2
    first_coarse = (maximum(first + (2 * step - 1), APRON) - APRON) >> (level + 2)
    last_coarse = (maximum(end + step, APRON) - APRON) >> (level + 2)
    last_coarse = minimum(last_coarse, blocks_across(level) - 1)
    start, last = where(coarse, first_coarse, first_fine), where(coarse, last_coarse, last_fine)
    return minimum(start, last) | last << 8, (start <= last) & (coarse | (end > APRON))


@inline
def without_fringe(span: Words, fringe: int) -> Words:
    cut = ((span >> 16) - (span & 0xFFFF)) * fringe >> 8
    return span + cut - (cut << 16)


@inline
def assign_grids(entries: Entries, at: int, found: Survey) -> Mask:
    """Sets the blocks of these lanes, and says which of them have any."""
    flags, level = entries.flags[at], found.level
    fringe = FRINGE if found.opaque == NEARLY_OPAQUE else 0
    coarse = (flags & LEVEL >= level) & (words(level) > 0)
    across, wide = blocks_of(entries.across[at], level, coarse)
    down, tall = blocks_of(entries.down[at], level, coarse)
    core_across = blocks_of(without_fringe(entries.across[at], fringe), level, coarse)[0]
    core_down = blocks_of(without_fringe(entries.down[at], fringe), level, coarse)[0]
    grid = where(coarse, words(ON_COARSE), ON_OTHER_GRID if level else 0)
    entries.blocks[at] = across | down << 16 | flags & TESTED | grid
    entries.core[at] = (
        where(flags & LEVEL > 0, core_across | core_down << 16, across | down << 16) | grid
    )
    return wide & tall & (flags & BURIED == 0)
