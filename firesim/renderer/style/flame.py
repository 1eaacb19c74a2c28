"""Cuts a flame's light into nested bands of flat colour.

Cutting blurred light gives blunt blobs, and bands by brightness alone give streaks with no core. So
the light is combed first, and the core is kept low and away from the edge. Lengths are in `u`, the
group's own unit, which is about a hundredth of its size.
"""

import math

import numpy as np

from firesim.fields.filters import blur, comb, shape

KNEE = 0.2  # the heat at which the body is half solid
EDGE = 0.34  # the level at which the body is cut
PADDING = 10  # u around the light, for the filters to spread into
SHARES = (0.64, 0.36, 0.14)  # of the flame's area, what each inner band covers on average


def outline_and_core(heat: np.ndarray, u: float) -> tuple[np.ndarray, np.ndarray]:
    """`heat` is 1 where the light is typical. Gives a shape, and a field to cut the bands from."""
    body = heat / (heat + KNEE)
    edge = comb(blur(body, 1.7 * u), 5.5 * u, upright=0.5)
    rounded = blur(body, 8 * u)
    down, across = np.gradient(blur(rounded, 8 * u) * u)
    underside = np.clip(-2 * down / (np.sqrt(down**2 + across**2) + 0.004) - 0.4, 0, 1)
    edge += underside * (rounded - 0.08 - edge)
    outline = shape(edge - EDGE, speck=30 * u * u, hole=120 * u * u)
    depth = blur(np.maximum(outline, 0), 1.5 * u) / (4.5 * u)
    inside = 1 - 1 / (1 + depth + depth**2 / 2)
    low = np.sqrt(blur(_share_above(outline, 35 * u), 2 * u))
    return outline, comb(blur(np.sqrt(heat), 2 * u) * inside * low, 7 * u, upright=0.6)


def extent(heat: np.ndarray, u: float) -> np.ndarray:
    """A quick shape that holds the outline, for fitting."""
    return shape(blur(heat / (heat + KNEE), 2.2 * u) - 0.95 * EDGE, speck=30 * u * u)


def bands(heat: np.ndarray, u: float, levels: tuple[float, ...]) -> list[np.ndarray]:
    """Returns the bands' shapes, from the rim to the core."""
    outline, core = outline_and_core(heat, u)
    shapes = [outline]
    for level in levels:
        band = shape(core - level, speck=45 * u * u, hole=80 * u * u)
        shapes.append(np.minimum(band, shapes[-1] - 1.2 * u))
    return shapes


def _share_above(outline: np.ndarray, height: float) -> np.ndarray:
    """How much of what lies above each pixel is flame, the nearest counting most."""
    kept = math.exp(-1 / height)
    shares: np.ndarray = np.clip(outline + 0.5, 0, 1) * (1 - kept)
    for row in range(1, len(shares)):
        shares[row] += kept * shares[row - 1]
    return shares
