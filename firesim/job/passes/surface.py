"""Renders the passes that describe smoke and props: normals, depth and six-way light maps."""

from operator import methodcaller
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from firesim.effect.compile import Source
from firesim.fields.color import to_linear
from firesim.fields.fill import filled
from firesim.fields.filters import blur
from firesim.job.passes.layers import emission
from firesim.job.pixel_values import developed, stored
from firesim.job.request import Encoding
from firesim.preset.schema import Light
from firesim.preset.values import Color, Vector
from firesim.renderer.draw.camera import Camera
from firesim.renderer.draw.compose import Drawing, DrawList
from firesim.renderer.draw.lighting import light
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster import depth as depth_buffer
from firesim.renderer.stages import SmokePlanes
from firesim.scene import Scene

SOLID = 0.02  # the coverage from which a pixel has values of its own
ROUNDING = 0.025  # of the picture's shorter side: how far in from its edge smoke curves away
FACING = 0.3  # added towards the eye, since the far side shows through thin smoke
EYE = 10_000.0  # units in front of its target, from which an orthographic camera measures
NOTHING = 1e10  # the distance where there is no surface

HEADROOM = 1.5  # a bud that faces a light reflects up to this many times its colour
PROPS = 0.5  # what a prop reflects of a light that it faces
FEWEST_DOTS = 1500  # of a puff that is thinned
GRAIN = 0.0024  # of the picture's longer side: the blur that hides the gaps
TINY = 1e-6
PRIMARIES = Color(1, 0, 0), Color(0, 1, 0), Color(0, 0, 1)

_made: WeakKeyDictionary[FrameRenderer, np.ndarray] = WeakKeyDictionary()


class PropPlanes(NamedTuple):
    """The props, in planes."""

    cover: np.ndarray
    normals: np.ndarray
    depth: np.ndarray


def surface_pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    """Renders the normal and the depth of the smoke and the props.

    Flame has neither. Both go on past the silhouette, so that a filtered texture has no rim, and
    have the colour's alpha.
    """
    if encoding.channel == "normal":
        normal = normals(renderer)
        planes = normal if encoding.linear else (normal + 1) / 2
        return stored([*planes, alpha_of(renderer, encoding)], encoding)
    depth, coverage = depths(renderer)
    camera = renderer.view.camera()
    if encoding.linear:
        eye = 1 / camera.inverse_depth if camera.inverse_depth else EYE
        return np.where(coverage > SOLID, eye - depth, NOTHING).astype(np.float32)
    grey = 0.5 + depth * camera.scale / max(renderer.view.framing[:2])
    return stored([grey, grey, grey, alpha_of(renderer, encoding)], encoding)


def normals(renderer: FrameRenderer) -> np.ndarray:
    """Unit vectors: right, up, and towards the eye."""
    drawing, camera = renderer.draw(), renderer.view.camera()
    drawing.splats.color = 0
    for drawn in drawing.lists.values():
        if len(drawn.lit):
            drawn.splats.color = _turned(drawn.lit.normal, camera)
    sums, coverage = _painted(renderer, drawing, lambda cloud: cloud.normals())
    reach = ROUNDING * min(coverage.shape)
    soft = np.pad(blur(coverage, reach), 1, "edge")
    sums[0] += (soft[1:-1, :-2] - soft[1:-1, 2:]) * reach * coverage
    sums[1] += (soft[2:, 1:-1] - soft[:-2, 1:-1]) * reach * coverage
    sums[2] = np.maximum(sums[2], 0) + FACING * coverage
    if props := prop_surfaces(renderer):
        share = (1 - coverage) * props.cover
        sums, coverage = sums + props.normals * share, coverage + share
    normal = filled(sums / SOLID, coverage / SOLID)
    normal[2] += 1e-6
    return np.asarray(normal / np.sqrt((normal * normal).sum(axis=0)))


def depths(renderer: FrameRenderer) -> tuple[np.ndarray, np.ndarray]:
    """Units from the target towards the eye, by how much each layer shows; and coverage."""
    drawing = renderer.draw()
    drawing.splats.color = drawing.splats.centre[2]
    sums, coverage = _painted(renderer, drawing, lambda cloud: cloud.depths())
    if props := prop_surfaces(renderer):
        share = (1 - coverage) * props.cover
        sums, coverage = sums + props.depth * share, coverage + share
    return filled(sums[:1] / SOLID, coverage / SOLID)[0], coverage


def prop_surfaces(renderer: FrameRenderer) -> PropPlanes | None:
    if not ((props := renderer.occluders.props) and renderer.effect.preset.image.props):
        return None
    view, camera = props.view, renderer.view.camera()
    depth = view.depth
    cover = np.where(
        depth.far > depth_buffer.NOTHING / 2,
        1,
        depth.share * (depth.near > depth_buffer.NOTHING / 2),
    )
    normals = _turned(view.normals.astype(np.float32), camera)
    return PropPlanes(cover.astype(np.float32), normals, np.where(cover > 0, depth.near, 0))


def _turned(vectors: np.ndarray, camera: Camera) -> np.ndarray:
    """From the world's axes to the camera's."""
    axes = camera.right, camera.up, camera.back
    return np.stack([sum(vectors[n] * np.float32(axis[n]) for n in range(3)) for axis in axes])


def _painted(
    renderer: FrameRenderer, drawing: Drawing, smoke: SmokePlanes
) -> tuple[np.ndarray, np.ndarray]:
    """Each splat's colour is a value, which counts by its opacity."""
    splats = drawing.splats
    with np.errstate(all="ignore"):  # rows that draw nothing may hold anything
        splats.color = np.nan_to_num(splats.color * splats.alpha, posinf=0, neginf=0)
    film = renderer.paint_data(drawing.splats, smoke)
    return renderer.pool.fetch(film.light), renderer.pool.fetch(film.coverage)


def alpha_of(renderer: FrameRenderer, encoding: Encoding) -> np.ndarray:
    """That of the colour in a transparent file of this kind, from 0 to 1."""
    alpha = developed(renderer, encoding._replace(alpha="straight"))[..., 3]
    return alpha if encoding.linear else alpha / np.float32(2**encoding.bits - 1)


def lightmap_pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    """Renders six-way light maps: how bright the smoke is under a light from each side.

    Map a has right, top, back and alpha; map b has left, bottom, front and emission. Values are
    linear, and straight under the colour's alpha. 1 is about the most that the palest smoke can
    reflect. An EXR's are premultiplied, and its emission has no limit.
    """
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
