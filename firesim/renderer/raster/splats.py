"""Defines the list of splats to paint, and how a kernel writes a packet of them.

Pixel (i, j) has its centre at (i + 0.5, j + 0.5), with y down. Colour is premultiplied, so one
equation blends everything: film = source + film * (1 - source alpha). Added light has alpha 0.
"""

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, Record, VectorField, WordField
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
    vec3,
    where,
    words,
)
from firesim.maths.elementary import clamp

# Kinds. With q the squared distance over the squared radius:
SOFT = 0  # (1 - q)^3, which starts like the Gaussian and lands on 0 without an edge
RIMMED = 1  # exp(-3 q), cut off at q = 1, as old engines draw it
SPRITE = 2  # plus the number of the texture
STREAK = -2  # a dot swept along a line; plus how much brighter its head is, from -1 to 1

STREAK_AREA = 32 / 35  # per unit of length, at radius 1
SOFT_AREA = np.pi / 4  # the integral of SOFT at radius 1
RIMMED_AREA = np.pi * (1 - np.exp(-3)) / 3
SMALLEST = 1.76  # pixels; at this radius SOFT's sum over the pixel grid is steady within 1%


class Splats(Buffer):
    """`shape` is, for an ellipse, 1 / half its central chord, its lean in x per y, and 1 / half its
    height; for a sprite, (cos, sin) / half its width, and its cell; for a streak, its direction /
    its radius, and half its length / its radius.
    """

    centre: VectorField  # x, y, and depth towards the eye
    shape: VectorField
    kind: FloatField
    color: VectorField
    alpha: FloatField
    across: WordField  # the first pixel touched | one past the last << 16. Both are 0 if none is
    down: WordField


CENTRE, SHAPE, KIND, COLOR, ALPHA, ACROSS, DOWN = (field.offset for field in Splats.fields.values())
FIELDS = Splats.width


def prominence(splats: Splats, exposure: float) -> np.ndarray:
    """How much each splat shows: its opacity, or else the light that it adds."""
    light = splats.color.max(axis=0) * np.float32(exposure)
    shown: np.ndarray = np.where(splats.alpha > 0, splats.alpha, light)
    return shown


class Canvas(Record):
    width: int
    height: int


@inline
def put_place(
    splats: Splats, row: int, canvas: Canvas, centre: Vec3, wide: Floats, tall: Floats, shown: Mask
) -> None:
    """Writes a splat's centre (x, y, depth) and box. It drops NaN and what is off the canvas."""
    left = words(clamp(floor(centre.x - wide + 0.5), 0.0, canvas.width))
    right = words(clamp(floor(centre.x + wide + 0.5), 0.0, canvas.width))
    top = words(clamp(floor(centre.y - tall + 0.5), 0.0, canvas.height))
    bottom = words(clamp(floor(centre.y + tall + 0.5), 0.0, canvas.height))
    shown &= (left < right) & (top < bottom) & (wide + tall + absolute(centre.z) < 1e18)
    splats.across[row] = where(shown, left | (right << 16), 0)
    splats.down[row] = where(shown, top | (bottom << 16), 0)
    splats.centre[row] = centre


@inline
def put_color(splats: Splats, row: int, color: Vec3, alpha: Floats) -> None:
    splats.color[row] = clamp(color, 0.0, 1e12)
    splats.alpha[row] = clamp(alpha, 0.0, 1.0)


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
    splats.shape[row] = vec3(1.0 / chord, lean, 1.0 / tall)
    has_rim = widening < (1e-3 if rimmed else -1.0)  # a rim on a tiny dot would shimmer
    splats.kind[row] = where(has_rim, RIMMED, SOFT)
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
    """Writes a streak from tail to head, and returns its integral. Streaks join evenly."""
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
    splats.shape[row] = vec3(cos, sin, half) / radius
    splats.kind[row] = clamp(slope, -1.0, 1.0) + STREAK
    return half * radius * (2.0 * STREAK_AREA)
