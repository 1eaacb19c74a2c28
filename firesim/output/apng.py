"""Streams frames to an animated PNG, lossless unless it is squeezed. Only changes are stored."""

import itertools
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

import numpy as np

from firesim.output import faint, png
from firesim.output.clip import Spec, between, changes

COARSEST_STEP = 17  # between a channel's levels, which leaves 16
_KEEP, _REPLACE = 0, 0  # a frame stays on the canvas, and is copied there with no blending


def write(file: BinaryIO, clip: Spec, frames: Iterator[np.ndarray]) -> str:
    step = between(1, COARSEST_STEP, clip.squeeze)
    compress = png.compress_flat if step > 2 else png.compress
    if clip.squeeze:
        frames = (_coarsened(pixels, step, clip.straight) for pixels in frames)
    sequence = (number.to_bytes(4) for number in itertools.count())
    timing = struct.pack(">HHBB", *_delay(clip.fps), _KEEP, _REPLACE)
    for number, (pixels, box) in enumerate(changes(frames)):
        if number == 0:
            file.write(png.header(pixels))
            file.write(png.chunk(b"acTL", struct.pack(">II", clip.frames, clip.writing.plays or 0)))
        place = struct.pack(">4I", box.width, box.height, box.left, box.top)
        file.write(png.chunk(b"fcTL", next(sequence) + place + timing))
        file.writelines(
            png.chunk(b"fdAT", next(sequence) + part) if number else png.chunk(b"IDAT", part)
            for part in compress(box.of(pixels))
        )
    file.write(png.chunk(b"IEND"))
    return f"{-(-255 // step) + 1} levels a channel"


def _coarsened(pixels: np.ndarray, step: int, straight: bool) -> np.ndarray:
    """Rounds to 8 bits, and then to multiples of `step`. Opaque stays opaque."""
    pixels = (pixels >> 8).astype(np.uint8) if pixels.itemsize > 1 else pixels
    levels = np.minimum((np.arange(256) + step // 2) // step * step, 255).astype(np.uint8)
    levels[255 - step // 2 :] = 255
    pixels = levels.take(faint.calmed(pixels) if straight else pixels)
    if straight:
        pixels[pixels[..., 3] == 0] = 0
    return pixels


def _delay(fps: Fraction) -> tuple[int, int]:
    """A frame's seconds as a numerator and a denominator, of 16 bits each."""
    if fps >= 1:
        return (1 / fps).limit_denominator(0xFFFF).as_integer_ratio()
    rate = fps.limit_denominator(0xFFFF)
    return rate.denominator, rate.numerator
