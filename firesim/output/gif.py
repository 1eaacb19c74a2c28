"""Writes frames to a GIF, with one palette made for the whole clip.

The palette can only be chosen once every frame has been seen, so frames wait on disk until then.
After that one thread dithers them while another compresses.
"""

import struct
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import BinaryIO

import numpy as np

from firesim.output.budget import spooled
from firesim.output.clip import Box, Spec, between, bounds, changes, delays
from firesim.palette import lzw
from firesim.palette.colors import CLEAR, CLEAR_INDEX, FULL_STRENGTH, Ditherer, Histogram, packed

Patch = tuple[Box, np.ndarray]
"""A part of a frame, and its pixels."""

# For its bytes, dither adds least to the picture and colours most, so they go first and last.
UNDITHERED = 0.2  # the squeeze from which there is no dither
FEWEST_COLORS, MOST_ERROR = 24, 48  # at the greatest squeeze; the error is `lzw.leeway`'s

_FULL_PALETTE = 0xF7  # a global table of 256 colours, 8 bits a channel
_KEEP, _ERASE = 1 << 2, 2 << 2  # what becomes of a frame's box before the next is drawn
_HAS_CLEAR = 1
_BOX = struct.Struct("<4H")


def write(file: BinaryIO, clip: Spec, frames: Iterator[np.ndarray]) -> str:
    histogram = Histogram(clip.width * clip.height, clip.frames)
    strength = between(FULL_STRENGTH, 0, min(clip.squeeze / UNDITHERED, 1))
    colors, error = between(CLEAR_INDEX, FEWEST_COLORS, clip.squeeze**2), MOST_ERROR * clip.squeeze
    with spooled(_patches(map(packed, frames), clip.alpha, histogram), clip.path) as replay:
        palette = histogram.palette(colors)
        file.write(b"GIF89a")
        file.write(struct.pack("<HHBBx", clip.width, clip.height, _FULL_PALETTE, CLEAR_INDEX))
        file.write(palette.tobytes().ljust(3 * 256, b"\0") + _repeats(clip.writing.plays or 0))
        dithered = _dithered(replay(), Ditherer(palette, strength))
        with closing(_ahead(dithered) if clip.overlap else dithered) as patches:
            file.writelines(_images(clip, patches, lzw.leeway(palette, error)))
        file.write(b";")
    dither = "less" if strength else "no"
    return f"{len(palette)} colours, {dither} dither, and colour errors up to {error:.0f} levels"


def _repeats(plays: int) -> bytes:
    """GIF counts the plays after the first, where 0 is forever; with no count it plays once."""
    if plays == 1:
        return b""
    return b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<Hx", max(plays - 1, 0))


def _patches(frames: Iterator[np.ndarray], alpha: bool, histogram: Histogram) -> Iterator[Patch]:
    """An opaque frame is drawn over the last; a transparent one on an erased canvas."""
    boxed = ((frame, bounds(frame != CLEAR)) for frame in frames) if alpha else changes(frames)
    for frame, box in boxed:
        histogram.take(frame)
        yield box, box.of(frame)


def _dithered(patches: Iterator[Patch], ditherer: Ditherer) -> Generator[Patch, None, None]:
    return ((box, ditherer.indices(colors, box.left, box.top)) for box, colors in patches)


def _ahead(patches: Iterator[Patch]) -> Generator[Patch, None, None]:
    """Each patch is made on another thread, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(next, patches, None)
        while patch := coming.result():
            coming = helper.submit(next, patches, None)
            yield patch


def _images(clip: Spec, patches: Iterable[Patch], leeway: lzw.Leeway) -> Iterator[bytes]:
    canvas = np.full((clip.height, clip.width), CLEAR_INDEX, np.uint8)
    # Decoders take a clip for opaque or not by its first frame.
    flags = _ERASE | _HAS_CLEAR if clip.alpha else _KEEP
    for (box, indices), delay in zip(patches, delays(clip.fps, clip.frames, 100), strict=True):
        yield b"!\xf9\x04" + struct.pack("<BHBx", flags, delay, CLEAR_INDEX)
        yield b"," + _BOX.pack(*box) + b"\0"
        yield lzw.compress(indices, box.of(canvas), leeway)
        if not clip.alpha:
            box.of(canvas)[:] = indices
        flags |= _HAS_CLEAR
