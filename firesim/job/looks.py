"""An exposure and a look in, the pixels of one file out."""

import numpy as np

from firesim.job.products import Look
from firesim.pipeline import Exposure

FASTEST = 4.0  # picture heights a second: the speed that fills a motion vector's range


def pixels_of(exposure: Exposure, look: Look, fps: float) -> np.ndarray:
    if look.channel == "motion":
        return _motion(exposure, look, fps)
    if look.channel == "mask":
        mask = exposure.mask(look.emitter)
        return mask if look.linear else np.rint(mask * (2**look.bits - 1)).astype(_dtype(look))
    if look.channel:
        exposure = exposure.layer(look.channel)
    if look.linear:
        return exposure.linear(transparent=look.alpha != "opaque")
    return exposure.picture(look.alpha, look.bits)


def motion_scale(height: int, fps: float) -> float:
    """Pixels a frame at either end of the range.

    It does not depend on the effect, so frames can be written as they come, in any process.
    """
    return FASTEST * height / fps


def rest_level(look: Look) -> int:
    """The value of a pixel where there is nothing: mid-grey for motion, and otherwise 0."""
    return 1 << (look.bits - 1) if look.channel == "motion" and not look.linear else 0


def _motion(exposure: Exposure, look: Look, fps: float) -> np.ndarray:
    """Red is to the right and green is down. Blue stays at rest."""
    vectors = np.pad(exposure.motion(1 / fps), ((0, 0), (0, 0), (0, 1)))
    if look.linear:
        return vectors
    rest = rest_level(look)
    shares = np.clip(vectors / motion_scale(len(vectors), fps), -1, 1)
    levels: np.ndarray = np.rint(rest + shares * (rest - 1)).astype(_dtype(look))
    return levels


def _dtype(look: Look) -> type[np.integer]:
    return np.uint8 if look.bits == 8 else np.uint16
