"""Develops a film on the CPU one span at a time. A span is one row of one tile.

Each stage is a short loop over the span. One loop of them all is a single long chain, which the
processor cannot overlap with the next.
"""

from functools import cache
from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, IntTable, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    load,
    prefetch,
    read,
    three_bytes,
    vec3,
    write,
)
from firesim.backend.threads import Pool
from firesim.renderer.film.bloom import FILTER
from firesim.renderer.film.pixel import (
    SPILL,
    Process,
    backdrop_at,
    compressed,
    dither,
    encoded,
    graded,
    laid_over,
    packed,
    put_dithered,
    through_lens,
    with_own_light,
)
from firesim.renderer.raster.film import (
    BLOCK,
    BLOCKS,
    COVERAGE,
    TILE,
    TILE_BITS,
    Film,
    Planes,
    aligned_zeros,
)

TAPS = 4  # texels of the glow that reach a pixel, each way
FAR_STRIDE = 16  # rows, between which a tile with no ink near it is taken to be even
TALL = 900  # pixels; in a lower picture the backdrop may change too fast for that
BAND = TILE // 2  # rows
SPAN = 4 * TILE  # floats: red, green, blue and alpha in turn
GLOW = 2 * SPAN  # a call's scratch has two spans, and then the glow's texels for one
AHEAD = 3  # rows, for fetching from memory


class Negative(NamedTuple):
    """A film's arrays."""

    planes: Planes
    inked: IntTable
    glow: Planes
    glow_level: int
    taps: Annotated[np.ndarray, layout(np.float32, 2)]  # (texel, pixel of a packet)
    strides: IntTable  # for each row of blocks in each tile, how far apart its developed rows are


