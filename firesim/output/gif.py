"""Writes frames to a GIF, with one palette made for the whole clip.

The palette can only be chosen once every frame has been seen, so frames wait on disk until then.
After that one thread dithers them while another compresses.
"""

import struct
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Annotated, BinaryIO, NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, ByteTable, IntArray, layout
from firesim.backend.kernel import inline, kernel
from firesim.output.budget import spooled
from firesim.output.clip import Box, Spec, between, bounds, changes, delays
from firesim.output.palette import (
    CLEAR,
    CLEAR_INDEX,
    FULL_STRENGTH,
    Ditherer,
    Histogram,
    packed,
)

RESET, END, FIRST_CODE, CODES = 256, 257, 258, 4096
BLOCK = 255  # bytes, each run of which is led by its length
MOST_STAND_INS = 24

Codes = Annotated[np.ndarray, layout(np.uint16)]

Patch = tuple[Box, np.ndarray]
"""A part of a frame, and its pixels."""

# For its bytes, dither adds least to the picture and colours most, so they go first and last.
UNDITHERED = 0.2  # the squeeze from which there is no dither
FEWEST_COLORS, MOST_ERROR = 24, 48  # at the greatest squeeze; the error is `leeway`'s

_FULL_PALETTE = 0xF7  # a global table of 256 colours, 8 bits a channel
_KEEP, _ERASE = 1 << 2, 2 << 2  # what becomes of a frame's box before the next is drawn
_HAS_CLEAR = 1
_BOX = struct.Struct("<4H")


class Leeway(NamedTuple):
    """For each index, the others that may be shown in its place."""

    alike: np.ndarray  # 1 at [index, what the canvas holds]
    stand_ins: np.ndarray  # the nearest first, filled up with the index itself


def leeway(palette: np.ndarray, error: float) -> Leeway:
    """Lets the canvas show through within a distance of `error`, and a stand-in within half that.

    Stand-ins get less, since they draw streaks. Nothing stands in for clear.
    """
    colors, own = palette.astype(np.int64), np.arange(256)[:, None]
    distances = np.where(own == own.T, 0.0, np.inf)
    if error:
        distances[: len(colors), : len(colors)] = np.linalg.norm(colors[:, None] - colors, axis=2)
    is_near = distances <= error / 2
    count = min(is_near.sum(axis=1).max(), MOST_STAND_INS)
    nearest = np.argsort(distances, kind="stable")[:, 1:count]
    stand_ins = np.where(is_near[own, nearest], nearest, own)
    return Leeway((distances <= error).astype(np.uint8), stand_ins.astype(np.uint8))


def lzw_compress(indices: np.ndarray, canvas: np.ndarray, leeway: Leeway) -> bytes:
    """Compresses a GIF image's palette indices.

    A pixel that the canvas already shows may be written as its index or as clear. Choosing
    whichever makes the current string longer is what a general LZW coder cannot do. Given some
    leeway, it also takes a similar colour where that makes the string longer. `canvas` holds the
    indices that the image is drawn over. `indices` become those shown.
    """
    codes = np.empty(indices.size + indices.size // 2048 + 4, np.uint16)
    longer = np.zeros(256 * CODES, np.uint16)
    count = np.zeros(1, np.int64)
    links = np.empty(CODES, np.int64)
    find_codes(indices.ravel(), canvas.ravel(), *leeway, longer, links, codes, count)
    packed = np.empty(2 * count[0] + 2, np.uint8)
    pack_codes(codes[: count[0]], packed, count)
    return b"\x08" + _in_blocks(packed[: count[0]]) + b"\0"


def _in_blocks(data: np.ndarray) -> bytes:
    starts = np.arange(0, len(data), BLOCK)
    return np.insert(data, starts, np.minimum(len(data) - starts, BLOCK)).tobytes()


@inline
def link(string: int, index: int) -> int:
    """Where the table keeps the code of `string` followed by `index`."""
    return index * CODES + string


@kernel
def find_codes(
    indices: ByteArray,
    canvas: ByteArray,
    alike: ByteTable,
    stand_ins: ByteTable,
    longer: Codes,
    links: IntArray,
    codes: Codes,
    count: IntArray,
) -> None:
    """`longer` is the table of strings, all 0; `links` remembers its entries, to erase them."""
    codes[0] = RESET
    written, free = 1, FIRST_CODE
    string = indices[0] & 255
    for pixel in range(1, len(indices)):
        index = indices[pixel] & 255
        found = longer[link(string, index)]
        if alike[index, canvas[pixel]]:
            index = CLEAR_INDEX
            if longer[link(string, index)] or not found:
                found, indices[pixel] = longer[link(string, index)], canvas[pixel]
        elif not found:
            for rank in range(stand_ins.shape[1]):
                found = longer[link(string, stand_ins[index, rank] & 255)]
                if found:
                    indices[pixel] = stand_ins[index, rank]
                    break
        if found:
            string = found & 0xFFFF
            continue
        codes[written] = string
        written += 1
        links[free] = link(string, index)
        longer[links[free]] = free
        free += 1
        string = index
        if free == CODES:
            codes[written] = RESET
            written += 1
            for code in range(FIRST_CODE, CODES):
                longer[links[code]] = 0
            free = FIRST_CODE
    codes[written] = string
    codes[written + 1] = END
    count[0] = written + 2


@kernel
def pack_codes(codes: Codes, packed: ByteArray, count: IntArray) -> None:
    """Lay codes end to end, low bits first, each as wide as the decoder's table then needs."""
    pending = pending_bits = written = 0
    width, highest = 9, END
    for place in range(len(codes)):
        pending |= codes[place] << pending_bits
        pending_bits += width
        while pending_bits >= 8:
            packed[written] = pending & 255
            written += 1
            pending >>= 8
            pending_bits -= 8
        highest += 1
        if codes[place] == RESET:
            width, highest = 9, END
        elif highest == 1 << width:
            width += 1
    packed[written] = pending
    count[0] = written + (pending_bits > 0)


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
            file.writelines(_images(clip, patches, leeway(palette, error)))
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


def _images(clip: Spec, patches: Iterable[Patch], leeway: Leeway) -> Iterator[bytes]:
    canvas = np.full((clip.height, clip.width), CLEAR_INDEX, np.uint8)
    # Decoders take a clip for opaque or not by its first frame.
    flags = _ERASE | _HAS_CLEAR if clip.alpha else _KEEP
    for (box, indices), delay in zip(patches, delays(clip.fps, clip.frames, 100), strict=True):
        yield b"!\xf9\x04" + struct.pack("<BHBx", flags, delay, CLEAR_INDEX)
        yield b"," + _BOX.pack(*box) + b"\0"
        yield lzw_compress(indices, box.of(canvas), leeway)
        if not clip.alpha:
            box.of(canvas)[:] = indices
        flags |= _HAS_CLEAR
