"""Converts between 8-bit RGB and video's luma and half-size chroma. It writes limited BT.709.

FFmpeg's accurate conversions take about as long as rendering the frame, and its quick ones darken.
"""

from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Index, Record, layout
from firesim.backend.kernel import inline, kernel

ByteTable = Annotated[np.ndarray, layout(np.uint8, 2)]
WordTable = Annotated[np.ndarray, layout(np.uint32, 2)]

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


def planes_of(frame: Any) -> list[np.ndarray]:
    """Returns a PyAV frame's planes as arrays that share its memory."""
    return [np.frombuffer(plane, np.uint8).reshape(plane.height, -1) for plane in frame.planes]


@inline
def luma_row(rgb: np.ndarray, luma: np.ndarray, width: int) -> None:
    for x in range(width):
        at = np.uint64(3 * x)  # unsigned, or the test for a negative index stops vectorising
        red, green, blue = rgb[at], rgb[at + np.uint64(1)], rgb[at + np.uint64(2)]
        luma[x] = np.uint32(Y[0] * red + Y[1] * green + Y[2] * blue + BLACK) >> SHIFT


@inline
def four(upper: np.ndarray, lower: np.ndarray, index: int) -> int:
    """Sums one channel over a square of four pixels."""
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


class Weights(Record):
    """The weights of luma and chroma in red, green and blue, with `SHIFT` bits of fraction."""

    black: int
    luma: int
    red_v: int
    green_u: int
    green_v: int
    blue_u: int


def weights(red: float, blue: float, is_full_range: bool) -> Weights:
    """`red` and `blue` are their shares of luma."""
    luma, chroma = (
        2**SHIFT * 255 / span for span in ((255, 127.5) if is_full_range else (219, 112))
    )
    green = 1 - red - blue
    return Weights(
        black=0 if is_full_range else 16,
        luma=round(luma),
        red_v=round(chroma * (1 - red)),
        green_u=round(-chroma * (1 - blue) * blue / green),
        green_v=round(-chroma * (1 - red) * red / green),
        blue_u=round(chroma * (1 - blue)),
    )


@inline
def level(total: Index) -> int:
    rounded = np.int32(np.int32(total) >> SHIFT)
    return min(max(rounded, np.int32(0)), np.int32(255))  # type: ignore[return-value]


@inline
def packed(luma: Index, red: Index, green: Index, blue: Index) -> int:
    return level(luma + red) | level(luma + green) << 8 | level(luma + blue) << 16 | 255 << 24


@kernel
def from_yuv420(by: Weights, y: ByteTable, u: ByteTable, v: ByteTable, rgba: WordTable) -> None:
    """`rgba` has a word for each pixel, and even sides. Four pixels share their chroma."""
    gain, offset = by.luma, (1 << SHIFT - 1) - by.black * by.luma
    red_v, green_u, green_v, blue_u = by.red_v, by.green_u, by.green_v, by.blue_u
    for row in range(rgba.shape[0]):
        y_row, u_row, v_row, pixels = y[row], u[row // 2], v[row // 2], rgba[row]
        for x in range(rgba.shape[1] // 2):
            blueness, redness = np.int64(u_row[x]) - 128, np.int64(v_row[x]) - 128
            red, blue = red_v * redness, blue_u * blueness
            green = green_u * blueness + green_v * redness
            left, right = np.uint64(2 * x), np.uint64(2 * x + 1)
            pixels[left] = packed(gain * np.int64(y_row[left]) + offset, red, green, blue)
            pixels[right] = packed(gain * np.int64(y_row[right]) + offset, red, green, blue)
