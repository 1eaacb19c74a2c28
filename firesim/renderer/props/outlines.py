"""Reduces the camera's depth samples to two depths and a share for each pixel.

With one depth, a log's edge against a flame would be jagged. The samples around a pixel are split
into the nearest surface and what lies beyond it, over as wide a patch as the lens blurs it by.
"""

import math
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Columns, Record
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    floats,
    fma,
    gather,
    lane_numbers,
    maximum,
    minimum,
    some,
    sqrt,
    store,
    where,
    words,
)
from firesim.maths.elementary import clamp
from firesim.renderer.draw.camera import Lens, blur_radius
from firesim.renderer.props.triangles import NOTHING

APART = 3.0, 14.0  # pixels of depth between two surfaces; one alone falls away fast at its outline
SIDE = 6  # taps
TAPS = [(index - 2.5) / 2 for index in range(SIDE)]  # pixels from the centre
SPREAD = 0.62  # of their Gaussian weights, in pixels
SHARP = 1.25  # the blur radius that they stand for
LEEWAY = 10.0  # pixels of depth for each such radius: what is blurred must not cut a flame sharply


class Outlining(Record):
    fineness: int
    width: int  # in samples
    height: int
    lens: Lens
    scale: float  # pixels to a unit, at the target
    taps: Annotated[Any, (np.float32, SIDE)]
    weights: Annotated[Any, (np.float32, SIDE)]


def outlining(samples: np.ndarray, fineness: int, lens: Lens, scale: float) -> Outlining:
    (height, width), weights = samples.shape, [math.exp(-0.5 * (at / SPREAD) ** 2) for at in TAPS]
    return Outlining(
        fineness=fineness,
        width=width,
        height=height,
        lens=lens,
        scale=scale,
        taps=TAPS,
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
    """Splits each pixel into a near and a far surface. `samples` holds their lines end to end."""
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
