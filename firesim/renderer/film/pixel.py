"""Converts one pixel's light and coverage to levels, and writes its bytes."""

import numpy as np

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    bits_of,
    floats,
    fma,
    lane,
    lane_numbers,
    minimum,
    nearest,
    read,
    some,
    three_bytes,
    vec3,
    write,
)
from firesim.fields.color import encode_srgb, encode_srgb_roughly
from firesim.maths.elementary import load3, saturate
from firesim.renderer.film.alpha import display_alpha, hidden, transmittance, unmultiplied
from firesim.renderer.film.tone import toned
from firesim.renderer.raster.tiles import COVERAGE

DARK = 0.01  # a backdrop with less light than this shows no dimming, and is spared the work
SPILL = LANES // 3 + 1  # pixels beyond a packet of 8-bit RGB that its fourth bytes fall on
ROUNDER = 1.5 * 2**23  # a float this large has no fraction, and its low bits count the units


class Process(Record):
    """How one picture is developed."""

    width: int
    height: int
    gain: float  # the film's
    exposure: float
    tone: int
    vignette: float
    opacity: float
    display: bool  # the film and the backdrop hold sRGB values already
    straight: bool
    for_display: bool  # alpha is to be blended with sRGB values
    channels: int
    depth: int  # bytes to a channel


@inline
def with_own_light(
    process: Process, planes: np.ndarray, glow: Vec3, x: int, y: int
) -> tuple[Vec3, Floats]:
    """Returns the film's light plus the glow, and the film's coverage."""
    at, plane = y * planes.shape[2] + x, planes.shape[1] * planes.shape[2]
    own = vec3(read(planes, at), read(planes, at + plane), read(planes, at + 2 * plane))
    return fma(own, process.gain, glow), saturate(read(planes, at + COVERAGE * plane))


@inline
def vignetted(strength: float, squared: Floats) -> Floats:
    """What a lens lets through, by the cos^4 law. `squared` is 1 at the picture's corners."""
    return 1.0 - (1.0 - 1.0 / ((1.0 + squared) * (1.0 + squared))) * (strength / 0.75)


@inline
def off_centre(process: Process, x: int, y: int) -> Floats:
    width, height = np.float32(process.width), np.float32(process.height)
    right, down = floats(lane_numbers() + x) * 2.0 + (1.0 - width), np.float32(2 * y + 1) - height
    return fma(right, right, down * down) * (1.0 / (width * width + height * height))


@inline
def composed(
    process: Process, light: Vec3, coverage: Floats, backdrop: np.ndarray, x: int, y: int
) -> Vec3:
    """Exposes and tones the light, and lays it over the backdrop, from 0 to 1.

    `backdrop` has a row of each channel in turn, and one that is narrower is repeated.
    """
    behind = load3(backdrop, 3 * y, x if backdrop.shape[1] == process.width else 0)
    light *= process.exposure
    if process.vignette > 0.0:
        passed = vignetted(process.vignette, off_centre(process, x, y))
        light, behind = light * passed, behind * passed
    light = toned(light, process.tone)
    if process.opacity > 0.0 and some(behind.x + behind.y + behind.z > DARK):
        return saturate(fma(behind, transmittance(light, coverage, process.opacity), light))
    return saturate(fma(behind, 1.0 - coverage, light))


@inline
def white_of(process: Process) -> float:
    return 255.0 if process.depth == 1 else 65535.0


@inline
def encoded(process: Process, shown: Vec3, coverage: Floats) -> tuple[Vec3, Floats]:
    """Returns the levels of colour and alpha, not yet rounded."""
    if process.for_display and not process.display and some(coverage > 0.0):
        coverage = display_alpha(shown, coverage)
    if not process.display:
        shown = encode_srgb_roughly(shown) if process.depth == 1 else encode_srgb(shown)
    if process.channels == 4:
        coverage = hidden(shown, coverage, process.opacity)
    return shown * white_of(process), coverage * white_of(process)


@inline
def dither(x: int, y: int) -> Floats:
    """A fixed, even pattern (the R2 sequence), short of half a level so that flat colours stay."""
    bits = (lane_numbers() + x) * 0xC13FA9A9 + y * 0x91E10DA5
    return floats(bits) * (0.47 / 2.0**31)


@inline
def put_dithered(
    process: Process, pixels: np.ndarray, x: int, y: int, stop: int, levels: Vec3, alpha: Floats
) -> None:
    levels = minimum(levels + dither(x, y), white_of(process))
    if process.straight:
        levels, alpha = unmultiplied(nearest(levels), nearest(alpha), white_of(process))
    put_pixels(process, pixels, x, y, stop, levels, alpha)


@inline
def rounded(level: Floats) -> Words:
    return bits_of(level + ROUNDER) & 0xFFFF


@inline
def packed(levels: Vec3) -> Words:
    """Packs three levels into a word, a byte each."""
    return rounded(levels.x) | (rounded(levels.y) << 8) | (rounded(levels.z) << 16)


@inline
def put_pixels(
    process: Process, pixels: np.ndarray, x: int, y: int, stop: int, levels: Vec3, alpha: Floats
) -> None:
    """Writes a packet of pixels. It may overwrite later ones before `stop`, not yet written."""
    size, left = process.channels * process.depth, stop - x
    at = (y * process.width + x) * size
    low, high = packed(levels) | (rounded(alpha) << 24), rounded(alpha)
    if process.depth == 2:
        low, high = rounded(levels.x) | (rounded(levels.y) << 16), rounded(levels.z) | (high << 16)
    elif left * size >= 4 * LANES:
        write(pixels, at, low if size == 4 else three_bytes(low))
        return
    for pixel in range(min(LANES, left)):
        both = np.int64(lane(low, pixel)) | np.int64(lane(high, pixel)) << 32
        for byte in range(size):
            pixels[at + pixel * size + byte] = both >> 8 * byte & 255
