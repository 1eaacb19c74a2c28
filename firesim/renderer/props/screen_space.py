"""Filters the props in screen space: outlines, ambient occlusion, one bounce, and defocus."""

import math
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Columns, IntTable, Record, Triple
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    absolute,
    floats,
    fma,
    gather,
    lane_numbers,
    maximum,
    minimum,
    some,
    sqrt,
    store,
    vec3,
    where,
    words,
)
from firesim.maths.elementary import clamp, saturate
from firesim.maths.vector import dot, vector
from firesim.maths.waves import GOLDEN_ANGLE
from firesim.renderer.draw.camera import Lens, blur_radius
from firesim.renderer.props.model import NOTHING
from firesim.renderer.props.points import Light, Surfaces

APART = 3.0, 14.0  # pixels of depth between two surfaces; one alone falls away fast at its outline
SIDE = 6  # taps
OUTLINE_TAPS = [(index - 2.5) / 2 for index in range(SIDE)]  # pixels from the centre
SPREAD = 0.62  # of their Gaussian weights, in pixels
SHARP = 1.25  # the blur radius that they stand for
LEEWAY = 10.0  # pixels of depth for each such radius: what is blurred must not cut a flame sharply

TAPS = 48
BLURRED, SPARSE = 2.0, 3  # with that many pixels of defocus, only one tap in so many is taken
NEAREST, FURTHEST = 1.5, 0.13  # in pixels, and in picture heights
CLOSED = 2.6  # turns the taps' mean elevation into the share of the sky that is hidden
# A glint would print a copy of the taps around itself, so glow and firelight are held to these.
BRIGHTEST_BOUNCE, GREATEST_CONTRAST = 2.5, 15.0
EVERY_PIXEL = 3.2  # within this radius each pixel is a tap; beyond it they thin out
THINNING = 1.15  # the power of its distance that a tap's area grows by
ALIKE = 0.1  # of a radius, between the pixels of one layer
RIGHT, DOWN, AREA = 0, 1, 2
AREA_UNIT = 16  # to a pixel


class Outlining(Record):
    fineness: int
    width: int  # in samples
    height: int
    lens: Lens
    scale: float  # pixels to a unit, at the target
    taps: Annotated[Any, (np.float32, SIDE)]
    weights: Annotated[Any, (np.float32, SIDE)]


def outlining(samples: np.ndarray, fineness: int, lens: Lens, scale: float) -> Outlining:
    (height, width), weights = (
        samples.shape,
        [math.exp(-0.5 * (at / SPREAD) ** 2) for at in OUTLINE_TAPS],
    )
    return Outlining(
        fineness=fineness,
        width=width,
        height=height,
        lens=lens,
        scale=scale,
        taps=OUTLINE_TAPS,
        weights=weights,
    )


@inline
def depth_of(lens: Lens, inverse_depth: Floats) -> Floats:
    depth = inverse_depth / fma(inverse_depth, lens.inverse_depth, 1.0)
    return where(inverse_depth > NOTHING, depth, NOTHING)


@inline
def inverted(lens: Lens, depth: Floats) -> Floats:
    """The reverse of `depth_of`. It is linear across a flat surface, and so is parallax in it."""
    return depth / fma(depth, -lens.inverse_depth, 1.0)


@inline
def width_for(own: Outlining, inverse_depth: Floats) -> Floats:
    return maximum(blur_radius(own.lens, depth_of(own.lens, inverse_depth)) * (1.0 / SHARP), 1.0)


@inline
def tapped(own: Outlining, samples: Columns, x: int, y: int, right: Floats, down: Floats) -> Floats:
    column = clamp((floats(lane_numbers() + x) + 0.5 + right) * own.fineness, 0.0, own.width - 1)
    line = clamp((floats(y) + 0.5 + down) * own.fineness, 0.0, own.height - 1)
    return gather(samples, 0, words(line) * own.width + words(column))


