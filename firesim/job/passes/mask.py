"""Renders how much of each pixel belongs to one emitter, after what covers it."""

import numpy as np

from firesim.job.pixel_values import stored
from firesim.job.products import Encoding
from firesim.job.visibility import showing
from firesim.prepare.framing import Box, visible_box
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.splats import prominence


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    return stored(mask(renderer, encoding.part), encoding)


def mask(renderer: FrameRenderer, emitter: str) -> np.ndarray:
    """Returns the mask from 0 to 1. Added light has no limit, so its total is eased towards 1."""
    drawing, effect = renderer.draw(), renderer.effect
    own = drawing.lists[emitter].splats
    weights = prominence(own, effect.preset.image.exposure)
    drawing.splats.color = 0
    own.color[0] = weights
    source = effect.sources[emitter]
    # The gas of all who feed a fluid is mixed, so each has all of it.
    fed = emitter.removesuffix(source.own_name) if source.emitter.fluid else None
    total = renderer.paint_data(
        drawing.splats, lambda cloud: cloud.coverage * (cloud.volume.part.prefix == fed)
    ).light[0]
    if source.look.covers or source.emitter.fluid:
        return renderer.pool.fetch(total.clip(0, 1))
    return renderer.pool.fetch(total * (total + 1) / (total * (total + 1) + 1))


def bounds(renderer: FrameRenderer, emitter: str) -> Box | None:
    """Returns the box around what shows of an emitter, without its strays."""
    shares, shows = mask(renderer, emitter), showing(renderer)
    return visible_box(shares if shows is None else shares * shows)
