"""Converts between sRGB levels and linear light, for arrays and for kernels."""

import numpy as np

from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, bits_of, fma, from_bits, sqrt, vec3, where

SRGB_OFFSET, SRGB_POWER = 0.055, 2.4  # light goes as this power of a level plus this offset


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
