"""A tile while it is painted, and how it is then put on the film.

It has a fine grid, with a sample at the centre of each pixel, and a coarse one for large splats,
with a sample every 2 ** level pixels, starting one step outside the tile's corner. Either grid
is rows of blocks of 4x4 samples. A block is 16 reds, then greens, blues and coverages.
"""

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    absolute,
    floats,
    fma,
    lane_numbers,
    maximum,
    minimum,
    read,
    read_fours,
    stream,
    where,
    write,
    zip_high,
    zip_low,
)
from firesim.maths.elementary import clamp

# Kernels cast a constant to one of numpy's types so that a helper is not compiled again for it.
Real = float | np.float32
Truth = bool | np.bool_

TILE_BITS = 7
TILE = 1 << TILE_BITS  # pixels a side
BLOCK = 4  # samples a side; a square fits small splats better than a row does
BLOCKS = TILE // BLOCK
COARSEST = 2
APRON = 1 << COARSEST  # pixels beyond the tile's edges that the coarse grid reaches
RINGING = 0.15  # how far enlarging may overshoot; more draws dark lines round bright edges

COVERAGE = 3  # the last channel
BLOCK_FLOATS = (COVERAGE + 1) * LANES
ROW_FLOATS = (BLOCKS + 9) * BLOCK_FLOATS  # the spare ones keep rows apart in the cache
COARSE_ROWS = BLOCKS // 2 + 1
# Where each part starts in a tile's floats. The last two are work space for enlarging.
FINE, COARSE = 0, BLOCKS * ROW_FLOATS
LINE = COARSE + COARSE_ROWS * ROW_FLOATS
WIDENED = LINE + TILE
TILE_FLOATS = WIDENED + COARSE_ROWS * BLOCK * TILE


@inline
def blocks_across(level: int) -> int:
    return (BLOCKS >> level) + min(level, 1)


@inline
def first_block(left: int, top: int, level: Index) -> tuple[Floats, Floats]:
    """Where its samples are in the picture."""
    x, y = floats((lane_numbers() & 3) << level), floats((lane_numbers() >> 2) << level)
    offset = np.float32(-(1 << level)) if level else 0.5
    return x + offset + left, y + offset + top


@inline
def coarse_coverage(tile: np.ndarray, x: Index, y: Index) -> float:
    row, column = (y >> 2) * ROW_FLOATS + (y & 3) * BLOCK, (x >> 2) * BLOCK_FLOATS + (x & 3)
    coverage: float = tile[np.uint64(COARSE + COVERAGE * LANES + row + column)]
    return coverage


@inline
def coverage_within(
    tile: np.ndarray, x: Index, y: Index, span: Index, right: Floats, low: Floats
) -> Floats:
    """Bilinear, in the square of `span` coarse samples whose first corner is (x, y)."""
    a, b = coarse_coverage(tile, x, y), coarse_coverage(tile, x + span, y)
    c, d = coarse_coverage(tile, x, y + span), coarse_coverage(tile, x + span, y + span)
    above, below = fma(right, b - a, a), fma(right, d - c, c)
    return fma(below - above, low, above)


@inline
def showing(coverage: Floats, opaque: Real) -> Floats:
    """The transmittance, eased to 0 where it is `opaque`, so that what is behind can be skipped."""
    left = 1.0 - coverage
    return maximum(minimum(fma(left, 2.0, opaque * -2.0), left), 0.0)


@inline
def sealed(coverage: Floats, opaque: Real) -> Floats:
    """The coverage that goes with `showing`."""
    return where(coverage > 1.0 - opaque * 2.0, 1.0 - showing(coverage, opaque), coverage)


@inline
def between(samples: np.ndarray, at: int, stride: int, t: Real) -> Floats:
    """Catmull-Rom from the second of four samples to the third."""
    a, b = read(samples, at), read(samples, at + stride)
    c, d = read(samples, at + 2 * stride), read(samples, at + 3 * stride)
    s = 1.0 - t
    outer = fma(a, -0.5 * t * s * s, d * (-0.5 * t * t * s))
    value = fma(b, s + t * s * (1.0 - 1.5 * t), fma(c, t + t * s * (1.0 - 1.5 * s), outer))
    low, high = minimum(b, c), maximum(b, c)
    return clamp(value, fma(absolute(low), -RINGING, low), fma(absolute(high), RINGING, high))


@inline
def widen(tile: np.ndarray, channel: int, level: int) -> None:
    """Each row of one channel of the coarse grid, at the fine grid's width."""
    for y in range((TILE >> level) + 3):
        row = COARSE + (y >> 2) * ROW_FLOATS + channel * LANES + (y & 3) * BLOCK
        for x in range(0, (TILE >> level) + 3, LANES):
            write(tile, LINE + x, read_fours(tile, row + x // BLOCK * BLOCK_FLOATS, BLOCK_FLOATS))
        for x in range(0, TILE >> level, LANES):
            at, out = LINE + x, WIDENED + y * TILE + (x << level)
            if level == 1:
                put_zipped(tile, out, between(tile, at, 1, 0.25), between(tile, at, 1, 0.75))
            else:
                a, b = between(tile, at, 1, 0.125), between(tile, at, 1, 0.375)
                c, d = between(tile, at, 1, 0.625), between(tile, at, 1, 0.875)
                put_zipped(tile, out, zip_low(a, c), zip_low(b, d))
                put_zipped(tile, out + 2 * LANES, zip_high(a, c), zip_high(b, d))


@inline
def put_zipped(tile: np.ndarray, at: int, even: Floats, odd: Floats) -> None:
    write(tile, at, zip_low(even, odd))
    write(tile, at + LANES, zip_high(even, odd))


@subroutine
def copy_out(
    tile: np.ndarray, level: int, opaque: Real, film: np.ndarray, left: int, top: int
) -> None:
    """The sum of the two grids goes to the film, and they are left clear."""
    for channel in range(COVERAGE + 1):
        if level:
            widen(tile, channel, level)
        for y in range(TILE):
            row = (y >> 2) * ROW_FLOATS + channel * LANES
            out = (channel * film.shape[1] + top + y) * film.shape[2] + left
            t = (np.float32(y & ((1 << level) - 1)) + 0.5) / np.float32(1 << level)
            for x in range(0, TILE, LANES):
                at = row + x // BLOCK * BLOCK_FLOATS + (y & 3) * BLOCK
                pixels = read_fours(tile, at, BLOCK_FLOATS)
                if level:
                    pixels += between(tile, WIDENED + (y >> level) * TILE + x, TILE, t)
                stream(film, out + x, sealed(pixels, opaque) if channel == COVERAGE else pixels)
            if y & 3 == 3:
                for across in range(BLOCKS):
                    write(tile, row + across * BLOCK_FLOATS, floats(0.0))
    for down in range(blocks_across(level) if level else 0):
        for at in range(0, blocks_across(level) * BLOCK_FLOATS, LANES):
            write(tile, COARSE + down * ROW_FLOATS + at, floats(0.0))


@inline
def clear_out(film: np.ndarray, left: int, top: int) -> None:
    for channel in range(COVERAGE + 1):
        for y in range(top, top + TILE):
            for x in range(left, left + TILE, LANES):
                stream(film, (channel * film.shape[1] + y) * film.shape[2] + x, floats(0.0))
