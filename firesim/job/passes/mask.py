"""How much of each pixel is one emitter's, after what covers it."""

import numpy as np

from firesim.job.pixel_values import quantised
from firesim.job.products import Encoding
from firesim.job.visibility import showing
from firesim.pipeline import Exposure
from firesim.renderer.film.fitting import Box, visible_box
from firesim.renderer.raster.splats import prominence


def pixels(exposure: Exposure, encoding: Encoding, _fps: float) -> np.ndarray:
    shares = mask(exposure, encoding.part)
    return shares if encoding.linear else quantised(shares * (2**encoding.bits - 1), encoding)


def mask(exposure: Exposure, emitter: str) -> np.ndarray:
    """From 0 to 1. Added light has no limit, so its total is eased towards 1."""
    drawing, effect = exposure.draw(), exposure.effect
    own = drawing.lists[emitter].splats
    weights = prominence(own, effect.preset.image.exposure)
    drawing.splats.color = 0
    own.color[0] = weights
    total = exposure.paint_data(drawing.splats).light[0]
    if effect.sources[emitter].look.covers:
        return exposure.pool.fetch(total.clip(0, 1))
    return exposure.pool.fetch(total * (total + 1) / (total * (total + 1) + 1))


def bounds(exposure: Exposure, emitter: str) -> Box | None:
    """Around what shows of an emitter, without its strays."""
    shares, shows = mask(exposure, emitter), showing(exposure)
    return visible_box(shares if shows is None else shares * shows)
