"""Renders the normal and the depth of the smoke and the props. Flame has neither.

Both go on past the silhouette, so that a filtered texture has no rim, and have the colour's alpha.
"""

from typing import NamedTuple

import numpy as np

from firesim.fields.fill import filled
from firesim.fields.filters import blur
from firesim.job.pixel_values import developed, stored
from firesim.job.products import Encoding
from firesim.renderer.draw.camera import Camera
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster import depth as depth_buffer
from firesim.renderer.stages import SmokePlanes

SOLID = 0.02  # the coverage from which a pixel has values of its own
ROUNDING = 0.025  # of the picture's shorter side: how far in from its edge smoke curves away
FACING = 0.3  # added towards the eye, since the far side shows through thin smoke
EYE = 10_000.0  # units in front of its target, from which an orthographic camera measures
NOTHING = 1e10  # the distance where there is no surface


class PropPlanes(NamedTuple):
    """The props, in planes."""

    cover: np.ndarray
    normals: np.ndarray
    depth: np.ndarray


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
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