@inline
def extremes(
    own: Outlining, samples: Columns, x: int, y: int, width: Floats
) -> tuple[Floats, Floats]:
    """Returns the nearest and furthest of the taps on the two diagonals."""
    nearest, furthest = floats(NOTHING), floats(-NOTHING)
    for tap in range(2 * SIDE):
        offset = width * own.taps[tap >> 1]
        found = tapped(own, samples, x, y, offset, -offset if tap & 1 else offset)
        nearest, furthest = maximum(found, nearest), minimum(found, furthest)
    return nearest, furthest


@kernel
def outline(
    own: Outlining,
    samples: Columns,
    near: Columns,
    far: Columns,
    share: Columns,
    first: int,
    last: int,
) -> None:
    """Splits each pixel into a near and a far surface. `samples` holds their lines end to end.

    With one depth, a log's edge against a flame would be jagged. The samples around a pixel are
    split into the nearest surface and what lies beyond it, over as wide a patch as the lens blurs
    it by.
    """
    lens = own.lens
    for y in range(first, last):
        for x in range(0, near.shape[1], LANES):
            width = width_for(own, tapped(own, samples, x, y, floats(0.0), floats(0.0)))
            nearest, furthest = extremes(own, samples, x, y, width)
            if some(width > 1.0):  # what is nearer may be sharper
                width = minimum(width_for(own, nearest), width)
                nearest, furthest = extremes(own, samples, x, y, width)
            gap = (depth_of(lens, nearest) - depth_of(lens, furthest)) * (0.5 * own.scale)
            limit = depth_of(lens, nearest) - clamp(gap, APART[0], APART[1]) / own.scale
            limit = where(nearest > NOTHING, inverted(lens, limit), NOTHING)
            beyond, past, within, offset = floats(NOTHING), floats(0.0), floats(0.0), floats(0.0)
            for down in range(SIDE):
                for right in range(SIDE):
                    found = tapped(
                        own, samples, x, y, width * own.taps[right], width * own.taps[down]
                    )
                    weight = floats(own.weights[right] * own.weights[down])
                    beyond = maximum(where(found < limit, found, NOTHING), beyond)
                    past += where(found < limit, weight, 0.0)
                    within += where(found < limit, 0.0, weight)
                    offset += where(found < limit, 0.0, minimum(found - nearest, 0.0) * weight)
            mean, past = nearest + offset / within, past / (past + within)
            leeway = (width - 1.0) * (LEEWAY / own.scale)
            store(near, y, x, depth_of(lens, mean) - leeway)
            store(far, y, x, depth_of(lens, where(past > 0.0, beyond, mean)) - leeway)
            # Flame is many times brighter than white, so a sliver of it would fill the pixel.
            store(share, y, x, 1.0 - past * past * sqrt(past))


class Surroundings(Record):
    sky: Triple
    width: int
    scale: float  # pixels to a unit, at the target
    inverse_depth: float
    taps: Annotated[Any, (np.int64, 2 * TAPS)]  # each: right, down


def spiral_taps(height: float) -> list[int]:
    """A spiral with as many taps in each octave of distance."""
    radii = np.geomspace(NEAREST, max(FURTHEST * height, NEAREST), TAPS).tolist()
    return [
        round(radius * way(index * GOLDEN_ANGLE))
        for index, radius in enumerate(radii)
        for way in (math.cos, math.sin)
    ]


