"""Converts between stored pixels, sRGB levels and linear light, and rates light as flame."""

from functools import cache

import numpy as np

from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, bits_of, fma, from_bits, sqrt, vec3, where

SRGB_OFFSET, SRGB_POWER = 0.055, 2.4  # light goes as this power of a level plus this offset

LUMA_WEIGHTS = 0.2126, 0.7152, 0.0722  # as kernels take them
LUMA = np.array(LUMA_WEIGHTS, np.float32)
DIM, BRIGHT = 0.08, 0.5  # the light between which a pixel comes to count as flame


def to_linear(levels: np.ndarray) -> np.ndarray:
    curved: np.ndarray = ((levels + 0.055) / 1.055) ** 2.4
    return np.where(levels <= 0.04045, levels / 12.92, curved)


def to_levels(light: np.ndarray) -> np.ndarray:
    curved: np.ndarray = 1.055 * np.maximum(light, 0) ** (1 / SRGB_POWER) - SRGB_OFFSET
    return np.where(light <= 0.0031308, light * 12.92, curved)


@inline
def decode_srgb(level: Floats) -> Floats:
    """Converts a level to light, within one part in 18,000, by a fit in the square root."""
    base = fma(level, 1.0 / 1.055, SRGB_OFFSET / 1.055)
    s = sqrt(base)
    series = fma(fma(fma(s, 0.0995884531, -0.408511758), s, 0.721350269), s, -0.778056491)
    series = fma(fma(series, s, 1.32906), s, 0.0365695268)
    return where(level < 0.04045, level * (1.0 / 12.92), base * base * series)


@inline
def fourth_root(x: Floats) -> Floats:
    """Takes the fourth root to a float's precision, faster than two square roots do.

    A float's bits are nearly its logarithm, which gives a guess at the root's inverse.
    """
    guess = from_bits(0x4F58CAE5 - (bits_of(x) >> 2))
    root = (x * guess) * (guess * guess)
    error = fma(-root, guess, 1.0)
    series = fma(fma(fma(error, 0.505858362, 0.574884759), error, 0.602126176), error, 0.656189767)
    return root * fma(fma(series, error, 0.74999824), error, 1.00000005)


@inline
def encode_srgb(light: Vec3) -> Vec3:
    """Converts light from 0 to 1 to levels, within a tenth of a 16-bit level."""
    s = vec3(fourth_root(light.x), fourth_root(light.y), fourth_root(light.z)) - 1.0
    series = fma(fma(fma(s, 0.0660272936, 0.0853584127), s, 0.0829390066), s, -0.0466589144)
    power = fma(fma(fma(series, s, 0.588585281), s, 1.75844196), s, 1.0)
    return with_linear_toe(light, power)


@inline
def encode_srgb_roughly(light: Vec3) -> Vec3:
    """Does the same faster, within a fiftieth of an 8-bit level."""
    s = sqrt(light) - 1.0
    series = fma(fma(fma(s, 1.7471166, 4.9977842), s, 5.7072745), s, 3.1977583)
    power = fma(fma(fma(fma(series, s, 0.94853641), s, 0.048162738), s, 0.88450996), s, 1.0)
    return with_linear_toe(light, power)


@inline
def with_linear_toe(light: Vec3, power: Vec3) -> Vec3:
    return vec3(
        where(light.x < 0.0031308, light.x * 12.92, power.x),
        where(light.y < 0.0031308, light.y * 12.92, power.y),
        where(light.z < 0.0031308, light.z * 12.92, power.z),
    )


def light_of(pixels: np.ndarray) -> np.ndarray:
    """Converts them to linear float32. Alpha is decoded too, so take that with `shares_of`."""
    if pixels.dtype == np.float32:
        return pixels
    return _decoding(pixels.itemsize).take(pixels)


def levels_of(pixels: np.ndarray) -> np.ndarray:
    """Converts stored pixels to sRGB as float32, with white at 1."""
    return to_levels(pixels) if pixels.dtype == np.float32 else shares_of(pixels)


def shares_of(values: np.ndarray) -> np.ndarray:
    """Scales stored values so that white is 1."""
    if values.dtype == np.float32:
        return values
    shares: np.ndarray = values / np.float32(np.iinfo(values.dtype).max)
    return shares


def smooth(values: np.ndarray) -> np.ndarray:
    """Smoothstep: 0 up to 0, 1 from 1, and an S between."""
    eased: np.ndarray = np.clip(values, 0, 1)
    eased *= eased * (3 - 2 * eased)
    return eased


def flame_of(light: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    """Rates each pixel as flame, from 0 to 1: bright, and either coloured or hiding nothing."""
    red, green, blue = (np.minimum(light[..., channel], 1) for channel in range(3))
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    flame: np.ndarray = most - np.minimum(coverage, 1.5 * least)
    flame *= smooth((flame - DIM) / (BRIGHT - DIM))
    return flame


def blurred(values: np.ndarray, radius: int) -> np.ndarray:
    """Averages over a square, as if the edges went on. Where all is 0 it stays exactly 0."""
    for _ in range(2):
        padded = np.concatenate([values[[0] * (radius + 1)], values, values[[-1] * radius]])
        sums = padded.cumsum(axis=0)
        values = ((sums[2 * radius + 1 :] - sums[: len(values)]) / (2 * radius + 1)).T
    return values


@cache
def _decoding(depth: int) -> np.ndarray:
    return to_linear(np.linspace(0, 1, 256**depth)).astype(np.float32)
