"""Reads and samples RGBA pixels of any depth in kernels, as they are stored or as light."""

import numpy as np

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
    Words,
    absolute,
    floats,
    floor,
    fma,
    from_bits,
    gather,
    lane_numbers,
    load,
    minimum,
    vec3,
    words,
)
from firesim.fields.color import decode_srgb
from firesim.maths.elementary import clamp

FLOAT = 4  # the bytes to a channel of linear light; sRGB has 1 or 2


class Picture(Record):
    """The shape of RGBA pixels, which lie end to end as words."""

    width: int
    height: int
    depth: int  # bytes to a channel


@inline
def unpacked(word: Words) -> tuple[Vec3, Floats]:
    color = vec3(floats(word & 255), floats((word >> 8) & 255), floats((word >> 16) & 255))
    return color * (1.0 / 255.0), floats(word >> 24) * (1.0 / 255.0)


@subroutine
def deep_texels(depth: int, pixels: np.ndarray, index: Words) -> tuple[Vec3, Floats]:
    at = index * words(depth)
    first, second = gather(pixels, 0, at), gather(pixels, 0, at + 1)
    if depth == FLOAT:
        blue, alpha = from_bits(gather(pixels, 0, at + 2)), from_bits(gather(pixels, 0, at + 3))
        return vec3(from_bits(first), from_bits(second), blue), alpha
    color = vec3(floats(first & 65535), floats(first >> 16), floats(second & 65535))
    return color * (1.0 / 65535.0), floats(second >> 16) * (1.0 / 65535.0)


@inline
def texels(picture: Picture, pixels: np.ndarray, index: Words) -> tuple[Vec3, Floats]:
    """Colour and alpha as they are stored, with white at 1."""
    if picture.depth == 1:
        return unpacked(gather(pixels, 0, index))
    return deep_texels(picture.depth, pixels, index)


@inline
def texels_from(picture: Picture, pixels: np.ndarray, first: int) -> tuple[Vec3, Floats]:
    if picture.depth == 1:
        return unpacked(load(pixels, 0, first))
    return deep_texels(picture.depth, pixels, lane_numbers() + first)


@subroutine
def sampled(picture: Picture, pixels: np.ndarray, x: Floats, y: Floats) -> tuple[Vec3, Floats]:
    """Samples bilinearly, clamped at the edges."""
    last_x, last_y = floats(picture.width - 1), floats(picture.height - 1)
    x, y = clamp(x, 0.0, last_x), clamp(y, 0.0, last_y)
    color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
    for corner in range(4):
        column, row = floor(x) + floats(corner & 1), floor(y) + floats(corner >> 1)
        weight = (1.0 - absolute(column - x)) * (1.0 - absolute(row - y))
        index = words(minimum(row, last_y)) * words(picture.width) + words(minimum(column, last_x))
        own, own_alpha = texels(picture, pixels, index)
        color, alpha = fma(own, weight, color), fma(own_alpha, weight, alpha)
    return color, alpha


@inline
def light_of(picture: Picture, stored: Vec3) -> Vec3:
    if picture.depth == FLOAT:
        return stored
    return vec3(decode_srgb(stored.x), decode_srgb(stored.y), decode_srgb(stored.z))


def shape_of(pixels: np.ndarray) -> Picture:
    return Picture(width=pixels.shape[1], height=pixels.shape[0], depth=pixels.itemsize)


def words_of(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pixels).reshape(1, -1).view(np.uint32)
