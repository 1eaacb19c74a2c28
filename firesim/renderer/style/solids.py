"""Turns the camera's view of the props into flat shapes: two tones each, embers and creases."""

from collections.abc import Sequence

import numpy as np

from firesim.fields.filters import blur, shape
from firesim.media.palettes import Rgb
from firesim.renderer.draw.camera import Camera
from firesim.renderer.props.view import PropView
from firesim.renderer.style.shapes import INK, Place, Shape
from firesim.scene.style import Tones

SUN = -0.55, 0.62, 0.56  # right, up and towards the eye
LIT = 0.58  # the cosine to it at which the shade ends
EMBERS = 0.12  # the glow from which a surface takes the fire's darkest colour
STEP = 7.0  # u of depth between neighbours, which makes a crease
WHOLE = Place(0, 0, 1)


def solid_shapes(
    view: PropView, colors: Sequence[tuple[Rgb, ...]], tones: Tones, camera: Camera, u: float
) -> list[Shape]:
    """`colors` has each prop's two tones."""
    height, width = view.props.shape
    cover, glow = (
        plane.reshape(height, -1)[:, :width] for plane in (view.light.coverage, view.light.glow[0])
    )
    soft, speck = max(0.8 * u, 0.4), 14 * u * u

    def cut(field: np.ndarray) -> np.ndarray:
        """The border carries the field on, since scenery runs out of the picture."""
        border = int(3 * soft) + 2
        padded = blur(np.pad(field, border, "edge"), soft)
        return shape(padded, speck, speck)[border:-border, border:-border]

    body = cut(cover - 0.5)
    sun = np.dot(SUN, [camera.right, camera.up, camera.back])
    lit = cut(
        sum(float(way) * normal.astype("f") for way, normal in zip(sun, view.normals, strict=True))
        - LIT * cover
    )
    shapes: list[Shape] = []
    for pair in dict.fromkeys(colors):
        own = np.array([pair == each for each in colors])[view.props] & (cover > 0.5)
        if own.any():  # the first lies under all the others, so that no seam shows
            region = np.minimum(body, cut(own - np.float32(0.5))) if shapes else body
            shapes += [
                Shape(region, WHOLE, pair[0]),
                Shape(np.minimum(region, lit), WHOLE, pair[1]),
            ]
    if not shapes:
        return []
    depth = np.where(cover > 0.5, view.depth.near, 0) * camera.scale
    behind = blur(depth, soft) / (blur(cover > 0.5, soft) + 1e-6) - depth
    crease = shape(
        blur((behind / (0.15 * STEP * u + 0.3)).clip(0, 2) * (cover > 0.5), soft / 2) - 1, speck / 2
    )
    return [
        shapes[0]._replace(ink=INK * u),
        *shapes[1:],
        Shape(np.minimum(body, cut(glow.clip(0, 2 * EMBERS) - EMBERS)), WHOLE, tones.fire[0]),
        Shape(np.minimum(body, crease), WHOLE, tones.ink),
    ]


def nearer(view: PropView, depth: float) -> np.ndarray:
    """Returns a mask from 0 to 1 of where props stand in front of a depth, slightly widened."""
    shares: np.ndarray = blur((view.depth.near > depth) & (view.depth.share > 0), 0.6)
    shares *= 2
    return shares.clip(0, 1, out=shares)
