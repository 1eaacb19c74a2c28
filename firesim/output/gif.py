"""Writes frames to a GIF, with one palette made for the whole clip.

The palette can only be chosen once every frame has been seen, so frames wait on disk until then.
After that one thread dithers them while another compresses.
"""

import struct
import tempfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import IO, BinaryIO

import numpy as np

from firesim.output import files
from firesim.output.clip import Box, Spec, bounds, changes, delays
from firesim.palette import lzw
from firesim.palette.choice import Histogram
from firesim.palette.colors import CLEAR, CLEAR_INDEX, packed
from firesim.palette.dither import Ditherer

Patch = tuple[Box, np.ndarray]
"""A part of a frame, and its pixels."""

PLAIN_SPOOL = 1 << 28
"""Bytes that may wait on disk as they are. Later frames are deflated, which takes a little time."""

_FULL_PALETTE = 0xF7  # a global table of 256 colours, 8 bits a channel
_KEEP, _ERASE = 1 << 2, 2 << 2  # what becomes of a frame's box before the next is drawn
_HAS_CLEAR = 1
_BOX = struct.Struct("<4H")
_SPOOLED = struct.Struct("<4H?Q")  # a box, whether its pixels are deflated, and their length


def write(file: BinaryIO, clip: Spec, frames: Iterator[np.ndarray]) -> None:
    histogram = Histogram(clip.width * clip.height, clip.frames)
    with tempfile.TemporaryFile(dir=files.scratch_folder(clip.path)) as spool:
        _record(spool, _patches(map(packed, frames), clip.alpha, histogram))
        palette = histogram.palette()
        file.write(b"GIF89a")
        file.write(struct.pack("<HHBBx", clip.width, clip.height, _FULL_PALETTE, CLEAR_INDEX))
        file.write(palette.tobytes().ljust(3 * 256, b"\0") + _repeats(clip.plays))
        dithered = _dithered(_replayed(spool), Ditherer(palette))
        with closing(_ahead(dithered) if clip.overlap else dithered) as patches:
            file.writelines(_images(clip, patches))
        file.write(b";")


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


def _record(spool: IO[bytes], patches: Iterator[Patch]) -> None:
    for box, colors in patches:
        deflated = spool.tell() >= PLAIN_SPOOL
        data = zlib.compress(colors.tobytes(), 1) if deflated else colors.tobytes()
        spool.writelines((_SPOOLED.pack(*box, deflated, len(data)), data))


def _replayed(spool: IO[bytes]) -> Iterator[Patch]:
    spool.seek(0)
    while heading := spool.read(_SPOOLED.size):
        *place, deflated, length = _SPOOLED.unpack(heading)
        box, data = Box(*place), spool.read(length)
        if deflated:
            data = zlib.decompress(data, bufsize=4 * box.width * box.height)
        yield box, np.frombuffer(data, np.uint32).reshape(box.height, box.width)


def _dithered(patches: Iterator[Patch], ditherer: Ditherer) -> Generator[Patch, None, None]:
    return ((box, ditherer.indices(colors, box.left, box.top)) for box, colors in patches)


def _ahead(patches: Iterator[Patch]) -> Generator[Patch, None, None]:
    """Each patch is made on another thread, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(next, patches, None)
        while patch := coming.result():
            coming = helper.submit(next, patches, None)
            yield patch


def _images(clip: Spec, patches: Iterable[Patch]) -> Iterator[bytes]:
    canvas = np.full((clip.height, clip.width), CLEAR_INDEX, np.uint8)
    # Decoders take a clip for opaque or not by its first frame.
    flags = _ERASE | _HAS_CLEAR if clip.alpha else _KEEP
    for (box, indices), delay in zip(patches, delays(clip.fps, clip.frames, 100), strict=True):
        yield b"!\xf9\x04" + struct.pack("<BHBx", flags, delay, CLEAR_INDEX)
        yield b"," + _BOX.pack(*box) + b"\0"
        yield lzw.compress(indices, box.of(canvas))
        if not clip.alpha:
            box.of(canvas)[:] = indices
        flags |= _HAS_CLEAR
