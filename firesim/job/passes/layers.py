"""Splits the colour into emission and smoke, two layers whose light adds up to the whole.

The smoke has all the coverage, and dims the emission. The props are a part of the smoke. In an EXR
the emission's alpha is what flame hides beyond that, so alphas add up too.
"""

import numpy as np

from firesim.fields.color import light_of, shares_of
from firesim.job.pixel_values import developed
from firesim.job.products import Encoding
from firesim.renderer import stages
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.film.bloom import flattened
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.film import Film


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    layer = {"emission": emission, "smoke": smoke, "props": props}[str(encoding.channel)]
    light = developed(renderer, encoding, layer(renderer))
    if layer is emission and encoding.linear and encoding.alpha != "opaque":
        _, coverage, hidden = shown(renderer)
        light[..., 3] = hidden - coverage
    return light


def shown(renderer: FrameRenderer) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The effect's light after the tone curve, its coverage, and what that and its flame hide."""
    preset, toned = renderer.effect.preset, renderer.picture("coverage", 16, renderer.film)
    light, coverage = light_of(toned[..., :3]), shares_of(toned[..., 3])
    opacity = preset.plate.opacity if renderer.plate else preset.image.opacity
    return light, coverage, np.maximum(coverage, light.max(axis=2) * np.float32(min(opacity, 1)))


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


def props(renderer: FrameRenderer) -> Film:
    """What shows of the props through the flames and the smoke."""
    view, drawing, solid = renderer.view, renderer.draw(), renderer.occluders
    film = Film.blank(*view.framing[:2], renderer.pool)
    if solid.props:
        film = stages.shade(view, drawing, solid._replace(props=None))
        before = film.planes.copy()
        solid.props.lay_under(film)
        np.maximum(film.planes - before, 0, out=film.planes)
    return renderer.glow(film)
