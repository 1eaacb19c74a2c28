"""Turns a view of the particles into pixels, in stages. Each takes the last one's result."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.preset.schema import Image
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.film.bloom import bloom
from firesim.renderer.film.develop import BLACK, Alpha, linear_pixels, srgb_pixels
from firesim.renderer.raster.depth import DepthBuffer
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.splats import Splats
from firesim.renderer.view import View

if TYPE_CHECKING:
    from firesim.renderer.props.moments import LitProps, Props
    from firesim.renderer.smoke.cloud import Cloud


class Occluders(NamedTuple):
    """The things that splats are painted against."""

    props: "LitProps | None"
    depth: DepthBuffer | None
    clouds: "Sequence[Cloud]" = ()  # of the fluids, from the nearest


SmokePlanes = Callable[["Cloud"], np.ndarray | float]
"""Chooses what a cloud puts in the film's three planes of light."""


def occluders(view: View, props: "Props | None", drawing: Drawing) -> Occluders:
    """Finds the props, the hiding colliders and the fluids. The drawing's flames light them."""
    depth, hiders = view.collider_depth(), view.workspace.hiders
    if lit := props.lit(view.snapshot.time, view.framing, drawing) if props else None:
        depth = hiders.among(depth, lit.depth) if hiders and depth else lit.depth
    if not view.volumes():
        return Occluders(lit, depth)
    from firesim.renderer.smoke.cloud import clouds_of

    effect, pool = view.workspace.effect, view.workspace.pool
    clouds = clouds_of(view.volumes(), effect, view.camera(), drawing, depth, pool)
    return Occluders(lit, depth, clouds)


def paint(
    view: View,
    splats: Splats,
    solid: Occluders,
    smoke: SmokePlanes,
    film: Film | None = None,
    *,
    as_data: bool = False,
) -> Film:
    """Dims each splat by the smoke in front of it, paints them, and lays the smoke under them."""
    if solid.clouds:
        splats = Splats(splats.columns.copy())
    for cloud in solid.clouds:
        cloud.dim(splats)
    film = view.paint(splats, solid.depth, film, as_data=as_data)
    for cloud in solid.clouds:
        cloud.lay_under(film, smoke(cloud))
    return film


def shade(view: View, drawing: Drawing, solid: Occluders, film: Film | None = None) -> Film:
    """Lights the splats, paints them, and lays the props under them."""
    effect = view.workspace.effect
    if any(source.look.lit for source in effect.sources.values()):
        from firesim.renderer.draw.lighting import light

        light(effect, drawing.lists, view.workspace.pool, seconds=view.snapshot.time)
    film = paint(view, drawing.splats, solid, lambda cloud: cloud.light(), film)
    if solid.props:
        solid.props.lay_under(film)
    return film


def hold_out(view: View, film: Film, matte: np.ndarray | None) -> Film:
    """Clears the film where a plate's matte stands in front of the effect."""
    if matte is not None:
        kept = view.workspace.pool.arrays.asarray(1 - matte)
        film.light[:] *= kept
        film.coverage[:] *= kept
    return film


def glow(view: View, film: Film) -> Film:
    """Adds bloom and glare."""
    return bloom(film, _image(view), view.framing, view.workspace.pool)


def develop(view: View, film: Film, alpha: Alpha, bits: int, is_layer: bool = False) -> np.ndarray:
    """Develops sRGB pixels: (height, width, 3), or 4 channels unless they are opaque.

    A layer is a part of the picture's light. It lies on black, and has no grain or sharpening.
    """
    workspace, image = view.workspace, _image(view, is_layer)
    is_finished = alpha == "opaque" and not is_layer
    behind = _backdrop(image, view, is_black=not is_finished)
    pixels = srgb_pixels(film, behind, image, alpha, bits, workspace.pool)
    if is_finished and (image.sharpen or image.grain):
        from firesim.renderer.film.finish import finished

        return finished(pixels, workspace.effect.preset, view.snapshot.time, workspace.pool)
    return pixels


def develop_linear(view: View, film: Film, transparent: bool, is_layer: bool = False) -> np.ndarray:
    """Develops premultiplied float32 light, after exposure and before the tone curve."""
    image = _image(view, is_layer)
    behind = None if transparent else _backdrop(image, view, is_black=is_layer)
    return linear_pixels(film, behind, image, view.workspace.pool)


def _image(view: View, is_layer: bool = False) -> Image:
    image = view.workspace.effect.preset.image.at_time(view.snapshot.time)
    if view.framing.contained:  # a sprite has no lens
        image = image.replace(vignette=0.0, sharpen=0.0, grain=0.0)
    return image.replace(opacity=0.0) if is_layer else image  # a layer's alpha is its coverage


def _backdrop(image: Image, view: View, is_black: bool) -> np.ndarray:
    background = BLACK if is_black else image.background
    return view.workspace.backdrop(background, *view.framing[:2])
