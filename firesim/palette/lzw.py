"""Palette indices in, a GIF image's compressed data out.

A pixel that the canvas already shows may be written as its index or as clear. Choosing whichever
makes the current string longer is what a general LZW coder cannot do.
"""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import ByteArray, IntArray, layout
from firesim.backend.kernel import inline, kernel
from firesim.palette.colors import CLEAR_INDEX

RESET, END, FIRST_CODE, CODES = 256, 257, 258, 4096
BLOCK = 255  # bytes, each run of which is led by its length

Codes = Annotated[np.ndarray, layout(np.uint16)]


def compress(indices: np.ndarray, canvas: np.ndarray) -> bytes:
    """`canvas` holds the indices that the image is drawn over."""
    codes = np.empty(indices.size + indices.size // 2048 + 4, np.uint16)
    longer = np.zeros(256 * CODES, np.uint16)
    count = np.zeros(1, np.int64)
    find_codes(indices.ravel(), canvas.ravel(), longer, np.empty(CODES, np.int64), codes, count)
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
        if index == canvas[pixel]:
            index = CLEAR_INDEX
            found = longer[link(string, index)] or found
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
