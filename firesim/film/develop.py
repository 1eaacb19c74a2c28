"""Film in, pixels out: sRGB(clip(tone(exposure * light) + (1 - coverage) * background))."""

from functools import cache
from typing import Annotated, Literal, NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, Record, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    fma,
    lane,
    lane_numbers,
    nearest,
    read,
    some,
    three_bytes,
    vec3,
    words,
    write,
)
from firesim.backend.threads import Pool
from firesim.film.alpha import bleed, display_alpha, unmultiplied
from firesim.film.backdrop import to_linear
from firesim.film.bloom import enlarged, flattened
from firesim.film.opacity import hidden, transmittance
from firesim.film.tone import TONES, encode_srgb, toned
from firesim.maths.elementary import clamp, saturate
from firesim.maths.vector import load3
from firesim.preset.schema import Image
from firesim.raster.film import Film, Planes
from firesim.raster.tiles import COVERAGE, TILE_BITS

Alpha = Literal["opaque", "straight", "premultiplied", "coverage"]
"""The last is premultiplied too, but for blending as light: its alpha is the film's own."""

DARK = 0.01  # a backdrop with less light than this shows no dimming, and is spared the work

BAND = 8  # rows, between which a glow alone is taken to be even
TALL = 900  # pixels; in a lower picture the glow is too narrow for that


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
    sparse: bool  # blank tiles are left to `develop_glow`
    channels: int
    depth: int  # bytes to a channel


class Negative(NamedTuple):
    """A film's arrays."""

    planes: Planes
    inked: Annotated[np.ndarray, layout(np.uint8, 2)]
    glow: Planes


@inline
def exposed(process: Process, film: Negative, x: int, y: int) -> tuple[Vec3, Floats]:
    """Light and coverage."""
    light, coverage = vec3(0.0, 0.0, 0.0), floats(0.0)
    if film.glow.shape[1]:
        red, green = enlarged(film.glow[0], y, x), enlarged(film.glow[1], y, x)
        light = vec3(red, green, enlarged(film.glow[2], y, x))
    if film.inked[y >> TILE_BITS, x >> TILE_BITS]:
        planes, (_, height, width) = film.planes, film.planes.shape
        at, plane = y * width + x, height * width
        own = vec3(read(planes, at), read(planes, at + plane), read(planes, at + 2 * plane))
        light = fma(own, process.gain, light)
        coverage = saturate(read(planes, at + COVERAGE * plane))
    return light * process.exposure, coverage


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
def dither(x: int, y: int) -> Floats:
    """A fixed, even pattern (the R2 sequence), short of half a level so that flat colours stay."""
    bits = (lane_numbers() + x) * 0xC13FA9A9 + y * 0x91E10DA5
    return floats(bits) * (0.47 / 2.0**31)


@inline
def put_pixels(
    process: Process, pixels: np.ndarray, x: int, y: int, stop: int, levels: Vec3, alpha: Words
) -> None:
    size = process.channels * process.depth
    at = (y * process.width + x) * size
    red, green, blue = words(levels.x), words(levels.y), words(levels.z)
    low, high = red | (green << 8) | (blue << 16) | (alpha << 24), alpha
    if process.depth == 2:
        low, high = red | (green << 16), blue | (alpha << 16)
    elif (stop - x) * size >= 4 * LANES:  # any excess falls on pixels still to come
        write(pixels, at, low if size == 4 else three_bytes(low))
        return
    for pixel in range(min(LANES, stop - x)):
        both = np.int64(lane(low, pixel)) | np.int64(lane(high, pixel)) << 32
        for byte in range(size):
            pixels[at + pixel * size + byte] = both >> 8 * byte & 255


@inline
def developed(
    process: Process, light: Vec3, coverage: Floats, backdrop: np.ndarray, x: int, y: int
) -> tuple[Vec3, Floats]:
    """Colour and alpha, from 0 to 1."""
    behind = load3(backdrop, 3 * y, x if backdrop.shape[1] == process.width else 0)
    if process.vignette > 0.0:
        passed = vignetted(process.vignette, off_centre(process, x, y))
        light, behind = light * passed, behind * passed
    light = toned(light, process.tone)
    shown = saturate(fma(behind, 1.0 - coverage, light))
    if process.opacity > 0.0 and some(behind.x + behind.y + behind.z > DARK):
        shown = saturate(fma(behind, transmittance(light, coverage, process.opacity), light))
    if process.for_display and not process.display and some(coverage > 0.0):
        coverage = display_alpha(shown, coverage)
    shown = shown if process.display else encode_srgb(shown)
    return shown, hidden(shown, coverage, process.opacity)


