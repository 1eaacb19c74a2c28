"""An exposure and an encoding in, the pixels of one file out."""

from importlib import import_module

import numpy as np

from firesim.job.passes import PASSES
from firesim.job.products import Encoding
from firesim.pipeline import Exposure
from firesim.renderer.raster.film import Film

FASTEST = 4.0  # picture heights a second: the speed that fills a motion vector's range


def pixels_of(exposure: Exposure, encoding: Encoding, fps: float) -> np.ndarray:
    if not encoding.channel:
        return developed(exposure, encoding)
    module = import_module(f"firesim.job.passes.{PASSES[encoding.channel].module}")
    pixels: np.ndarray = module.pixels(exposure, encoding, fps)
    return pixels


def developed(exposure: Exposure, encoding: Encoding, layer: Film | None = None) -> np.ndarray:
    if encoding.linear:
        return exposure.linear(encoding.alpha != "opaque", layer)
    return exposure.picture(encoding.alpha, encoding.bits, layer)


def quantised(levels: np.ndarray, encoding: Encoding) -> np.ndarray:
    whole: np.ndarray = np.rint(levels).astype(f"uint{encoding.bits}")
    return whole


def motion_scale(height: int, fps: float) -> float:
    """Pixels a frame at either end of the range.

    It does not depend on the effect, so frames can be written as they come, in any process.
    """
    return FASTEST * height / fps


def rest_level(encoding: Encoding) -> int:
    """The value of a pixel where there is nothing: mid-grey for motion, and otherwise 0."""
    return 1 << (encoding.bits - 1) if encoding.channel == "motion" and not encoding.linear else 0
