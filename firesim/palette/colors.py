"""Pixels in, one word a pixel out: 0xBBGGRR, or CLEAR. Also the search for the nearest colour."""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import layout
from firesim.backend.kernel import inline, kernel

CLEAR = 1 << 24
CLEAR_INDEX = 255
"""The last of a GIF's 256 indices draws nothing, which leaves this many for colours."""

# A GIF's pixel is there or not. Between these alphas a growing share of pixels is drawn, which
# softens the edge. Fainter glow is left out, because it would become a haze of bright specks.
FAINTEST, SOLID = 56, 144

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
def threshold(x: int, y: int) -> int:
    """A fixed pattern of 0..255, with little but high frequencies: the R2 sequence in 256ths."""
    return (146 * x + 193 * y) & 255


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
                # Turned on its side, so that it does not pick the same pixels as the colours do.
                if pixels[y, x, 3] <= FAINTEST + (threshold(y, x) * (SOLID - FAINTEST) >> 8):
                    colors[y, x] = CLEAR
