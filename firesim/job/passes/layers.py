"""The colour in two layers over black, whose light adds up to the whole.

The smoke has all the coverage, and dims the emission.
"""

import numpy as np

from firesim.job.pixel_values import developed
from firesim.job.products import Encoding
from firesim.pipeline import Exposure
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.film.bloom import flattened
from firesim.renderer.raster.film import Film


def pixels(exposure: Exposure, encoding: Encoding, _fps: float) -> np.ndarray:
    layer = emission if encoding.channel == "emission" else smoke
    return developed(exposure, encoding, layer(exposure))


def emission(exposure: Exposure, drawing: Drawing | None = None) -> Film:
    drawing = drawing or exposure.draw()
    for source in exposure.effect.sources.values():
        if source.look.covers and not source.look.lit and not source.look.temperature.active:
            drawing.lists[source.name].splats.color = 0
    film = exposure.bloom(exposure.paint(drawing.splats))
    film.coverage[:] = 0
    return film


def smoke(exposure: Exposure) -> Film:
    whole, fire = (flattened(film, exposure.pool) for film in (exposure.film, emission(exposure)))
    return whole._replace(planes=np.maximum(whole.planes - fire.planes, 0))
