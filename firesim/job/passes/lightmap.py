"""Six-way light maps: how bright the smoke is under a light from each side, as the camera sees it.

Map a has right, top, back and alpha; map b has left, bottom, front and emission. Values are linear,
and straight under the colour's alpha. 1 is the most that the palest smoke can reflect.
"""

from weakref import WeakKeyDictionary

import numpy as np

from firesim.draw.lighting import light
from firesim.film.bloom import flattened
from firesim.job.passes.layers import emission
from firesim.job.passes.surface import alpha_of, prop_surfaces, stored
from firesim.job.products import Encoding
from firesim.pipeline import Exposure
from firesim.preset.color import to_linear
from firesim.preset.schema import Light, Preset
from firesim.preset.values import Color, Vector
from firesim.raster.splats import ALPHA, COLOR

HEADROOM = 1.5  # a bud that faces a light reflects up to this many times its colour
PROPS = 0.5  # what a prop reflects of a light that it faces
PRIMARIES = Color(1, 0, 0), Color(0, 1, 0), Color(0, 0, 1)

_made: WeakKeyDictionary[Exposure, np.ndarray] = WeakKeyDictionary()


def pixels(exposure: Exposure, encoding: Encoding, _fps: float) -> np.ndarray:
    if exposure not in _made:
        _made[exposure] = _planes(exposure)
    alpha = alpha_of(exposure, encoding)
    planes = _made[exposure] / np.maximum(alpha, 1e-6) * (alpha > 0)
    if encoding.part == "a":
        return stored([*planes[:3], alpha], encoding)
    return stored([*planes[3:6], planes[6] / (1 + planes[6])], encoding)


def _planes(exposure: Exposure) -> np.ndarray:
    """Premultiplied: the six lights, and the emission."""
    effect, pool, camera = exposure.effect, exposure.pool, exposure.camera()
    glow = pool.fetch(flattened(emission(exposure), pool).light.max(axis=0))
    drawing, preset = exposure.draw(), effect.preset
    greys = {
        name: drawn.splats.values[COLOR:ALPHA].mean(axis=0) for name, drawn in drawing.lists.items()
    }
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
            drawn.splats.values[COLOR:ALPHA] = greys[name] if is_plain_smoke else 0
        lights = {
            str(color): Light(color=color, direction=Vector(*towards), shadow=shadow)
            for color, towards in zip(PRIMARIES, (way * axes).tolist(), strict=True)
        }
        light(
            effect._replace(preset=preset.replace(lights=lights)),
            drawing.lists,
            pool,
            seconds=exposure.time,
        )
        film = exposure.paint_data(drawing.splats)
        planes = pool.fetch(film.light) / (HEADROOM * _palest(preset))
        if props := prop_surfaces(exposure):
            facing = props.normals * np.array([way, way, -way])[:, None, None]
            planes += np.maximum(facing, 0) * (props.cover * (1 - film.coverage) * PROPS)
        maps += list(planes)
    return np.array([*maps, glow * preset.image.exposure], np.float32)


def _palest(preset: Preset) -> float:
    smoke = (one for one in preset.emitters.values() if one.blend == "alpha" or one.lit)
    colors = (span.high for one in smoke for span in one.color.start)
    return max((sum(map(to_linear, color[:3])) / 3 for color in colors), default=0) or 1.0
