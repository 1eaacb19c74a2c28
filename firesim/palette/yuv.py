"""8-bit RGB in; BT.709 luma and half-size chroma out, in video's limited range.

FFmpeg's own conversion takes about as long as rendering the frame.
"""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import layout
from firesim.backend.kernel import inline, kernel

ByteTable = Annotated[np.ndarray, layout(np.uint8, 2)]

RED, BLUE = 0.2126, 0.0722  # their shares of luma
GREEN = 1 - RED - BLUE
SHIFT = 16  # bits of the weights' fractions
_LUMA, _CHROMA = 219 / 255 * 2**SHIFT, 112 / 255 * 2**SHIFT

Y = round(RED * _LUMA), round(GREEN * _LUMA), round(BLUE * _LUMA)
# Of differences between channels, so that grey has no colour at all.
U = round(RED / (1 - BLUE) * _CHROMA), round(GREEN / (1 - BLUE) * _CHROMA)
V = round(BLUE / (1 - RED) * _CHROMA), round(GREEN / (1 - RED) * _CHROMA)
BLACK = 33 << SHIFT - 1  # level 16, and a half to round by
NEUTRAL = 257 << SHIFT + 1  # level 128 and a half, for the sum of four pixels


@inline
def luma_row(rgb: np.ndarray, luma: np.ndarray, width: int) -> None:
    for x in range(width):
        at = np.uint64(3 * x)  # unsigned, or the test for a negative index stops vectorising
        red, green, blue = rgb[at], rgb[at + np.uint64(1)], rgb[at + np.uint64(2)]
        luma[x] = np.uint32(Y[0] * red + Y[1] * green + Y[2] * blue + BLACK) >> SHIFT


@inline
def four(upper: np.ndarray, lower: np.ndarray, index: int) -> int:
    """One channel's sum over a square of pixels."""
    left, right = np.uint64(index), np.uint64(index + 3)
    return np.int64(upper[left] + upper[right] + lower[left] + lower[right])  # type: ignore[return-value]


@kernel
def to_yuv420(rgb: ByteTable, y: ByteTable, u: ByteTable, v: ByteTable) -> None:
    """`rgb` is (height, 3 * width), with even sides. The planes' rows may be longer than needed."""
    width = rgb.shape[1] // 3
    for row in range(rgb.shape[0] // 2):
        upper, lower, u_row, v_row = rgb[2 * row], rgb[2 * row + 1], u[row], v[row]
        luma_row(upper, y[2 * row], width)
        luma_row(lower, y[2 * row + 1], width)
        for x in range(width // 2):
            red, green = four(upper, lower, 6 * x), four(upper, lower, 6 * x + 1)
            blue = four(upper, lower, 6 * x + 2)
            u_row[x] = np.uint32(U[0] * (blue - red) + U[1] * (blue - green) + NEUTRAL) >> SHIFT + 2
            v_row[x] = np.uint32(V[0] * (red - blue) + V[1] * (red - green) + NEUTRAL) >> SHIFT + 2