@kernel
def develop_pixels(
    process: Process, film: Negative, backdrop: Columns, pixels: ByteArray, first: int, last: int
) -> None:
    """`backdrop` has a row of each channel in turn, and one that is narrower is repeated.

    The range counts the pixels of the film's padded planes.
    """
    white, pitch = 255.0 if process.depth == 1 else 65535.0, film.planes.shape[2]
    varies = backdrop.shape[1] == process.width or process.vignette > 0.0
    for y in range(first // pitch, (last + pitch - 1) // pitch):
        start, stop = max(first - y * pitch, 0), min(last - y * pitch, process.width)
        shown, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
        resting = False  # whether `shown` is the bare backdrop, which need not be encoded again
        for x in range(start, stop, LANES):
            if process.sparse and not film.inked[y >> TILE_BITS, x >> TILE_BITS]:
                continue
            light, coverage = exposed(process, film, x, y)
            bare = not varies and not some(light.x + light.y + light.z + coverage > 0.0)
            if not (bare and resting):
                shown, alpha = developed(process, light, coverage, backdrop, x, y)
                shown, alpha = shown * white, nearest(alpha * white)
            resting = bare
            levels, stored = clamp(nearest(shown + dither(x, y)), 0.0, white), alpha
            if process.straight:
                levels, stored = unmultiplied(levels, alpha, white)
            put_pixels(process, pixels, x, y, stop, levels, words(stored))


@kernel
def develop_glow(
    process: Process, film: Negative, backdrop: Columns, pixels: ByteArray, first: int, last: int
) -> None:
    """Blank tiles hold only a smooth glow, so of each band of rows just the ends are developed.

    The range counts bands. It is for 8 bits and a glow with no alpha, after `develop_pixels`.
    """
    for top in range(first * BAND, last * BAND, BAND):
        bottom, inked = min(top + BAND, process.height) - 1, film.inked[top >> TILE_BITS]
        for x in range(0, process.width, LANES):
            if inked[x >> TILE_BITS]:
                continue
            after = min(x + 2 * LANES, process.width)
            stop = x + LANES if inked[(after - 1) >> TILE_BITS] else after
            above = below = vec3(0.0, 0.0, 0.0)
            for turn in range(2):
                end = bottom if turn else top
                light, coverage = exposed(process, film, x, end)
                above, below = (
                    below,
                    developed(process, light, coverage, backdrop, x, end)[0] * 255.0,
                )
            slope = (below - above) * (1.0 / np.float32(max(bottom - top, 1)))
            for y in range(top, bottom + 1):
                levels = nearest(fma(slope, y - top, above + dither(x, y)))
                put_pixels(process, pixels, x, y, stop, levels, words(0))


@cache
def _no_glow() -> np.ndarray:
    return np.zeros((3, 0, 0), np.float32)


def srgb_pixels(
    film: Film, backdrop: np.ndarray, image: Image, alpha: Alpha, bits: int, pool: Pool
) -> np.ndarray:
    """A (height, width, channels) array of uint8 or uint16."""
    height, width, pitch = film.height, film.width, film.planes.shape[2]
    is_smooth = film.glow is not None and height >= TALL and backdrop.shape[1] < width
    is_clear = alpha == "opaque" or (alpha == "coverage" and not image.opacity)  # glow has no alpha
    is_sparse = is_smooth and is_clear and bits == 8 and not film.inked.all()
    process = Process(
        width=width,
        height=height,
        gain=film.gain,
        exposure=image.exposure,
        tone=TONES.index(image.tone),
        vignette=image.vignette if alpha == "opaque" else 0,
        display=image.blend_space == "display",
        opacity=image.opacity if alpha != "straight" else 0,  # which hides as much already
        straight=alpha == "straight",
        for_display=alpha in ("straight", "premultiplied"),
        sparse=is_sparse,
        channels=3 if alpha == "opaque" else 4,
        depth=bits // 8,
    )
    pixels = pool.arrays.empty((height, width, process.channels), f"u{process.depth}")
    negative = Negative(film.planes, film.inked, _no_glow() if film.glow is None else film.glow)
    flat = pixels.reshape(-1).view(np.uint8)
    pool.rows(develop_pixels, height * pitch, 64 * pitch, process, negative, backdrop, flat)
    if is_sparse:
        pool.rows(develop_glow, -(-height // BAND), 8, process, negative, backdrop, flat)
    pixels = pool.fetch(pixels)
    if process.straight:
        bleed(pixels)
    return pixels


def linear_pixels(film: Film, backdrop: np.ndarray | None, image: Image, pool: Pool) -> np.ndarray:
    """Float32 with no tone curve: RGB over a backdrop, or premultiplied RGBA without one."""
    height, width = film.height, film.width
    pixels = pool.fetch(flattened(film, pool).planes[:, :height, :width].transpose(1, 2, 0).copy())
    light = pixels[..., :3]
    light *= image.exposure
    if image.opacity:
        flame = np.minimum(light.max(axis=2), 1) * min(image.opacity, 1)
        np.maximum(pixels[..., 3], flame, out=pixels[..., 3])
    if backdrop is not None:
        behind = backdrop.reshape(height, 3, -1).transpose(0, 2, 1)
        light += (1 - pixels[..., 3:]) * (behind if behind.shape[1] == width else behind[:, :1])
        if image.vignette:
            down, right = (np.linspace(1 - side, side - 1, side) ** 2 for side in (height, width))
            squared = (down[:, None, None] + right[:, None]) / (height**2 + width**2)
            light *= vignetted(image.vignette, squared)
    if image.blend_space == "display":
        light[:] = to_linear(light.clip(0, 1))
    return pixels if backdrop is None else light.copy()
