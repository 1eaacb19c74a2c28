"""Defines the film of painted light and coverage, and the tiles in which it is painted."""

from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import FloatArray, Index, layout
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
    some,
    stream,
    write,
    zip_high,
    zip_low,
)
from firesim.backend.threads import Pool

# Kernels cast a constant to one of numpy's types so that a helper is not compiled again for it.
Real = float | np.float32
Truth = bool | np.bool_

TILE_BITS = 7
TILE = 1 << TILE_BITS  # pixels a side
BLOCK = 4  # samples a side; a square fits small splats better than a row does
BLOCKS = TILE // BLOCK
COARSEST = 3
APRON = 1 << COARSEST  # pixels beyond the tile's edges that a grid may reach
RINGING = 0.15  # how far enlarging may undershoot; more draws dark lines round bright edges

COVERAGE = CLEAR = 3  # the last channel: of the film, and of a grid, which holds 1 - coverage
BLOCK_FLOATS = (CLEAR + 1) * LANES
ROW_FLOATS = (BLOCKS + 9) * BLOCK_FLOATS  # the spare ones keep rows apart in the cache
# Where each part starts in a tile's floats. The grids come first, and then room to enlarge them.
LINES = (2 * BLOCKS + COARSEST + 1) * ROW_FLOATS
WIDENED = LINES + 2 * TILE
WIDENED_FLOATS = (TILE // 2 + 3) * TILE  # for each coarse level
ALWAYS_CLEAR = WIDENED + COARSEST * WIDENED_FLOATS  # holds 1
TAPS = ALWAYS_CLEAR + LANES  # four weights for each phase of each level
TILE_FLOATS = TAPS + 4 * (2 << COARSEST)

Planes = Annotated[np.ndarray, layout(np.float32, 3)]
"""(plane, row, column), padded to whole tiles."""


# Lays out a tile's memory while it is painted, and copies the finished tile to the film. It has a
# grid for each level. Level 0 has a sample at the centre of each pixel. A coarser one has a sample
# every 2 ** level pixels, starting one step outside the tile's corner. Every grid is rows of blocks
# of 4x4 samples. A block is 16 reds, then greens, blues and transmittances.


def prepare(tile: np.ndarray) -> None:
    """Writes its constants. The taps are Catmull-Rom's, from the second sample to the third."""
    tile[ALWAYS_CLEAR] = 1
    t = np.concatenate(
        [(np.arange(1 << level) + 0.5) / (1 << level) for level in range(COARSEST + 1)]
    )
    s = 1 - t
    taps = -t * s * s / 2, s + t * s * (1 - 1.5 * t), t + t * s * (1 - 1.5 * s), -t * t * s / 2
    tile[TAPS + 4 :] = np.column_stack(taps).ravel()


@inline
def grid_start(level: Index) -> Index:
    return (level + 2 * BLOCKS - (2 * BLOCKS >> level)) * ROW_FLOATS


@inline
def blocks_across(level: Index) -> Index:
    return (BLOCKS >> level) + min(level, 1)


@inline
def first_block(left: int, top: int, level: Index) -> tuple[Floats, Floats]:
    """Returns the pixel positions of the samples in a grid's first block."""
    x, y = floats((lane_numbers() & 3) << level), floats((lane_numbers() >> 2) << level)
    offset = np.float32(-(1 << level)) if level else 0.5
    return x + offset + left, y + offset + top


@inline
def clear_within(
    tile: np.ndarray, grid: Index, x: Index, y: Index, span: Index, right: Floats, low: Floats
) -> Floats:
    """Bilinear transmittance, in the square of `span` samples whose first corner is (x, y)."""
    start = grid + CLEAR * LANES
    upper, lower = start + row_offset(y), start + row_offset(y + span)
    first, second = column_offset(x), column_offset(x + span)
    a, b = tile[np.uint64(upper + first)], tile[np.uint64(upper + second)]
    c, d = tile[np.uint64(lower + first)], tile[np.uint64(lower + second)]
    above, below = fma(right, b - a, a), fma(right, d - c, c)
    return fma(below - above, low, above)


@inline
def row_offset(y: Index) -> Index:
    return (y >> 2) * ROW_FLOATS + (y & 3) * BLOCK


@inline
def column_offset(x: Index) -> Index:
    return (x >> 2) * BLOCK_FLOATS + (x & 3)


@inline
def taps_for(tile: np.ndarray, pixel: Index, level: Index) -> tuple[float, float, float, float]:
    at = np.uint64(TAPS + 4 * (1 << level | pixel & ((1 << level) - 1)))
    return tile[at], tile[at + np.uint64(1)], tile[at + np.uint64(2)], tile[at + np.uint64(3)]


@inline
def between(samples: np.ndarray, at: Index, stride: Index, taps: tuple[float, ...]) -> Floats:
    b, c = read(samples, at + stride), read(samples, at + 2 * stride)
    value = fma(b, taps[1], fma(c, taps[2], read(samples, at) * taps[0]))
    value, low = fma(read(samples, at + 3 * stride), taps[3], value), minimum(b, c)
    return maximum(value, fma(absolute(low), -RINGING, low))


@inline
def line_of(tile: np.ndarray, at: Index, channel: int) -> Floats:
    """A row of samples from four blocks, as the film holds them."""
    samples = read_fours(tile, at + channel * LANES, BLOCK_FLOATS)
    return 1.0 - samples if channel == COVERAGE else samples


@inline
def widen(tile: np.ndarray, channel: int, level: int) -> None:
    """Enlarges each row of one channel of a coarse grid to the tile's width."""
    count = TILE >> level
    for y in range(count + 3):
        row, source, target = grid_start(level) + row_offset(y), LINES, LINES + TILE
        for x in range(0, count + 3, LANES):
            write(tile, target + x, line_of(tile, row + column_offset(x), channel))
        for at in range(0, TILE, LANES):  # the pixels of one phase after another
            taps = taps_for(tile, at >> (TILE_BITS - level), level)
            write(tile, source + at, between(tile, target + (at & (count - 1)), np.int64(1), taps))
        for shuffle in range(level):  # which perfect shuffles put in order
            if shuffle == level - 1:
                target = WIDENED + (level - 1) * WIDENED_FLOATS + y * TILE
            for at in range(0, TILE // 2, LANES):
                first, second = read(tile, source + at), read(tile, source + TILE // 2 + at)
                write(tile, target + 2 * at, zip_low(first, second))
                write(tile, target + 2 * at + LANES, zip_high(first, second))
            source, target = target, source


@subroutine
def copy_out(
    tile: np.ndarray, used: Index, covering: Index, film: np.ndarray, left: int, top: int
) -> None:
    """Writes the sum of the grids to the film, a line at a time."""
    for channel in range(COVERAGE + 1):
        parts = used & parts_of(covering) if channel == COVERAGE and covering else used
        ceiling = 1.0 if channel == COVERAGE else np.float32(np.inf)
        for level in range(1, COARSEST + 1):
            if parts & parts_of(level):
                widen(tile, channel, level)
        for y in range(TILE):
            out = (channel * film.shape[1] + top + y) * film.shape[2] + left
            for x in range(0, TILE, LANES):
                pixels = floats(0.0)
                if parts >> (y >> 2) & 1:
                    pixels = line_of(tile, row_offset(y) + column_offset(x), channel)
                if parts >> BLOCKS:
                    write(tile, LINES + x, pixels)
                else:
                    stream(film, out + x, pixels)
            for level in range(1, COARSEST + 1):
                if parts & parts_of(level):
                    row = WIDENED + (level - 1) * WIDENED_FLOATS + (y >> level) * TILE
                    taps, is_last = taps_for(tile, y, level), parts >> (BLOCKS + level) == 0
                    for x in range(0, TILE, LANES):
                        pixels = between(tile, row + x, np.int64(TILE), taps)
                        if covering == 0:  # then this grid lies behind the finest
                            at = row_offset(y) + column_offset(x) + CLEAR * LANES
                            pixels *= read_fours(tile, at, BLOCK_FLOATS)
                        pixels += read(tile, LINES + x)
                        if is_last:
                            stream(film, out + x, minimum(ceiling, pixels))
                        else:
                            write(tile, LINES + x, pixels)


@inline
def parts_of(level: Index) -> Index:
    """A tile's parts are bits: one for each row of blocks at level 0, and for each other grid."""
    return 1 << (BLOCKS - 1 + level) if level else (1 << BLOCKS) - 1


@inline
def smooth_rows(tile: np.ndarray, used: Index) -> Index:
    """Returns a bit for each row of blocks that no grid but the coarsest has painted.

    The samples are read, since `used` may count hidden splats, depending on their packets.
    """
    smooth = parts_of(np.int64(0))
    for level in range(COARSEST):
        for down in range(blocks_across(level) if used & parts_of(level) else 0):
            if (level or used >> down & 1) and is_painted(tile, level, down):
                if level:
                    return np.int64(0)
                smooth &= ~(1 << down)
    return smooth


@inline
def is_painted(tile: np.ndarray, level: Index, down: Index) -> bool:
    row = grid_start(level) + down * ROW_FLOATS
    for at in range(row, row + blocks_across(level) * BLOCK_FLOATS, BLOCK_FLOATS):
        light = read(tile, at) + read(tile, at + LANES) + read(tile, at + 2 * LANES)
        if some((absolute(light) > 0.0) | (read(tile, at + CLEAR * LANES) < 1.0)):
            return True
    return False


@inline
def wipe(tile: np.ndarray, parts: Index) -> None:
    for level in range(COARSEST + 1):
        for down in range(blocks_across(level) if parts & parts_of(level) else 0):
            if level or parts >> down & 1:
                row = grid_start(level) + down * ROW_FLOATS
                for at in range(row, row + blocks_across(level) * BLOCK_FLOATS, BLOCK_FLOATS):
                    for channel in range(CLEAR + 1):
                        write(tile, at + channel * LANES, floats(1.0 if channel == CLEAR else 0.0))


class Film(NamedTuple):
    planes: Planes
    width: int
    height: int
    # For each tile: 0 if it is known to be blank, so that it can be passed over, and 1 if it may
    # hold anything. Each higher bit vouches that one of its rows of blocks has no fine detail.
    inked: np.ndarray
    # After bloom, the light that is seen is `gain` times the planes' own, plus the glow.
    gain: float = 1.0
    glow: np.ndarray | None = None
    glow_level: int = 1  # how many times its size has been halved

    @staticmethod
    def blank(width: int, height: int, pool: Pool) -> "Film":
        shape = COVERAGE + 1, height + -height % TILE, width + -width % TILE
        inked = np.zeros((shape[1] // TILE, shape[2] // TILE), np.int64)
        return Film(pool.variant(aligned_zeros)(*shape), width, height, inked)

    def inked_box(self) -> tuple[int, int, int, int]:
        """Left, top, and one past the right and the bottom, of all that may not be blank."""
        rows, columns = np.nonzero(self.inked)
        if not len(rows):
            return 0, 0, 0, 0
        right, bottom = int(columns.max() + 1) * TILE, int(rows.max() + 1) * TILE
        left, top = int(columns.min()) * TILE, int(rows.min()) * TILE
        return left, top, min(right, self.width), min(bottom, self.height)

    def ink(self, box: tuple[int, int, int, int], *, is_smooth: bool = False) -> None:
        """Marks the tiles of a box as written to. What `is_smooth` adds no fine detail."""
        left, top, right, bottom = box
        tiles = self.inked[top // TILE : -(-bottom // TILE), left // TILE : -(-right // TILE)]
        tiles[:] = np.where(tiles, tiles, (2 << BLOCKS) - 1) if is_smooth else 1

    def smooth_rows(self) -> np.ndarray:
        """Says which rows of blocks, in each column of tiles, are known to have no fine detail."""
        bits = np.where(self.inked, self.inked, -1)[:, None] >> np.arange(1, BLOCKS + 1)[:, None]
        return (bits & 1).astype(bool).reshape(-1, self.inked.shape[1])

    @property
    def light(self) -> np.ndarray:
        """A view of red, green and blue, premultiplied and without bloom: (3, height, width)."""
        self.inked.fill(1)  # the caller may write anywhere
        return self.planes[:COVERAGE, : self.height, : self.width]

    @property
    def coverage(self) -> np.ndarray:
        """A view of how much of the background is hidden, from 0 to 1: (height, width)."""
        self.inked.fill(1)
        return self.planes[COVERAGE, : self.height, : self.width]


def aligned_zeros(*shape: int) -> FloatArray:
    """Allocates zeros on a cache line. Lanes that straddle two take twice as long to store."""
    count = int(np.prod(shape))
    spare = np.zeros(count + LANES, np.float32)
    return spare[-spare.ctypes.data // 4 % LANES :][:count].reshape(shape)
