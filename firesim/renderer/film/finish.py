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

Shorts = Annotated[np.ndarray, layout(np.uint16, 2)]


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
    finish: Finish, specks: np.ndarray, padded: np.ndarray, row: np.ndarray, y: int
) -> None:
    """`padded` has a pixel more all round. Indices are unsigned, or the loop is not vectorised."""
    above, own, below = padded[y], padded[y + 1], padded[y + 2]
    start = np.uint64(lane(scrambled(scrambled(words(finish.pattern + y))) >> 8, 0) % OFFSETS * 3)
    sharpen, grain, white = finish.sharpen, finish.grain, finish.white
    halo, shadow = np.float32(HALO) * white, np.float32(1.0 / SHADOW)  # not doubles
    for x in range(len(row)):
        left, at, right = np.uint64(x), np.uint64(x + 3), np.uint64(x + 6)
        corners = np.int32(above[left] + above[right] + below[left] + below[right])
        sides = np.int32(above[at] + below[at] + own[left] + own[right])
        level = np.float32(own[at])
        detail = level - np.float32(np.int32(corners + sides + sides)) * (1.0 / 12.0)
        noise = specks[start + left] * grain * min(level * shadow, white - level)
        level += min(max(detail, -halo), halo) * sharpen + noise
        row[left] = np.int32(min(max(level, 0.0), white) + 0.5)


@kernel
def finish_bytes(
    finish: Finish, specks: FloatArray, padded: ByteTable, pixels: ByteTable, first: int, last: int
) -> None:
    for y in range(first, last):
        finish_row(finish, specks, padded, pixels[y], y)


@kernel
def finish_shorts(
    finish: Finish, specks: FloatArray, padded: Shorts, pixels: Shorts, first: int, last: int
) -> None:
    for y in range(first, last):
        finish_row(finish, specks, padded, pixels[y], y)


def finish(pixels: np.ndarray, preset: Preset, seconds: float, pool: Pool) -> None:
    """Changes (height, width, 3) pixels in place, on the CPU."""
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
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge").reshape(height + 2, -1)
    rows = finish_bytes if pixels.itemsize == 1 else finish_shorts
    run = rows.over_rows(record, _specks(width), padded, pixels.reshape(height, -1))
    pool.ranges(run, height, 64)
