"""The list of things to paint, and how a kernel puts a gang of them on it.

Pixel (i, j) has its centre at (i + 0.5, j + 0.5), with y down. Colour is premultiplied, so one
equation blends everything: film = source + film * (1 - source alpha). Added light has alpha 0.
"""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record, WordColumns
from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    Floats,
    Mask,
    Vec3,
    absolute,
    floor,
    fma,
    maximum,
    sqrt,
    store,
    vec3,
    where,
    words,
)
from firesim.maths.elementary import clamp
from firesim.maths.vector import store3

# Fields of `Splats.values`. The three of SHAPE are, for an ellipse, 1 / half its central chord,
# its lean in x per y, and 1 / half its height; for a sprite, (cos, sin) / half its width, and cell;
# for a streak, its direction / its radius, and half its length / its radius.
X, Y, DEPTH, SHAPE, KIND, COLOR, ALPHA, FIELDS = 0, 1, 2, 3, 6, 7, 10, 11
# Fields of `Splats.boxes`: the first pixel touched | one past the last << 16. Both 0 if none is.
ACROSS, DOWN = 0, 1

# Kinds. With q the squared distance over the squared radius:
SOFT = 0  # (1 - q)^3, which starts like the Gaussian and lands on 0 without an edge
RIMMED = 1  # exp(-3 q), cut off at q = 1, as old engines draw it
SPRITE = 2  # plus the number of the texture
STREAK = -2  # a dot swept along a line; plus how much brighter its head is, from -1 to 1

STREAK_AREA = 32 / 35  # per unit of length, at radius 1
SOFT_AREA = np.pi / 4  # the integral of SOFT at radius 1
RIMMED_AREA = np.pi * (1 - np.exp(-3)) / 3
SMALLEST = 1.76  # pixels; at this radius SOFT's sum over the pixel grid is steady within 1%


class Splats(NamedTuple):
    values: Columns
    boxes: WordColumns

    @staticmethod
    def empty(count: int) -> "Splats":
        return Splats(np.empty((FIELDS, count), np.float32), np.empty((2, count), np.uint32))

    def part(self, start: int, stop: int) -> "Splats":
        return Splats(self.values[:, start:stop], self.boxes[:, start:stop])


def prominence(splats: Splats, exposure: float) -> np.ndarray:
    """How much each splat shows: its opacity, or else the light that it adds."""
    light = splats.values[COLOR:ALPHA].max(axis=0) * np.float32(exposure)
    return np.where(splats.values[ALPHA] > 0, splats.values[ALPHA], light)


class Canvas(Record):
    width: int
    height: int


@inline
def put_place(
    splats: Splats, row: int, canvas: Canvas, centre: Vec3, wide: Floats, tall: Floats, shown: Mask
) -> None:
    """`centre` is (x, y, depth). This is the one gate against NaN and places off the canvas."""
    left = words(clamp(floor(centre.x - wide + 0.5), 0.0, canvas.width))
    right = words(clamp(floor(centre.x + wide + 0.5), 0.0, canvas.width))
    top = words(clamp(floor(centre.y - tall + 0.5), 0.0, canvas.height))
    bottom = words(clamp(floor(centre.y + tall + 0.5), 0.0, canvas.height))
    shown &= (left < right) & (top < bottom) & (wide + tall + absolute(centre.z) < 1e18)
    store(splats.boxes, ACROSS, row, where(shown, left | (right << 16), 0))
    store(splats.boxes, DOWN, row, where(shown, top | (bottom << 16), 0))
    store3(splats.values, X, row, centre)


@inline
def put_color(splats: Splats, row: int, color: Vec3, alpha: Floats) -> None:
    store3(splats.values, COLOR, row, clamp(color, 0.0, 1e12))
    store(splats.values, ALPHA, row, clamp(alpha, 0.0, 1.0))


@inline
def put_ellipse(
    splats: Splats, row: int, canvas: Canvas, centre: Vec3, shape: Vec3, rimmed: bool, shown: Mask
) -> Floats:
    """`shape` is (xx, xy, yy): the sum of a a' over the ellipse's conjugate radii a, in pixels.

    An ellipse too thin for the pixel grid is widened, so that it does not shimmer. Returns the
    integral of the footprint: light over that is the colour to put at its centre.
    """
    middle, difference = (shape.x + shape.z) * 0.5, (shape.x - shape.z) * 0.5
    narrowest = middle - sqrt(fma(difference, difference, shape.y * shape.y))
    widening = clamp(SMALLEST**2 - narrowest, 0.0, SMALLEST**2)
    xx, yy = shape.x + widening, shape.z + widening
    lean, tall = shape.y / yy, sqrt(yy)
    chord = sqrt(maximum(xx - lean * shape.y, SMALLEST**2))
    put_place(splats, row, canvas, centre, sqrt(xx), tall, shown)
    store(splats.values, SHAPE, row, 1.0 / chord)
    store(splats.values, SHAPE + 1, row, lean)
    store(splats.values, SHAPE + 2, row, 1.0 / tall)
    has_rim = widening < (1e-3 if rimmed else -1.0)  # a rim on a tiny dot would shimmer
    store(splats.values, KIND, row, where(has_rim, RIMMED, SOFT))
    return chord * tall * where(has_rim, RIMMED_AREA, SOFT_AREA)


@inline
def put_streak(
    splats: Splats,
    row: int,
    canvas: Canvas,
    ends: tuple[Vec3, Vec3],
    radius: Floats,
    slope: Floats,
    shown: Mask,
) -> Floats:
    """From tail to head. Streaks laid end to end add up to an even line. Returns the integral."""
    tail, head = ends
    radius = maximum(radius, SMALLEST)
    dx, dy = head.x - tail.x, head.y - tail.y
    dx = where(absolute(dx) + absolute(dy) < 1e-3, 1e-3, dx)
    length = sqrt(fma(dx, dx, dy * dy))
    half = maximum(length * 0.5, radius * 0.02)  # any shorter, its two ends would cancel to noise
    cos, sin = dx / length, dy / length
    wide = absolute(cos) * half + radius * 1.15
    tall = absolute(sin) * half + radius * 1.15
    put_place(splats, row, canvas, (tail + head) * 0.5, wide, tall, shown)
    store3(splats.values, SHAPE, row, vec3(cos, sin, half) / radius)
    store(splats.values, KIND, row, clamp(slope, -1.0, 1.0) + STREAK)
    return half * radius * (2.0 * STREAK_AREA)
