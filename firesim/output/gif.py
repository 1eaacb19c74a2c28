"""Writes frames to a GIF that loops forever, with one palette made for the whole clip.

The palette can only be chosen once every frame has been seen, so frames wait on disk until then.
"""

import struct
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, BinaryIO

import numpy as np

from firesim.output import files
from firesim.output.clip import Box, Clip, bounds, changes, delays
from firesim.palette import lzw
from firesim.palette.choice import Census
from firesim.palette.colors import CLEAR, CLEAR_INDEX, packed
from firesim.palette.dither import Ditherer

Patch = tuple[Box, np.ndarray]
"""A part of a frame, and its pixels."""

_FULL_PALETTE = 0xF7  # a global table of 256 colours, 8 bits a channel
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_KEEP, _ERASE = 1 << 2, 2 << 2  # what becomes of a frame's box before the next is drawn
_HAS_CLEAR = 1
_BOX = struct.Struct("<4H")


def write(file: BinaryIO, clip: Clip, frames: Iterator[np.ndarray]) -> None:
    census = Census(clip.width * clip.height, clip.frames)
    with tempfile.TemporaryFile(dir=files.scratch_folder(clip.path)) as spool:
        for box, colors in _patches(map(packed, frames), clip.alpha, census):
            spool.write(_BOX.pack(*box))
            spool.write(np.ascontiguousarray(colors).data)
        palette = census.palette()
        file.write(b"GIF89a")
        file.write(struct.pack("<HHBBx", clip.width, clip.height, _FULL_PALETTE, CLEAR_INDEX))
        file.write(palette.tobytes().ljust(3 * 256, b"\0") + _LOOP_FOREVER)
        file.writelines(_images(clip, _replayed(spool), Ditherer(palette)))
        file.write(b";")


def _patches(frames: Iterator[np.ndarray], alpha: bool, census: Census) -> Iterator[Patch]:
    """An opaque frame is drawn over the last; a transparent one on an erased canvas."""
    boxed = ((frame, bounds(frame != CLEAR)) for frame in frames) if alpha else changes(frames)
    for frame, box in boxed:
        census.take(frame)
        yield box, box.of(frame)


def _replayed(spool: IO[bytes]) -> Iterator[Patch]:
    spool.seek(0)
    while place := spool.read(_BOX.size):
        box = Box(*_BOX.unpack(place))
        colors = np.frombuffer(spool.read(4 * box.width * box.height), np.uint32)
        yield box, colors.reshape(box.height, box.width)


def _images(clip: Clip, patches: Iterable[Patch], ditherer: Ditherer) -> Iterator[bytes]:
    canvas = np.full((clip.height, clip.width), CLEAR_INDEX, np.uint8)
    # Decoders take a clip for opaque or not by its first frame.
    flags = _ERASE | _HAS_CLEAR if clip.alpha else _KEEP
    for (box, colors), delay in zip(patches, delays(clip.fps, clip.frames, 100), strict=True):
        indices = ditherer.indices(colors, box.left, box.top)
        yield b"!\xf9\x04" + struct.pack("<BHBx", flags, delay, CLEAR_INDEX)
        yield b"," + _BOX.pack(*box) + b"\0"
        yield lzw.compress(indices, box.of(canvas))
        if not clip.alpha:
            box.of(canvas)[:] = indices
        flags |= _HAS_CLEAR
