"""Turns colours into palette indices by pattern dithering.

Each colour is matched by a mix of palette entries whose mean is close to it, and a fixed pattern
picks one of them for each pixel. So an index depends on the pixel's colour and place alone: what
is still does not flicker, and a colour that is in the palette is not dithered at all.
"""

import numpy as np

from firesim.backend.arguments import WordArray
from firesim.backend.kernel import inline, kernel
from firesim.palette.colors import CLEAR, CLEAR_INDEX, ByteTable, Channels, Colors, nearest

MIX = 8  # entries to a mix
STRENGTH_BITS = 4
FULL_STRENGTH = 1 << STRENGTH_BITS  # at which a mix makes up all that its entries fall short by
SLOT_BITS = 19  # mixes are remembered in this many slots, the newest to each


class Ditherer:
    def __init__(self, palette: np.ndarray, strength: int = FULL_STRENGTH) -> None:
        """`palette` has rows of RGB, darkest first."""
        # Repeating the last colour up to 256 leaves the search no odd end, and wins it no tie.
        whole = np.pad(palette, ((0, 256 - len(palette)), (0, 0)), mode="edge")
        self._palette = np.ascontiguousarray(whole.T, np.int32)
        self._strength = strength
        self._keys = np.full(1 << SLOT_BITS, CLEAR, np.uint32)
        self._mixes = np.empty((1 << SLOT_BITS, MIX), np.uint8)

    def indices(self, colors: np.ndarray, left: int, top: int) -> np.ndarray:
        """For a part of a frame that begins at (left, top)."""
        indices = np.empty(colors.shape, np.uint8)
        dither(colors, left, top, self._palette, self._strength, self._keys, self._mixes, indices)
        return indices


@inline
def threshold(x: int, y: int) -> int:
    """A fixed pattern of 0..255, with little but high frequencies: the R2 sequence in 256ths."""
    return (146 * x + 193 * y) & 255


@inline
def find_mix(palette: Channels, strength: int, color: int, mixes: ByteTable, slot: int) -> None:
    """Each entry is the nearest to the colour plus what the entries before it fell short by."""
    red, green, blue = color & 255, color >> 8 & 255, color >> 16
    r, g, b = red, green, blue
    for count in range(MIX):
        index = nearest(palette, r, g, b)
        r = min(max(red + ((r - palette[0, index]) * strength >> STRENGTH_BITS), -64), 320)
        g = min(max(green + ((g - palette[1, index]) * strength >> STRENGTH_BITS), -64), 320)
        b = min(max(blue + ((b - palette[2, index]) * strength >> STRENGTH_BITS), -64), 320)
        place = count  # kept sorted by brightness, so that the pattern spreads light evenly
        while place > 0 and mixes[slot, place - 1] > index:
            mixes[slot, place] = mixes[slot, place - 1]
            place -= 1
        mixes[slot, place] = index


@kernel
def dither(
    colors: Colors,
    left: int,
    top: int,
    palette: Channels,
    strength: int,
    keys: WordArray,
    mixes: ByteTable,
    indices: ByteTable,
) -> None:
    for y in range(colors.shape[0]):
        for x in range(colors.shape[1]):
            color = colors[y, x] & 0xFFFFFFFF
            if color == CLEAR:
                indices[y, x] = CLEAR_INDEX
                continue
            slot = (color * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - SLOT_BITS)
            if keys[slot] != color:
                keys[slot] = color
                find_mix(palette, strength, color, mixes, slot)
            indices[y, x] = mixes[slot, threshold(left + x, top + y) * MIX >> 8]
