"""Renders the passes that split a picture into layers, and into what the effect does to a plate."""

import numpy as np

from firesim.fields.color import light_of, shares_of
from firesim.job.pixel_values import developed, stored
from firesim.job.request import Encoding
from firesim.renderer import stages
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.film.bloom import flattened
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.film import Film

DARKEST = 1e-4  # light; a plate is taken to be no blacker, since black has no factor
HIDDEN = 1e-3  # where less of the plate shows than this, both factors are 1
UNSEEN = 4e-3  # a smaller change is rounding


def layer_pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    """Splits the colour into emission and smoke, two layers whose light adds up to the whole.

    The smoke has all the coverage, and dims the emission. The props are a part of the smoke. In an
    EXR the emission's alpha is what flame hides beyond that, so alphas add up too.
    """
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
    if renderer.setup.burner:  # its finish dims the flames, which can then be no more than all
        film, whole = (flattened(one, renderer.pool) for one in (film, renderer.film))
        np.minimum(film.planes, whole.planes, out=film.planes)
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


def factor_pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    """Finds the factors by which the effect lights and darkens what lies behind it.

    They are what is left of the finished picture when the effect's own light and alpha are taken
    out, so they hold cast light, shadow, scorch, shimmer and the soot in flame alike. Outside an
    EXR, `light` holds 1 - 1 / its factor, which fits between 0 and 1.
    """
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


def burn_pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    plate, burner = renderer.plate, renderer.setup.burner
    assert plate and burner
    shares = burner.matte(plate.framing, renderer.time)
    if plate.matte is not None:
        shares *= 1 - plate.matte
    return stored(shares, encoding)
