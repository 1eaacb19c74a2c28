"""Turns stored pixels into light or levels, and finds how much of that light is flame."""

from functools import cache

import numpy as np

from firesim.fields.color import to_levels, to_linear

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)
DIM, BRIGHT = 0.08, 0.5  # the light between which a pixel comes to count as flame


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
