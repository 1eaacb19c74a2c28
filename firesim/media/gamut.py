"""Converts pixels of a wide gamut or of HDR to 8-bit sRGB.

FFmpeg can do this too, but takes seconds to build its table, and leaves mid-tones dark.
"""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple, WordColumns
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, gather, lane_numbers, maximum, nearest, store, vec3, words
from firesim.fields.color import encode_srgb, to_linear
from firesim.maths.elementary import dot, saturate, vector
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