@kernel
def bounce(around: Surroundings, pixels: Surfaces, light: Light, first: int, last: int) -> None:
    """Adds the sky's light, and one bounce of all other light.

    A neighbour that stands above a pixel's surface hides some of its sky, and sends it some of its
    own light.
    """
    for row in range(first, last, LANES):
        place, normal, albedo = pixels.place[row], pixels.normal[row], pixels.albedo[row]
        x = lane_numbers() + row % around.width
        pixel = fma(pixels.depth[row], -around.inverse_depth, 1.0) / around.scale
        hidden, gathered = floats(0.0), vec3(0.0, 0.0, 0.0)
        brightest = pixels.fire[row].x * GREATEST_CONTRAST
        step = 1 if some(pixels.blur[row] < BLURRED) else SPARSE
        for index in range(TAPS // step if some(pixels.coverage[row] > 0.0) else 0):
            tap = index * step
            right, down = around.taps[2 * tap], around.taps[2 * tap + 1]
            other = row + down * around.width + right
            offset = pixels.place[other] - place
            square = dot(offset, offset) + 1e-18
            # What is far off in depth only seems to be a neighbour.
            near = minimum(pixel * pixel * floats(16 * (right * right + down * down)) / square, 1.0)
            weight = maximum(dot(offset, normal) / sqrt(square) - 0.1, 0.0) * (near * near)
            weight = where(x + right < around.width, weight * pixels.coverage[other], 0.0)
            sent = vec3(
                pixels.steady[other].y,
                minimum(pixels.fire[other].x, brightest),
                minimum(pixels.glow[other].x, BRIGHTEST_BOUNCE),
            )
            hidden, gathered = hidden + weight, fma(sent, weight, gathered)
        hidden, gathered = hidden * step, gathered * (floats(step) * (CLOSED / TAPS))
        open_sky = saturate(1.0 - hidden * (CLOSED / TAPS)) * fma(normal.y, 0.42, 0.58)
        light.steady[row] = fma(
            albedo, fma(vector(around.sky), open_sky, gathered.x), pixels.steady[row]
        )
        light.fire[row] = fma(albedo * vec3(1.0, 0.8, 0.6), gathered.y * 1.5, pixels.fire[row])
        light.glow[row] = fma(albedo * vec3(1.0, 0.16, 0.01), gathered.z * 2.2, pixels.glow[row])
        light.coverage[row] = pixels.coverage[row]


def disc_taps(radius: float) -> np.ndarray:
    """Rows of (right, down, area), from the centre outwards."""
    side = range(-int(EVERY_PIXEL), int(EVERY_PIXEL) + 1)
    taps = [(x, y, AREA_UNIT) for x in side for y in side if math.hypot(x, y) <= EVERY_PIXEL]
    taps.sort(key=lambda tap: math.hypot(*tap[:2]))
    out = EVERY_PIXEL + 0.1
    while out < radius + 1:
        area, angle = (out / EVERY_PIXEL) ** THINNING, len(taps) * GOLDEN_ANGLE
        taps.append(
            (round(out * math.cos(angle)), round(out * math.sin(angle)), round(area * AREA_UNIT))
        )
        out += area / (math.tau * out)
    return np.array(taps, np.int64)


@kernel
def defocus(
    taps: IntTable,
    scale: float,
    width: int,
    pixels: Surfaces,
    sharp: Light,
    soft: Light,
    first: int,
    last: int,
) -> None:
    """Spreads each pixel over a disc, but not over what is nearer and sharper."""
    for row in range(first, last, LANES):
        x, depth = lane_numbers() + row % width, pixels.depth[row]
        own = pixels.blur[row] * scale
        steady, fire, glow = vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0)
        coverage, total = floats(0.0), floats(0.0)
        for tap in range(len(taps)):
            right, down = taps[tap, RIGHT], taps[tap, DOWN]
            distance, other = sqrt(floats(right * right + down * down)), row + down * width + right
            if not some(own + 0.7 > distance):
                break
            theirs = pixels.blur[other] * scale
            radius = where(pixels.depth[other] > depth, theirs, minimum(theirs, own))
            weight = (
                saturate(radius + 0.7 - distance)
                * floats(taps[tap, AREA])
                / fma(radius, radius, 0.4)
            )
            inside = (
                (x + right < width)
                & (lane_numbers() + other < len(pixels))
                & (own + 0.7 > distance)
            )
            if scale < 1.0:  # light that changed layers would be spread by the wrong radius next
                inside &= absolute(theirs - own) < ALIKE * own
            weight = where(inside, weight, 0.0)
            steady = fma(sharp.steady[other], weight, steady)
            fire, glow = fma(sharp.fire[other], weight, fire), fma(sharp.glow[other], weight, glow)
            coverage = fma(sharp.coverage[other], weight, coverage)
            total += weight
        soft.steady[row], soft.fire[row] = steady / total, fire / total
        soft.glow[row], soft.coverage[row] = glow / total, coverage / total
