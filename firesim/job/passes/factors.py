"""The factors by which the effect lights and darkens what lies behind it.

They are what is left of the finished picture when the effect's own light and alpha are taken out,
so they hold cast light, shadow, scorch, shimmer and the soot in flame alike.
"""

import numpy as np

from firesim.fields.color import light_of
from firesim.job.passes.layers import shown
from firesim.job.pixel_values import stored
from firesim.job.products import Encoding
from firesim.renderer.frame import FrameRenderer

DARKEST = 1e-4  # light; a plate is taken to be no blacker, since black has no factor
HIDDEN = 1e-3  # where less of the plate shows than this, both factors are 1
UNSEEN = 4e-3  # a smaller change is rounding


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    """Outside an EXR, `light` holds 1 - 1 / its factor, which fits between 0 and 1."""
    factor = _factor(renderer).transpose(2, 0, 1)
    if encoding.channel == "shadow":
        return stored(list(np.minimum(factor, 1)), encoding)
    light = np.maximum(factor, 1)
    return stored(list(light if encoding.linear else 1 - 1 / light), encoding)


def _factor(renderer: FrameRenderer) -> np.ndarray:
    effect, _, hidden = shown(renderer)
    behind, clear = light_of(renderer.picture(bits=16)) - effect, (1 - hidden)[..., None]
    plate = renderer.plate.pixels if renderer.plate else renderer.empty().picture(bits=16)
    assert plate is not None
    bare = np.maximum(light_of(plate[..., :3]), DARKEST)
    factor = np.maximum(behind / np.maximum(clear, HIDDEN), DARKEST) / bare
    return np.where((clear < HIDDEN) | (np.abs(factor - 1) < UNSEEN), np.float32(1), factor)
