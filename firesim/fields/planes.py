"""Makes noise and wide blurs as planes of float32, and samples a plane from another picture."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from firesim.backend.arguments import Columns, Record
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import LANES, Floats, floats, fma, lane_numbers, load, store, vec3
from firesim.fields.filters import bilinear, blur
from firesim.maths.elementary import clamp
from firesim.maths.noise import fractal
from firesim.maths.random import Stream

SHARP = 2.5  # pixels; a wider blur is done on a smaller grid


@kernel
def sample_noise(places: Columns, z: float, octaves: int, gain: float, values: Columns) -> None:
    for at in range(0, places.shape[1], LANES):
        place = vec3(load(places, 0, at), load(places, 1, at), floats(z))
        store(values, 0, at, fractal(place, 1.0, floats(0.0), octaves, gain))


def noise(
    x: np.ndarray, y: np.ndarray, stream: Stream, octaves: int = 3, gain: float = 0.5
) -> np.ndarray:
    """Fractal noise with a spread of about 1, whose largest features are about 1 across."""
    places = np.stack(np.broadcast_arrays(x, y), dtype=np.float32)
    values = np.empty(places.shape[1:], np.float32)
    depth = stream.between(0, 200)
    sample_noise(places.reshape(2, -1), depth, octaves, gain, values.reshape(1, -1))
    return values


def resized(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    image = Image.fromarray(plane.astype(np.float32, copy=False))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


def softened(plane: np.ndarray, sigma: float) -> np.ndarray:
    """Applies a Gaussian blur of any width, as if the edges went on."""
    (height, width), shrink = plane.shape, max(sigma / SHARP, 1)
    small = resized(plane, (math.ceil(width / shrink), math.ceil(height / shrink)))
    return resized(blur(small, max(sigma / shrink, 0.3), extended=True), (width, height))


def local_mean(plane: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    mean: np.ndarray = softened(plane * weights, sigma) / (softened(weights, sigma) + 1e-4)
    return mean


def flat(plane: np.ndarray) -> np.ndarray:
    """Reshapes a plane to one row, which is how kernels sample it."""
    return np.ascontiguousarray(plane, np.float32).reshape(1, -1)


@subroutine
def sample(plane: np.ndarray, width: int, x: Floats, y: Floats) -> Floats:
    """Samples a flat plane bilinearly, clamped at its edges."""
    x, y = clamp(x, 0.0, floats(width - 1)), clamp(y, 0.0, floats(plane.shape[1] // width - 1))
    return bilinear(plane, width, x, y)


class Warp(Record):
    """Takes a picture's pixel to its place on a map, in kernels: it scales, turns and shifts."""

    width: int  # of the map
    cos: float  # times the scale
    sin: float
    x: float
    y: float


def warp(factor: complex, shift: complex, width: int) -> Warp:
    """Builds the warp that takes the pixel p = x + iy to `factor` * p + `shift`."""
    return Warp(width=width, cos=factor.real, sin=factor.imag, x=shift.real, y=shift.imag)


@inline
def on_map(warp: Warp, x: int, y: int) -> tuple[Floats, Floats]:
    right, down = floats(lane_numbers() + x), floats(y)
    across = fma(right, warp.cos, fma(down, -warp.sin, warp.x))
    return across, fma(right, warp.sin, fma(down, warp.cos, warp.y))


@kernel
def warp_plane(warp: Warp, plane: Columns, warped: Columns) -> None:
    for y in range(warped.shape[0]):
        for x in range(0, warped.shape[1], LANES):
            across, down = on_map(warp, x, y)
            store(warped, y, x, sample(plane, warp.width, across, down))


class Registration(NamedTuple):
    """In a picture of this size, pixel x + iy shows the map at `factor` * (x + iy) + `shift`."""

    size: tuple[int, int]
    factor: complex
    shift: complex

    def warp(self, width: int, cell: int = 1) -> Warp:
        return warp(self.factor * cell, self.shift, width)

    def beyond(self, size: tuple[int, int]) -> np.ndarray:
        """How far outside a map of that size each pixel of the picture lies; negative within."""
        pixels = np.arange(self.size[0]) + 1j * np.arange(self.size[1])[:, None]
        away = pixels * self.factor + self.shift - complex(*size) / 2
        return np.asarray(np.maximum(abs(away.real) - size[0] / 2, abs(away.imag) - size[1] / 2))

    def of(self, plane: np.ndarray, cell: int = 1) -> np.ndarray:
        """Resamples a plane of the map at every `cell`-th pixel of the picture."""
        warped = np.empty([math.ceil(side / cell) for side in self.size[::-1]], np.float32)
        warp_plane(self.warp(plane.shape[1], cell), flat(plane), warped)
        return warped
