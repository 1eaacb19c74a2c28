"""Film in, pixels out: sRGB(clip(tone(exposure * light) + (1 - coverage) * background))."""

from typing import Literal

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, Record
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    floor,
    fma,
    lane,
    lane_numbers,
    load,
    maximum,
    nearest,
    some,
    three_bytes,
    vec3,
    words,
    write,
)
from firesim.backend.threads import Pool
from firesim.film.backdrop import to_linear
from firesim.film.tone import encode_srgb, filmic
from firesim.maths.elementary import clamp, saturate
from firesim.maths.vector import load3
from firesim.preset.schema import Image
from firesim.raster.film import Film

Alpha = Literal["opaque", "straight", "premultiplied"]


class Process(Record):
    """How one picture is developed."""

    width: int
    height: int
    exposure: float
    filmic: bool
    display: bool  # the film and the backdrop hold sRGB values already
    straight: bool
    channels: int
    depth: int  # bytes to a channel


@inline
def dither(x: int, y: int) -> Floats:
    """A fixed, even pattern (the R2 sequence), short of half a level so that flat colours stay."""
    bits = (lane_numbers() + x) * 0xC13FA9A9 + y * 0x91E10DA5
    return floats(bits) * (0.47 / 2.0**31)


@inline
def unmultiplied(levels: Vec3, coverage: Floats, white: float) -> tuple[Vec3, Floats]:
    """Straight alpha that gives `levels` again over black, and has no dark fringe over white.

    It is found from the finished sRGB values, because that is where browsers and editors blend.
    """
    alpha = maximum(maximum(levels.x, levels.y), maximum(levels.z, coverage))
    return floor(fma(levels, white / maximum(alpha, 1.0), 0.5)), alpha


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


@kernel
def develop_pixels(
    process: Process, film: Columns, backdrop: Columns, pixels: ByteArray, first: int, last: int
) -> None:
    """`film` is its four planes end to end; `backdrop` has a row of each channel in turn.

    A backdrop only one gang wide is repeated across the picture. The range counts pixels.
    """
    plane, white = film.shape[0] // 4, 255.0 if process.depth == 1 else 65535.0
    width = process.width
    for y in range(first // width, (last + width - 1) // width):
        start, stop = max(first - y * width, 0), min(last - y * width, width)
        behind = shown = load3(backdrop, 3 * y, 0)
        resting = False  # whether `shown` is the bare backdrop, which need not be encoded again
        for x in range(start, stop, LANES):
            light = vec3(load(film, y, x), load(film, plane + y, x), load(film, 2 * plane + y, x))
            coverage = saturate(load(film, 3 * plane + y, x))
            if backdrop.shape[1] == width:
                behind, resting = load3(backdrop, 3 * y, x), False
            bare = not some(light.x + light.y + light.z + coverage > 0.0)
            if not (bare and resting):
                light *= process.exposure
                shown = saturate(
                    fma(behind, 1.0 - coverage, filmic(light) if process.filmic else light)
                )
                shown = (shown if process.display else encode_srgb(shown)) * white
            resting = bare
            levels = clamp(nearest(shown + dither(x, y)), 0.0, white)
            alpha = nearest(coverage * white)
            if process.straight:
                levels, alpha = unmultiplied(levels, alpha, white)
            put_pixels(process, pixels, x, y, stop, levels, words(alpha))


def srgb_pixels(
    film: Film, backdrop: np.ndarray, image: Image, alpha: Alpha, bits: int, pool: Pool
) -> np.ndarray:
    """A (height, width, channels) array of uint8 or uint16."""
    height, width = film.height, film.width
    process = Process(
        width=width,
        height=height,
        exposure=image.exposure,
        filmic=image.tone == "filmic",
        display=image.blend_space == "display",
        straight=alpha == "straight",
        channels=3 if alpha == "opaque" else 4,
        depth=bits // 8,
    )
    pixels = pool.arrays.empty((height, width, process.channels), f"u{process.depth}")
    planes, flat = film.planes.reshape(-1, film.planes.shape[2]), pixels.reshape(-1).view(np.uint8)
    pool.rows(develop_pixels, height * width, 64 * width, process, planes, backdrop, flat)
    return pool.fetch(pixels)


def linear_pixels(film: Film, backdrop: np.ndarray | None, image: Image, pool: Pool) -> np.ndarray:
    """Float32 with no tone curve: RGB over a backdrop, or premultiplied RGBA without one."""
    height, width = film.height, film.width
    pixels = pool.fetch(film.planes[:, :height, :width].transpose(1, 2, 0).copy())
    light = pixels[..., :3]
    light *= image.exposure
    if backdrop is not None:
        behind = backdrop.reshape(height, 3, -1).transpose(0, 2, 1)
        light += (1 - pixels[..., 3:]) * (behind if behind.shape[1] == width else behind[:, :1])
    if image.blend_space == "display":
        light[:] = to_linear(light.clip(0, 1))
    return pixels if backdrop is None else light.copy()
