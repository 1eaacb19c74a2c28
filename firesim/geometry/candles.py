"""A cylinder of wax in, a candle that has burnt a while out: a pool, an uneven rim, drips."""

import numpy as np

from firesim.geometry.mesh import ramp, vectors, wobble

POOL, RIM = 0.24, 0.06  # how deep, and how uneven, in radii
MENISCUS = 0.05  # how far the pool climbs the wick
DRIPS = 4  # there are fewer than this


def melted(places: np.ndarray, radius: float, random: np.random.Generator) -> np.ndarray:
    x, y, z = places
    out, angles = np.hypot(x, z) / radius, np.arctan2(x, z)
    below = (y.max() - y) / radius
    swell = np.zeros_like(out)
    sag = RIM * (1.2 + wobble(random, np.cos(angles) * 0.22, np.sin(angles) * 0.22))
    sag += 0.15 * RIM * wobble(random, np.cos(angles) * 1.1, np.sin(angles) * 1.1)
    for _ in range(random.integers(DRIPS)):
        way = random.uniform(0, 2 * np.pi) + 0.025 * wobble(random, below * 0.6)
        run, width = random.uniform(0.3, 1.8), random.uniform(0.09, 0.15)
        aside = (2 - 2 * np.cos(angles - way)) / width**2
        bead = np.exp(-(((below - run) / (1.8 * width)) ** 2))
        thickness = np.maximum(0.3 * ramp(run + width, run, below), bead)
        swell = np.maximum(swell, width * np.sqrt(np.maximum(thickness - 0.5 * aside, 0)))
        sag += 0.5 * RIM * np.exp(-aside / 9)
    shoulder = 0.045 * ramp(0.2, 0, below) ** 3
    widening = 1 + (0.8 * swell - shoulder) * ramp(0.8, 1, out)
    wall = ramp(0.55, 0.97, out)
    drop = (POOL * (1 - wall) + sag * wall - MENISCUS * np.exp(-out / (2 * MENISCUS))) * ramp(
        1.2, 0, below
    )
    return vectors(x * widening, y - (drop - POOL * ramp(1.2, 0, below)) * radius, z * widening)
