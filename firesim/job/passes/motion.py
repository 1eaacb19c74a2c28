"""Motion vectors: how many pixels what shows will move by the next frame."""

import numpy as np

from firesim.job.pixel_values import motion_scale, quantised, rest_level
from firesim.job.products import Encoding
from firesim.pipeline import Exposure
from firesim.raster.splats import COLOR, X, prominence

GLANCE = 0.002  # seconds between the two drawings that are compared
FAINT = 1e-3  # of full weight; where there is less, motion fades to rest


def pixels(exposure: Exposure, encoding: Encoding, fps: float) -> np.ndarray:
    """Red is to the right and green is down. Blue stays at rest."""
    vectors = np.pad(motion(exposure, 1 / fps), ((0, 0), (0, 0), (0, 1)))
    if encoding.linear:
        return vectors
    rest = rest_level(encoding)
    shares = np.clip(vectors / motion_scale(len(vectors), fps), -1, 1)
    return quantised(rest + shares * (rest - 1), encoding)


def motion(exposure: Exposure, seconds: float) -> np.ndarray:
    """(height, width, 2): pixels right and down in `seconds`."""
    later = exposure.draw(GLANCE).splats.values[X : X + 2].copy()
    splats = exposure.draw().splats
    with np.errstate(all="ignore"):  # rows that draw nothing may hold anything
        weights = prominence(splats, exposure.effect.preset.image.exposure)
        shifts = (later - splats.values[X : X + 2]) * (weights * (seconds / GLANCE))
    splats.values[COLOR : COLOR + 2] = np.nan_to_num(shifts, posinf=0, neginf=0)
    splats.values[COLOR + 2] = weights
    right, down, weight = exposure.paint_data(splats).light
    with np.errstate(all="ignore"):  # a particle that was flung far away overflows the sums
        vectors = np.stack([right, down], axis=2) / np.maximum(weight, FAINT)[..., None]
    return exposure.pool.fetch(np.nan_to_num(vectors, posinf=0, neginf=0))
