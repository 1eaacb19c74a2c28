"""Six-way light maps: how bright the smoke is under a light from each side, as the camera sees it.

Map a has right, top, back and alpha; map b has left, bottom, front and emission. Values are linear,
and straight under the colour's alpha. 1 is about the most that the palest smoke can reflect.
An EXR's are premultiplied, and its emission has no limit.
"""

from weakref import WeakKeyDictionary

import numpy as np

from firesim.draw.lighting import light
from firesim.film.backdrop import to_linear
from firesim.job.passes.layers import emission
from firesim.job.passes.surface import alpha_of, prop_surfaces, stored
from firesim.job.products import Encoding
from firesim.pipeline import Exposure
from firesim.preset.schema import Light, Preset
from firesim.preset.values import Color, Vector

HEADROOM = 1.5  # a bud that faces a light reflects up to this many times its colour
PROPS = 0.5  # what a prop reflects of a light that it faces
PRIMARIES = Color(1, 0, 0), Color(0, 1, 0), Color(0, 0, 1)

_made: WeakKeyDictionary[Exposure, np.ndarray] = WeakKeyDictionary()


def pixels(exposure: Exposure, encoding: Encoding, _fps: float) -> np.ndarray:
    if exposure not in _made:
        _made[exposure] = _planes(exposure)
    (*planes, glow, coverage), alpha = _made[exposure], alpha_of(exposure, encoding)
    channels = [*planes[:3], alpha] if encoding.part == "a" else [*planes[3:], glow]
    if encoding.linear:
        return stored(channels, encoding)
    # Glow has no coverage, but has as much alpha as it takes to show it.
    shown = np.maximum(coverage, to_linear(alpha)) + 1e-6
    fourth = alpha if encoding.part == "a" else glow / (glow + shown)
    return stored([*(plane / shown for plane in channels[:3]), fourth], encoding)


def _planes(exposure: Exposure) -> np.ndarray:
    """Premultiplied: the six lights, the emission, and the coverage."""
    effect, pool, camera = exposure.effect, exposure.pool, exposure.camera()
    glow = _glow(exposure)
    drawing, preset = exposure.draw(), effect.preset
    greys = {name: drawn.splats.color.mean(axis=0) for name, drawn in drawing.lists.items()}
    for drawn in drawing.lists.values():
        drawn.lit.color = drawn.lit.color.mean(axis=0)
    axes = np.array([camera.right, camera.up, np.negative(camera.back)])
    shadow = next(
        (one.shadow for one in preset.lights.values() if one.direction and not one.emitter),
        Light().shadow,
    )
    maps = []
    for way in (1, -1):
        for name, drawn in drawing.lists.items():
            look = effect.sources[name].look
            is_plain_smoke = look.covers and not look.lit and not look.temperature.active
            drawn.splats.color = greys[name] if is_plain_smoke else 0
        lights = [
            Light(color=color, direction=Vector(*towards), shadow=shadow)
            for color, towards in zip(PRIMARIES, (way * axes).tolist(), strict=True)
        ]
        light(effect, drawing.lists, pool, lights, seconds=exposure.time)
        film = exposure.paint_data(drawing.splats)
        planes, coverage = (
            pool.fetch(film.light) / (HEADROOM * _palest(preset)),
            pool.fetch(film.coverage),
        )
        if props := prop_surfaces(exposure):
            facing = props.normals * np.array([way, way, -way])[:, None, None]
            share = props.cover * (1 - coverage)
            planes, coverage = planes + np.maximum(facing, 0) * share * PROPS, coverage + share
        maps += list(planes)
    return np.array([*maps, glow, coverage], np.float32)


def _glow(exposure: Exposure) -> np.ndarray:
    """The brightest channel of the light that is given off."""
    effect, (width, height) = exposure.effect, exposure.framing[:2]
    if all(one.look.lit and not one.look.temperature.active for one in effect.sources.values()):
        return np.zeros((height, width), np.float32)
    return np.asarray(exposure.linear(True, emission(exposure))[..., :3].max(axis=2))


def _palest(preset: Preset) -> float:
    smoke = (one for one in preset.emitters.values() if one.blend == "alpha" or one.lit)
    colors = (span.high for one in smoke for span in one.color.start)
    return max((float(to_linear(np.array(color[:3])).mean()) for color in colors), default=0) or 1.0
