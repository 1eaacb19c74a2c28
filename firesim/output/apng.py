"""Streams frames to a lossless animated PNG. Only what changed is stored."""

import itertools
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

import numpy as np

from firesim.output import png
from firesim.output.clip import Spec, changes

_KEEP, _REPLACE = 0, 0  # a frame stays on the canvas, and is copied there with no blending


def write(file: BinaryIO, clip: Spec, frames: Iterator[np.ndarray]) -> None:
    sequence = (number.to_bytes(4) for number in itertools.count())
    timing = struct.pack(">HHBB", *_delay(clip.fps), _KEEP, _REPLACE)
    for number, (pixels, box) in enumerate(changes(frames)):
        if number == 0:
            file.write(png.header(pixels))
            file.write(png.chunk(b"acTL", struct.pack(">II", clip.frames, clip.plays)))
        place = struct.pack(">4I", box.width, box.height, box.left, box.top)
        file.write(png.chunk(b"fcTL", next(sequence) + place + timing))
        file.writelines(
            png.chunk(b"fdAT", next(sequence) + part) if number else png.chunk(b"IDAT", part)
            for part in png.compress(box.of(pixels))
        )
    file.write(png.chunk(b"IEND"))


def _delay(fps: Fraction) -> tuple[int, int]:
    """A frame's seconds as a numerator and a denominator, of 16 bits each."""
    if fps >= 1:
        return (1 / fps).limit_denominator(0xFFFF).as_integer_ratio()
    rate = fps.limit_denominator(0xFFFF)
    return rate.denominator, rate.numerator
