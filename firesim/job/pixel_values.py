"""Develops a frame into the pixels of one file."""

from importlib import import_module

import numpy as np

from firesim.job.request import PASSES, Encoding
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.film import Film

FASTEST = 4.0  # picture heights a second: the speed that fills a motion vector's range


def pixels_of(renderer: FrameRenderer, encoding: Encoding, fps: float) -> np.ndarray:
    if not encoding.channel:
        return developed(renderer, encoding)
    module, function = PASSES[encoding.channel].function.split(".")
    render = getattr(import_module(f"firesim.job.passes.{module}"), function)
    pixels: np.ndarray = render(renderer, encoding, fps)
    return pixels


def developed(renderer: FrameRenderer, encoding: Encoding, layer: Film | None = None) -> np.ndarray:
    if encoding.linear:
        return renderer.linear(encoding.alpha != "opaque", layer)
    return renderer.picture(encoding.alpha, encoding.bits, layer)


def quantised(levels: np.ndarray, encoding: Encoding) -> np.ndarray:
    whole: np.ndarray = np.rint(levels).astype(f"uint{encoding.bits}")
    return whole


def stored(planes: np.ndarray | list[np.ndarray], encoding: Encoding) -> np.ndarray:
    """One plane of numbers, or a list of them, as pixels. Outside an EXR they run from 0 to 1."""
    values = np.stack(planes, axis=2, dtype=np.float32) if isinstance(planes, list) else planes
    if encoding.linear:
        return values
    return quantised(values.clip(0, 1) * (2**encoding.bits - 1), encoding)


def motion_scale(height: int, fps: float) -> float:
    """Pixels a frame at either end of the range.

    It does not depend on the effect, so frames can be written as they come, in any process.
    """
    return FASTEST * height / fps


def rest_level(encoding: Encoding) -> int:
    """The value of a pixel where there is nothing: mid-grey for motion, and otherwise 0."""
    return 1 << (encoding.bits - 1) if encoding.channel == "motion" and not encoding.linear else 0
