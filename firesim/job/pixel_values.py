"""An exposure and an encoding in, the pixels of one file out."""

import numpy as np

from firesim.job.products import Encoding
from firesim.pipeline import Exposure

FASTEST = 4.0  # picture heights a second: the speed that fills a motion vector's range


def pixels_of(exposure: Exposure, encoding: Encoding, fps: float) -> np.ndarray:
    if encoding.channel == "motion":
        return _motion(exposure, encoding, fps)
    if encoding.channel == "mask":
        mask = exposure.mask(encoding.emitter)
        return (
            mask
            if encoding.linear
            else np.rint(mask * (2**encoding.bits - 1)).astype(_dtype(encoding))
        )
    if encoding.channel:
        exposure = exposure.layer(encoding.channel)
    if encoding.linear:
        return exposure.linear(transparent=encoding.alpha != "opaque")
    return exposure.picture(encoding.alpha, encoding.bits)


def motion_scale(height: int, fps: float) -> float:
    """Pixels a frame at either end of the range.

    It does not depend on the effect, so frames can be written as they come, in any process.
    """
    return FASTEST * height / fps


def rest_level(encoding: Encoding) -> int:
    """The value of a pixel where there is nothing: mid-grey for motion, and otherwise 0."""
    return 1 << (encoding.bits - 1) if encoding.channel == "motion" and not encoding.linear else 0


def _motion(exposure: Exposure, encoding: Encoding, fps: float) -> np.ndarray:
    """Red is to the right and green is down. Blue stays at rest."""
    vectors = np.pad(exposure.motion(1 / fps), ((0, 0), (0, 0), (0, 1)))
    if encoding.linear:
        return vectors
    rest = rest_level(encoding)
    shares = np.clip(vectors / motion_scale(len(vectors), fps), -1, 1)
    levels: np.ndarray = np.rint(rest + shares * (rest - 1)).astype(_dtype(encoding))
    return levels


def _dtype(encoding: Encoding) -> type[np.integer]:
    return np.uint8 if encoding.bits == 8 else np.uint16