def develop(
    pool: Pool, process: Process, film: Film, backdrop: np.ndarray, pixels: np.ndarray
) -> None:
    may_skip = film.height >= TALL and backdrop.shape[1] < film.width and process.depth == 1
    strides = _strides(film) if may_skip else np.ones_like(film.inked).repeat(BLOCKS, axis=0)
    glow = np.empty((3, 0, 0), np.float32) if film.glow is None else film.glow
    level, bands = film.glow_level, -(-film.height // BAND)
    negative = Negative(film.planes, film.inked, glow, level, _taps(level), strides)
    scratch = aligned_zeros(bands, GLOW + SPAN)
    pool.rows(develop_bands, bands, 1, process, negative, backdrop, scratch, pixels)


def _strides(film: Film) -> np.ndarray:
    """Chooses how far apart developed rows may be. Fine detail and its glow need every row."""
    fine, near = _spread(~film.smooth_rows()), _spread(_spread(film.inked != 0).T).T
    if film.glow is not None and film.glow_level == 1:
        fine = _spread(_spread(fine).T).T
    return np.where(fine, 1, np.where(near, BLOCK, FAR_STRIDE).repeat(BLOCKS, axis=0))


def _spread(marks: np.ndarray) -> np.ndarray:
    """Marks, in place, the rows above and below each mark."""
    marks[1:] |= marks[:-1]
    marks[:-1] |= marks[1:]
    return marks


@cache
def _taps(level: int) -> np.ndarray:
    """Returns what each texel gives to a packet's pixels: the pyramid's filter, once or twice."""
    once = np.divide(FILTER, sum(FILTER) / 2)
    whole = once if level == 1 else np.convolve(once, np.kron(once, (1, 0)))[:-1]
    taps = np.zeros((TAPS, 1 << level), np.float32)
    taps[: len(whole) >> level] = whole.reshape(-1, 1 << level)[::-1]
    spread = np.zeros(((LANES >> level) + TAPS - 1, LANES), np.float32)
    for texel in range(LANES >> level):
        spread[texel : texel + TAPS, texel << level : texel + 1 << level] = taps
    return spread


@inline
def color_at(span: np.ndarray, at: int) -> Vec3:
    return vec3(read(span, at), read(span, at + TILE), read(span, at + 2 * TILE))


@inline
def put_color(span: np.ndarray, at: int, color: Vec3) -> None:
    write(span, at, color.x)
    write(span, at + TILE, color.y)
    write(span, at + 2 * TILE, color.z)


@inline
def get(span: np.ndarray, at: int) -> tuple[Vec3, Floats]:
    return color_at(span, at), read(span, at + COVERAGE * TILE)


@inline
def put(span: np.ndarray, at: int, color: Vec3, coverage: Floats) -> None:
    put_color(span, at, color)
    write(span, at + COVERAGE * TILE, coverage)


@inline
def enlarge_down(film: Negative, left: int, y: int, texels: np.ndarray) -> None:
    """Interpolates the glow's texels under a span between their rows."""
    top, bottom, taps = y >> film.glow_level, film.glow.shape[1] - 1, film.taps
    phase = y - (top << film.glow_level)
    a, b, c, d = taps[0, phase], taps[1, phase], taps[2, phase], taps[3, phase]
    for at in range(0, (TILE >> film.glow_level) + TAPS, LANES):
        x = (left >> film.glow_level) + at
        for channel in range(3):
            glow = film.glow[channel]
            prefetch(glow[top + TAPS], x)
            total = fma(load(glow, top + 1, x), b, load(glow, top, x) * a)
            total = fma(load(glow, top + 2, x), c, total)
            write(texels, channel * TILE + at, fma(load(glow, min(top + 3, bottom), x), d, total))


@inline
def enlarge_across(film: Negative, texels: np.ndarray, span: np.ndarray) -> None:
    """Adds up the few texels that reach each packet. That needs no shuffles, which are slow."""
    level = film.glow_level
    for x in range(0, TILE, LANES):
        light, at = vec3(0.0, 0.0, 0.0), x >> level
        for tap in range((LANES >> level) + level + 1):  # a pixel has 3 at level 1, and 4 at 2
            near = texels[np.uint64(at + tap) :]
            light = fma(
                vec3(near[0], near[TILE], near[2 * TILE]), read(film.taps, tap * LANES), light
            )
        put_color(span, x, light)


@inline
def develop_span(
    process: Process,
    film: Negative,
    backdrop: np.ndarray,
    left: int,
    y: int,
    is_inked: bool,
    span: np.ndarray,
    texels: np.ndarray,
) -> None:
    """Develops one span, and leaves its levels in `span`."""
    is_flat = backdrop.shape[1] < process.width and process.vignette == 0.0
    is_flat &= not (is_inked or film.glow.shape[1])  # then one packet stands for all
    width = LANES if is_flat else min(TILE, process.width - left)
    if film.glow.shape[1]:
        enlarge_down(film, left, y, texels)
        enlarge_across(film, texels, span)
    lens = texels  # they are done with, so their room keeps what the lens lets through
    for at in range(0, width, LANES):
        light = color_at(span, at) if film.glow.shape[1] else vec3(0.0, 0.0, 0.0)
        coverage, passed = floats(0.0), through_lens(process, left + at, y)
        if is_inked:
            light, coverage = with_own_light(process, film.planes, light, left + at, y)
        put(span, at, light * process.exposure * passed, coverage)
        write(lens, at, passed)
    for at in range(0, width, LANES):
        put_color(span, at, graded(color_at(span, at), process.tone))
    for at in range(0, width, LANES):
        for plane in range(COVERAGE + 1 if is_inked else 0):
            prefetch(film.planes[plane, y + AHEAD], left + at)
        put_color(span, at, compressed(color_at(span, at), process.tone))
    for at in range(0, width, LANES):
        behind = backdrop_at(process, backdrop, left + at, y) * read(lens, at)
        light, coverage = get(span, at)
        put_color(span, at, laid_over(process, light, coverage, behind))
    for at in range(0, width, LANES):
        shown, coverage = get(span, at)
        levels, alpha = encoded(process, shown, coverage)
        put(span, at, levels, alpha)
    for at in range(LANES, TILE if is_flat else 0, LANES):
        levels, alpha = get(span, 0)
        put(span, at, levels, alpha)


@inline
def blended(above: np.ndarray, below: np.ndarray, at: int, share: Floats) -> tuple[Vec3, Floats]:
    """`share` is that of `above`."""
    (levels, alpha), (upper, upper_alpha) = get(below, at), get(above, at)
    return fma(upper - levels, share, levels), fma(upper_alpha - alpha, share, alpha)


@inline
def put_span(
    process: Process,
    pixels: np.ndarray,
    left: int,
    y: int,
    above: np.ndarray,
    below: np.ndarray,
    share: Floats,
) -> None:
    size, width = process.channels * process.depth, min(TILE, process.width - left)
    start, ahead = (y * process.width + left) * size, AHEAD * process.width * size
    # Most pictures are 8-bit RGB, whose loop needs no tests until the end of a row.
    plain = min(width, (process.width - left - SPILL) & -LANES) if size == 3 else 0
    for at in range(0, plain, LANES):
        prefetch(pixels, start + 3 * at + ahead)
        levels = blended(above, below, at, share)[0] + dither(left + at, y)
        write(pixels, start + 3 * at, three_bytes(packed(levels)))
    for at in range(max(plain, 0), width, LANES):
        prefetch(pixels, start + size * at + ahead)
        levels, alpha = blended(above, below, at, share)
        put_dithered(process, pixels, left + at, y, process.width, levels, alpha)


@kernel
def develop_bands(
    process: Process,
    film: Negative,
    backdrop: Columns,
    scratch: Annotated[np.ndarray, layout(np.float32, 2)],
    pixels: ByteArray,
    first: int,
    last: int,
) -> None:
    """Develops rows. Where the picture is smooth, most are interpolated."""
    above, below, texels = scratch[first], scratch[first][SPAN:], scratch[first][GLOW:]
    for top in range(first * BAND, last * BAND, BAND):
        bottom = min(top + BAND, process.height) - 1
        for left in range(0, process.width, TILE):
            is_inked = film.inked[top >> TILE_BITS, left >> TILE_BITS] != 0
            upper = lower = top - 1  # the rows that the two spans hold
            for y in range(top, bottom + 1):
                if y > lower:
                    upper, above, below = lower, below, above
                    stride = film.strides[y // BLOCK, left >> TILE_BITS]
                    lower = y if y == top else min(y | stride - 1, bottom)
                    develop_span(process, film, backdrop, left, lower, is_inked, below, texels)
                share = floats(np.float32(lower - y) / np.float32(lower - upper))
                put_span(process, pixels, left, y, above, below, share)
