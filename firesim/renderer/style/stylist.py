"""Paints a view in flat colours, as toon or pixel art."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from firesim.effect.solids import placed_props
from firesim.renderer.raster.film import Film
from firesim.renderer.style import pixel, toon
from firesim.renderer.style.shapes import (
    Levels,
    Sample,
    Shape,
    Sketch,
    measured,
    shapes_of,
    sparks_of,
)
from firesim.renderer.view import View
from firesim.scene import Scene
from firesim.scene.style import StyleGroup, palette_of, prop_tones

if TYPE_CHECKING:
    from firesim.renderer.props.moments import Props
    from firesim.renderer.props.view import PropView


class Stylist:
    def __init__(self, scene: Scene, samples: Sequence[Sequence[Sample]], is_rough: bool) -> None:
        """`samples` has a few moments of each group. A rough picture shows only its extent."""
        self._scene, self._style, self._is_rough = scene, scene.preset.style, is_rough
        self._finish = pixel if self._style.kind == "pixel" and not is_rough else toon
        simplify = self._style.simplify * (pixel.SIMPLIFY if self._style.kind == "pixel" else 1)
        groups = [
            (group, measured(group, own[:: 2 if is_rough else 1], simplify, is_rough))
            for group, own in zip(scene.style_groups, samples, strict=True)
        ]
        self._groups = sorted(groups, key=lambda pair: pair[1].depth)
        self._solids: tuple[PropView | None, list[Shape]] = None, []

    def film(self, view: View, props: "Props | None") -> Film:
        """With a `zoom`, the picture is drawn that much smaller, and each pixel repeated."""
        framing, zoom = view.framing, 1 if self._is_rough else self._style.zoom
        width, height = (-(-side // zoom) for side in framing[:2])
        small = framing._replace(width=width, height=height, zoom=framing.zoom / zoom)
        view = view.reframed(small)
        sketches = [self._sketch(view, *pair) for pair in self._groups]
        if sketches and self._scene.preset.image.props and props:
            lit = props.lit(view.snapshot.time, small, view.splats())
            sketches = self._among_props(view, lit.view, sketches)
        planes = self._finish.picture(sketches, width, height, self._style.outline)
        if zoom > 1:
            planes = planes.repeat(zoom, 1).repeat(zoom, 2)[:, : framing.height, : framing.width]
        film = Film.blank(framing.width, framing.height, view.workspace.pool)
        planes = view.workspace.pool.arrays.asarray(planes, np.float32)
        film.light[:], film.coverage[:] = planes[:3], planes[3]
        return film

    def _sketch(self, view: View, group: StyleGroup, levels: Levels) -> Sketch:
        finest, sparks = (1.0, 0) if self._is_rough else (self._finish.FINEST, self._finish.SPARKS)
        return Sketch(
            shapes_of(view, group, levels, finest),
            sparks_of(view, group, levels, sparks),
            group.tones,
            levels.unit * view.camera().scale,
        )

    def _among_props(self, view: View, props: "PropView", sketches: list[Sketch]) -> list[Sketch]:
        """The props lie behind, and after each group again where they are nearer than it."""
        from firesim.renderer.style.solids import nearer, solid_shapes

        first = sketches[0]
        seen, shapes = self._solids  # read once, since another frame's thread may replace it
        if seen is not props:
            palette = palette_of(self._scene.preset)
            colors = [prop_tones(placed.prop, palette) for placed in placed_props(self._scene)]
            shapes = solid_shapes(props, colors, first.tones, view.camera(), first.u)
            self._solids = props, shapes
        solids = first._replace(
            shapes=shapes,
            sparks=first.sparks.part(0, 0),
            mask=np.ones(props.props.shape, np.float32),
        )
        layers = [solids]
        for sketch, (_, levels) in zip(sketches, self._groups, strict=True):
            layers += [sketch, solids._replace(mask=nearer(props, levels.depth))]
        return layers
