"""Packs a pixel into one word, 0xBBGGRR or CLEAR, and finds a palette's nearest colour."""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import layout
from firesim.backend.kernel import inline, kernel

CLEAR = 1 << 24
CLEAR_INDEX = 255
"""The last of a GIF's 256 indices draws nothing, which leaves this many for colours."""

# A GIF's pixel is there or not, and dithering that would turn glow and thin smoke into specks. So
# it is cut at one alpha: a low one for what is bright, as flame is, and a high one for the rest.
BRIGHT_CUT, DARK_CUT = 104, 200

ByteTable = Annotated[np.ndarray, layout(np.uint8, 2)]
Bytes = Annotated[np.ndarray, layout(np.uint8, 3)]
Colors = Annotated[np.ndarray, layout(np.uint32, 2)]
Channels = Annotated[np.ndarray, layout(np.int32, 2)]
"""Red, green and blue by rows: `channels[channel, color]`."""


def packed(pixels: np.ndarray) -> np.ndarray:
    """RGB or straight RGBA as words. Colours keep their full brightness, so no edge is dark."""
    colors = np.empty(pixels.shape[:2], np.uint32)
    pack(pixels, colors)
    return colors


def unpacked(colors: np.ndarray) -> np.ndarray:
    return np.stack([colors & 255, colors >> 8 & 255, colors >> 16]).astype(np.int32)


@inline
def nearest(palette: Channels, red: int, green: int, blue: int) -> int:
    """The index of the closest colour. All are tried: in vectors, that beats any tree."""
    best = np.int32(0x7FFFFFFF)
    for index in range(palette.shape[1]):
        # numba widens every sum to 64 bits, of which a vector holds half as many.
        r = np.int32(palette[0, index] - red)
        g = np.int32(palette[1, index] - green)
        b = np.int32(palette[2, index] - blue)
        distance = np.int32(np.int32(r * r) + np.int32(g * g) + np.int32(b * b))
        best = min(best, np.int32(np.int32(distance << 8) | np.int32(index)))
    return int(best & 255)


@kernel
def pack(pixels: Bytes, colors: Colors) -> None:
    height, width, channels = pixels.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
            colors[y, x] = red | green << 8 | blue << 16
        if channels == 4:
            for x in range(width):
                brightness = max(pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]) / 255
                if pixels[y, x, 3] < DARK_CUT - (DARK_CUT - BRIGHT_CUT) * brightness**3:
                    colors[y, x] = CLEAR
