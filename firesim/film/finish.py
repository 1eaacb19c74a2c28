"""Developed pixels in; the same with a camera's sharpening and its sensor's noise, out.

Both work on sRGB levels, as in a camera. In linear light a flame would print a black outline.
"""

import math
from typing import Annotated

import numpy as np

from firesim.backend.arguments import Record, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.threads import Pool
from firesim.maths.random import Stream
from firesim.preset import Preset
from firesim.preset.resolve.looping import periodic

HALO = 0.045  # of white; a stronger edge is sharpened no more, or it would show its steps
GRAIN = 0.02  # of white: the noise in the shadows, at `grain = 1`
COLOR_GRAIN = 0.5  # the noise in each channel alone, beside that which all three share
SHADOW = 0.07  # of white; below it the noise fades, so that black stays black
PATTERNS = 997  # a second, so that frames at any usual rate each have their own


class Finish(Record):
    sharpen: float
    grain: float  # in levels
    white: float
    pattern: int


@inline
def noise(cell: np.uint32) -> np.float32:
    """From -1 to 1, most often near 0."""
    bits = np.uint32(cell * np.uint32(0x9E3779B1))
    bits = np.uint32(np.uint32(bits ^ bits >> np.uint32(15)) * np.uint32(0x2C1B3C6D))
    bits = np.uint32(np.uint32(bits ^ bits >> np.uint32(13)) * np.uint32(0x297A2D39))
    both = np.int32(np.uint32(bits >> np.uint32(22)) + np.uint32(bits >> np.uint32(12) & 1023))
    return np.float32(both) * (1.0 / 1023.0) - 1.0


@inline
def finish_row(finish: Finish, padded: np.ndarray, row: np.ndarray, y: int) -> None:
    """`padded` has a pixel more all round. Indices are unsigned, or the loop is not vectorised."""
    above, own, below = padded[y], padded[y + 1], padded[y + 2]
    shared, colored = finish.pattern + y * len(row), finish.pattern - (y // 2 + 1) * len(row)
    sharpen, grain, white = finish.sharpen, finish.grain, finish.white
    for x in range(len(row)):
        left, at, right = np.uint64(x), np.uint64(x + 3), np.uint64(x + 6)
        corners = np.int32(above[left] + above[right] + below[left] + below[right])
        sides = np.int32(above[at] + below[at] + own[left] + own[right])
        level = np.float32(own[at])
        detail = level - np.float32(np.int32(corners + sides + sides)) * (1.0 / 12.0)
        level += min(max(detail, -HALO * white), HALO * white) * sharpen
        pixel = np.uint32(np.uint32(x) // np.uint32(3))
        pair = np.uint32(np.uint32(x) - np.uint32(3) * (pixel & np.uint32(1)))
        speck = noise(np.uint32(shared + pixel)) + COLOR_GRAIN * noise(np.uint32(colored + pair))
        share = min(max(level / white, 0.0), 1.0)
        level += speck * grain * min(share * (1.0 / SHADOW), 1.0 - share)
        row[left] = np.int32(min(max(level, 0.0), white) + 0.5)


@kernel
def finish_bytes(
    finish: Finish,
    padded: Annotated[np.ndarray, layout(np.uint8, 2)],
    pixels: Annotated[np.ndarray, layout(np.uint8, 2)],
    first: int,
    last: int,
) -> None:
    for y in range(first, last):
        finish_row(finish, padded, pixels[y], y)


@kernel
def finish_shorts(
    finish: Finish,
    padded: Annotated[np.ndarray, layout(np.uint16, 2)],
    pixels: Annotated[np.ndarray, layout(np.uint16, 2)],
    first: int,
    last: int,
) -> None:
    for y in range(first, last):
        finish_row(finish, padded, pixels[y], y)


def finish(pixels: np.ndarray, preset: Preset, seconds: float, pool: Pool) -> None:
    """Changes (height, width, 3) pixels in place, on the CPU."""
    image, white = preset.image, int(np.iinfo(pixels.dtype).max)
    period = preset.time.duration if preset.time.loop else None
    rate = periodic(PATTERNS, period)
    number = math.floor(round(rate * seconds, 3))
    number %= round(rate * period) if period else number + 1
    record = Finish(
        sharpen=image.sharpen,
        grain=image.grain * GRAIN * white,
        white=white,
        pattern=Stream(preset.seed, f"grain.{number}").bits() >> 32,
    )
    height = len(pixels)
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge").reshape(height + 2, -1)
    rows = finish_bytes if pixels.itemsize == 1 else finish_shorts
    run = rows.over_rows(record, padded, flat := pixels.reshape(height, -1))
    pool.ranges(run, len(flat), 64)
