"""The props' light and their depths in; the same through a lens with a depth of field, out.

Each pixel is spread over a disc, but not over what is nearer and sharper.
"""

import math

import numpy as np

from firesim.backend.arguments import IntTable
from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
    absolute,
    floats,
    fma,
    lane_numbers,
    minimum,
    some,
    sqrt,
    vec3,
    where,
)
from firesim.maths.elementary import saturate
from firesim.maths.waves import GOLDEN_ANGLE
from firesim.renderer.props.layers import Light, Surfaces

EVERY_PIXEL = 3.2  # within this radius each pixel is a tap; beyond it they thin out
THINNING = 1.15  # the power of its distance that a tap's area grows by
ALIKE = 0.1  # of a radius, between the pixels of one layer
RIGHT, DOWN, AREA = 0, 1, 2
AREA_UNIT = 16  # to a pixel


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
            steady, fire = (
                fma(sharp.steady[other], weight, steady),
                fma(sharp.fire[other], weight, fire),
            )
            glow, coverage = (
                fma(sharp.glow[other], weight, glow),
                fma(sharp.coverage[other], weight, coverage),
            )
            total += weight
        soft.steady[row], soft.fire[row] = steady / total, fire / total
        soft.glow[row], soft.coverage[row] = glow / total, coverage / total
