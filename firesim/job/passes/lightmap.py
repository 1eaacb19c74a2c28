"""Renders six-way light maps: how bright the smoke is under a light from each side.

Map a has right, top, back and alpha; map b has left, bottom, front and emission. Values are linear,
and straight under the colour's alpha. 1 is about the most that the palest smoke can reflect.
An EXR's are premultiplied, and its emission has no limit.
"""

from operator import methodcaller
from weakref import WeakKeyDictionary

import numpy as np

from firesim.effect.compile import Source
from firesim.fields.color import to_linear
from firesim.fields.fill import filled
from firesim.fields.filters import blur
from firesim.job.passes.layers import emission
from firesim.job.passes.surface import SOLID, alpha_of, prop_surfaces
from firesim.job.pixel_values import stored
from firesim.job.products import Encoding
from firesim.preset.schema import Light
from firesim.preset.values import Color, Vector
from firesim.renderer.draw.compose import Drawing, DrawList
from firesim.renderer.draw.lighting import light
from firesim.renderer.frame import FrameRenderer
from firesim.scene import Scene

HEADROOM = 1.5  # a bud that faces a light reflects up to this many times its colour
PROPS = 0.5  # what a prop reflects of a light that it faces
FEWEST_DOTS = 1500  # of a puff that is thinned
GRAIN = 0.0024  # of the picture's longer side: the blur that hides the gaps
TINY = 1e-6
PRIMARIES = Color(1, 0, 0), Color(0, 1, 0), Color(0, 0, 1)

_made: WeakKeyDictionary[FrameRenderer, np.ndarray] = WeakKeyDictionary()


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    if renderer not in _made:
        _made[renderer] = _planes(renderer)
    (*planes, glow, coverage), alpha = _made[renderer], alpha_of(renderer, encoding)
    is_first = encoding.part == "a"
    three = planes[:3] if is_first else planes[3:]
    if encoding.linear:
        return stored([*three, alpha if is_first else glow], encoding)
    # Glow has no coverage, but has as much alpha as it takes to show it.
    shown = np.maximum(coverage, to_linear(alpha)) + TINY
    fourth = alpha if is_first else glow / (glow + shown)
    return stored([*(plane / shown for plane in three), fourth], encoding)


def _planes(renderer: FrameRenderer) -> np.ndarray:
    """Premultiplied: the six lights, the emission, and the coverage."""
    effect, pool, camera = renderer.effect, renderer.pool, renderer.view.camera()
    drawing, preset = renderer.draw(), effect.preset
    unlit = {name: _made_grey(drawn, effect.sources[name]) for name, drawn in drawing.lists.items()}
    glow = _glow(renderer, drawing)
    axes = np.array([camera.right, camera.up, np.negative(camera.back)])
    suns = [one for one in preset.lights.values() if one.direction and not one.emitter]
    sun, maps = suns[0] if suns else Light(), []
    for way in (1, -1):
        for name, drawn in drawing.lists.items():
            drawn.splats.color = unlit[name]
        lights = [
            Light(color=color, direction=Vector(*towards), shadow=sun.shadow)
            for color, towards in zip(PRIMARIES, (way * axes).tolist(), strict=True)
        ]
        light(effect, drawing.lists, pool, lights, seconds=renderer.time)
        film = renderer.paint_data(
            drawing.splats, methodcaller("reflecting", way * axes, sun.shadow)
        )
        planes = pool.fetch(film.light) / (HEADROOM * _palest(effect.scene))
        coverage = pool.fetch(film.coverage)
        if props := prop_surfaces(renderer):
            facing = props.normals * np.array([way, way, -way])[:, None, None]
            share = props.cover * (1 - coverage)
            planes, coverage = planes + np.maximum(facing, 0) * share * PROPS, coverage + share
        maps += list(planes)
    whole = pool.fetch(renderer.film.coverage)
    if any(map(_is_thinned, effect.sources.values())):  # the dots that are left would show
        *maps, coverage = (blur(plane, GRAIN * max(whole.shape)) for plane in (*maps, coverage))
        maps = list(filled(np.array(maps) / SOLID, coverage / SOLID) * whole)
    return np.array([*maps, glow, whole], np.float32)


def _made_grey(drawn: DrawList, source: Source) -> np.ndarray | float:
    """Takes the hue out of what it reflects, and gives what it shows under any light.

    A map is a mean over the dots at a pixel, so in a fine puff every other dot does for two.
    """
    splats, lit, look = drawn.splats, drawn.lit, source.look
    grey = (lit.color[0] + lit.color[1] + lit.color[2]) / 3
    if _is_thinned(source):
        splats.across[1::2] = splats.down[1::2] = 0
        gain = 2 - splats.alpha
        grey, splats.color, splats.alpha = grey * gain, splats.color * gain, splats.alpha * gain
    lit.color = grey
    is_plain_smoke = look.covers and not look.lit and not look.temperature.active
    return splats.color.mean(axis=0) if is_plain_smoke else 0.0


def _is_thinned(source: Source) -> bool:
    puff = source.emitter.puff
    return bool(puff and puff.points >= 2 * FEWEST_DOTS and source.look.lit and source.look.covers)


def _glow(renderer: FrameRenderer, drawing: Drawing) -> np.ndarray:
    """The brightest channel of the light that is given off."""
    effect, (width, height) = renderer.effect, renderer.view.framing[:2]
    if all(one.look.lit and not one.look.temperature.active for one in effect.sources.values()):
        return np.zeros((height, width), np.float32)
    return np.asarray(renderer.linear(True, emission(renderer, drawing))[..., :3].max(axis=2))


def _palest(scene: Scene) -> float:
    smoke = (one for one in scene.preset.emitters.values() if one.blend == "alpha" or one.lit)
    colors = [span.high for one in smoke for span in one.color.start]
    for part in scene.parts:
        feeds = [one.fluid for one in part.preset.emitters.values() if one.fluid]
        colors += [part.preset.fluid.soot_color for _ in feeds]
        colors += [part.preset.fluid.dust_color for feed in feeds if feed.dust.high]
    return max((float(to_linear(np.array(color[:3])).mean()) for color in colors), default=0) or 1.0
