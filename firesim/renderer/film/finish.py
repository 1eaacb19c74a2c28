"""Adds a camera's sharpening and sensor noise to developed pixels.

Both work on sRGB levels, as in a camera. In linear light a flame would print a black outline.
"""

import math
from functools import cache
from typing import Annotated

import numpy as np

from firesim.backend.arguments import ByteTable, FloatArray, Record, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import lane, words
from firesim.backend.threads import Pool
from firesim.maths.noise import scrambled
from firesim.maths.random import Stream
from firesim.preset import Preset
from firesim.preset.values import periodic

HALO = 0.045  # of white; a stronger edge is sharpened no more, or it would show its steps
GRAIN = 0.02  # of white: the noise in the shadows, at `grain = 1`
COLOR_GRAIN = 0.5  # the noise in each channel alone, beside that which all three share
SHADOW = 0.07  # of white; below it the noise fades, so that black stays black
OFFSETS = 1 << 14  # places in a strip of noise that a row may start from
PATTERNS = 997  # a second, so that frames at any usual rate each have their own
BAND = 64  # rows; the fewest for a call

Shorts = Annotated[np.ndarray, layout(np.uint16, 2)]
Sums = Annotated[np.ndarray, layout(np.int32, 2)]  # a line of work space for each call


class Finish(Record):
    sharpen: float
    grain: float
    white: float
    pattern: int


@cache
def _specks(width: int) -> np.ndarray:
    """Noise for a row of pixels, and for all the places that it may start from."""
    draws = np.random.default_rng(0).random((2, OFFSETS + width, 4), np.float32)
    noise = draws[0] - draws[1]
    specks: np.ndarray = (noise[:, :1] + COLOR_GRAIN * noise[:, 1:]).ravel()
    return specks


@inline
def finish_row(
    finish: Finish,
    specks: np.ndarray,
    pixels: np.ndarray,
    sums: np.ndarray,
    row: np.ndarray,
    y: int,
) -> None:
    """Blurs by (1 2 1) both ways. Indices are unsigned, or the loops are not vectorised."""
    above, own, below = pixels[max(y - 1, 0)], pixels[y], pixels[min(y + 1, len(pixels) - 1)]
    for x in range(len(row)):
        at = np.uint64(x)
        sums[np.uint64(x + 3)] = above[at] + own[at] + own[at] + below[at]
    for channel in range(3):  # the pixels at the edges go on
        sums[channel], sums[len(row) + 3 + channel] = sums[channel + 3], sums[len(row) + channel]
    start = np.uint64(lane(scrambled(scrambled(words(finish.pattern + y))) >> 8, 0) % OFFSETS * 3)
    sharpen, grain, white = finish.sharpen, finish.grain, finish.white
    halo, shadow = np.float32(HALO) * white, np.float32(1.0 / SHADOW)  # not doubles
    for x in range(len(row)):
        at, middle, level = np.uint64(x), sums[np.uint64(x + 3)], np.float32(own[np.uint64(x)])
        around = np.int32(sums[at] + middle + middle + sums[np.uint64(x + 6)] - 4 * own[at])
        detail = level - np.float32(around) * (1.0 / 12.0)
        noise = specks[start + at] * grain * min(level * shadow, white - level)
        level += min(max(detail, -halo), halo) * sharpen + noise
        row[at] = np.int32(min(max(level, 0.0), white) + 0.5)


@kernel
def finish_bytes(
    finish: Finish,
    specks: FloatArray,
    pixels: ByteTable,
    sums: Sums,
    finished: ByteTable,
    first: int,
    last: int,
) -> None:
    for y in range(first, last):
        finish_row(finish, specks, pixels, sums[first // BAND], finished[y], y)


@kernel
def finish_shorts(
    finish: Finish,
    specks: FloatArray,
    pixels: Shorts,
    sums: Sums,
    finished: Shorts,
    first: int,
    last: int,
) -> None:
    for y in range(first, last):
        finish_row(finish, specks, pixels, sums[first // BAND], finished[y], y)


def finished(pixels: np.ndarray, preset: Preset, seconds: float, pool: Pool) -> np.ndarray:
    """Works on (height, width, 3) pixels, on the CPU."""
    image, white = preset.image, int(np.iinfo(pixels.dtype).max)
    period = preset.time.period
    rate = periodic(PATTERNS, period)
    number = math.floor(round(rate * seconds, 3))
    if period:
        number %= round(rate * period)
    record = Finish(
        sharpen=image.sharpen,
        grain=image.grain * GRAIN,
        white=white,
        pattern=Stream(preset.seed, f"grain.{number}").bits() >> 32,
    )
    height, width, _ = pixels.shape
    lines = pixels.reshape(height, -1)
    result, sums = np.empty_like(lines), np.empty((height // BAND + 1, 3 * width + 6), np.int32)
    rows = finish_bytes if pixels.itemsize == 1 else finish_shorts
    pool.ranges(rows.over_rows(record, _specks(width), lines, sums, result), height, BAND)
    return result.reshape(pixels.shape)
