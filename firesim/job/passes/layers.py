"""Splits the colour into emission and smoke, two layers whose light adds up to the whole.

The smoke has all the coverage, and dims the emission.
"""

import numpy as np

from firesim.job.pixel_values import developed
from firesim.job.products import Encoding
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.film.bloom import flattened
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.film import Film


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    layer = emission if encoding.channel == "emission" else smoke
    return developed(renderer, encoding, layer(renderer))


def emission(renderer: FrameRenderer, drawing: Drawing | None = None) -> Film:
    drawing = drawing or renderer.draw()
    for source in renderer.effect.sources.values():
        if source.look.covers and not source.look.lit and not source.look.temperature.active:
            drawing.lists[source.name].splats.color = 0
    film = renderer.glow(renderer.paint(drawing.splats, lambda cloud: cloud.fire()))
    film.coverage[:] = 0
    return film


def smoke(renderer: FrameRenderer) -> Film:
    whole, fire = (flattened(film, renderer.pool) for film in (renderer.film, emission(renderer)))
    return whole._replace(planes=np.maximum(whole.planes - fire.planes, 0))
