"""Converts footage's colours: a wide gamut or HDR to sRGB, and RGB to or from luma and chroma."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from firesim.backend.arguments import ByteTable, Columns, Record, Triple, WordColumns, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, gather, lane_numbers, maximum, nearest, store, vec3, words
from firesim.fields.color import encode_srgb, to_linear
from firesim.maths.elementary import saturate
from firesim.maths.vector import dot, vector
from firesim.media.images import HDR

# Primaries and transfer curves, as video files number them.
BT2020, DCI_P3, DISPLAY_P3 = 9, 11, 12
PQ, HLG = HDR
CORNERS = {  # x and y of red, green and blue
    BT2020: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
    DCI_P3: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
    DISPLAY_P3: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
}
SRGB_CORNERS, WHITE = ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)), (0.3127, 0.329)
NITS = 160  # the HDR light that counts as 1. A grey card, at 26, then shows as it does in SDR
KNEE = 0.5  # above this, HDR's light is eased towards white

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


# Converts pixels of a wide gamut or of HDR to 8-bit sRGB. FFmpeg can do this too, but takes seconds
# to build its table, and leaves mid-tones dark.


class Mixing(Record):
    red: Triple
    green: Triple
    blue: Triple
    is_hdr: bool


class Gamut(NamedTuple):
    mixing: Mixing
    curve: Columns  # the light of each 16-bit level


def gamut_of(primaries: int, transfer: int) -> Gamut | None:
    """Returns None where the pixels can be taken as they are."""
    if primaries not in CORNERS and transfer not in HDR:
        return None
    rows = np.linalg.solve(_to_xyz(SRGB_CORNERS), _to_xyz(CORNERS.get(primaries, SRGB_CORNERS)))
    curve = {PQ: _pq, HLG: _hlg}.get(transfer, to_linear)(np.linspace(0, 1, 65536))
    mixing = Mixing(red=rows[0], green=rows[1], blue=rows[2], is_hdr=transfer in HDR)
    return Gamut(mixing, curve.astype(np.float32)[None])


def converted(pixels: np.ndarray, gamut: Gamut) -> np.ndarray:
    """Converts RGBA of 8 or 16 bits to 8-bit sRGB."""
    deep = np.ascontiguousarray(pixels if pixels.itemsize == 2 else pixels * np.uint16(257))
    rgba = np.empty(pixels.shape[:2], np.uint32)
    to_srgb(gamut, deep.reshape(len(deep), -1).view(np.uint32), rgba)
    return rgba[..., None].view(np.uint8)


def _to_xyz(corners: tuple[tuple[float, float], ...]) -> np.ndarray:
    *columns, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*corners, WHITE))
    matrix: np.ndarray = np.transpose(columns) * np.linalg.solve(np.transpose(columns), white)
    return matrix


def _pq(levels: np.ndarray) -> np.ndarray:
    """Converts PQ levels to light, by SMPTE ST 2084."""
    root = levels ** (1 / 78.84375)
    ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    light: np.ndarray = ratio ** (1 / 0.1593017578125) * (10_000 / NITS)
    return light


def _hlg(levels: np.ndarray) -> np.ndarray:
    """Converts HLG levels to light by BT.2100, for 1,000 nits and with gamma on each channel."""
    upper = (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12
    light: np.ndarray = np.where(levels <= 0.5, levels**2 / 3, upper) ** 1.2 * (1000 / NITS)
    return light


@kernel
def to_srgb(gamut: Gamut, deep: WordColumns, rgba: WordColumns) -> None:
    """`deep` has two words for each pixel of `rgba`."""
    mixing, curve = gamut.mixing, gamut.curve
    for y in range(rgba.shape[0]):
        for x in range(0, rgba.shape[1], LANES):
            at = (lane_numbers() + x) * 2
            first, second = gather(deep, y, at), gather(deep, y, at + 1)
            red, green = gather(curve, 0, first & 65535), gather(curve, 0, first >> 16)
            own = vec3(red, green, gather(curve, 0, second & 65535))
            red, green = dot(own, vector(mixing.red)), dot(own, vector(mixing.green))
            light = vec3(red, green, dot(own, vector(mixing.blue)))
            if mixing.is_hdr:  # all channels alike, which keeps the hue
                brightest = maximum(maximum(light.x, light.y), maximum(light.z, KNEE))
                over = brightest - KNEE
                light *= (over * (1.0 - KNEE) / (over + (1.0 - KNEE)) + KNEE) / brightest
            levels = nearest(encode_srgb(saturate(light)) * 255.0)
            color = words(levels.x) | words(levels.y) << 8 | words(levels.z) << 16
            store(rgba, y, x, color | second & 0xFF000000)


# Converts between 8-bit RGB and video's luma and half-size chroma. It writes limited BT.709.
# FFmpeg's accurate conversions take about as long as rendering the frame, and its quick ones
# darken.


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
    """What a step of Y, U or V adds to a level of red, green or blue."""

    black: float
    luma: float
    red_v: float
    green_u: float
    green_v: float
    blue_u: float


def weights(red: float, blue: float, is_full_range: bool) -> Weights:
    """`red` and `blue` are their shares of luma."""
    luma, chroma = (255 / span for span in ((255, 127.5) if is_full_range else (219, 112)))
    green = 1 - red - blue
    return Weights(
        black=0 if is_full_range else 16,
        luma=luma,
        red_v=chroma * (1 - red),
        green_u=-chroma * (1 - blue) * blue / green,
        green_v=-chroma * (1 - red) * red / green,
        blue_u=chroma * (1 - blue),
    )


@inline
def level(value: Any) -> Any:
    return np.int32(min(max(value, 0.0), 255.0))


@inline
def packed(luma: Any, red: Any, green: Any, blue: Any) -> Any:
    return level(luma + red) | level(luma + green) << 8 | level(luma + blue) << 16 | 255 << 24


@kernel
def from_yuv420(by: Weights, y: ByteTable, u: ByteTable, v: ByteTable, rgba: WordTable) -> None:
    """`rgba` has a word for each pixel, and even sides. Four pixels share their chroma."""
    gain, offset = by.luma, 0.5 - by.black * by.luma
    red_v, green_u, green_v, blue_u = by.red_v, by.green_u, by.green_v, by.blue_u
    for row in range(rgba.shape[0]):
        y_row, u_row, v_row, pixels = y[row], u[row // 2], v[row // 2], rgba[row]
        for x in range(rgba.shape[1] // 2):
            blueness, redness = np.float32(u_row[x]) - 128.0, np.float32(v_row[x]) - 128.0
            red, blue = red_v * redness + offset, blue_u * blueness + offset
            green = green_u * blueness + green_v * redness + offset
            left, right = np.uint64(2 * x), np.uint64(2 * x + 1)
            pixels[left] = packed(gain * np.float32(y_row[left]), red, green, blue)
            pixels[right] = packed(gain * np.float32(y_row[right]), red, green, blue)
