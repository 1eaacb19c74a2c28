"""An exposure in, a film of flat colours out."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from firesim.effect.props import placed_props
from firesim.renderer.raster.film import Film
from firesim.renderer.style import pixel, toon
from firesim.renderer.style.levels import Levels, measured, moments
from firesim.renderer.style.shapes import Shape, Sketch, shapes_of, sparks_of
from firesim.renderer.style.subject import Subject
from firesim.scene import Scene
from firesim.scene.style import StyleGroup, palette_of
from firesim.scene.tones import prop_tones

if TYPE_CHECKING:
    from firesim.renderer.props.view import PropView


class Stylist:
    def __init__(self, scene: Scene, survey: Callable[[list[float]], Iterable[Subject]]) -> None:
        """`survey` gives quick exposures of the scene at these times."""
        self._scene, self._style = scene, scene.preset.style
        self._is_rough = scene.preset.quality == "survey"  # then only its extent matters
        self._finish = pixel if self._style.kind == "pixel" and not self._is_rough else toon
        simplify = self._style.simplify * (pixel.SIMPLIFY if self._style.kind == "pixel" else 1)
        groups = [
            (
                one,
                measured(
                    one,
                    survey(moments(one)[:: 2 if self._is_rough else 1]),
                    simplify,
                    self._is_rough,
                ),
            )
            for one in scene.style_groups
        ]
        self._groups = sorted(groups, key=lambda pair: pair[1].depth)
        self._solids: tuple[PropView | None, list[Shape]] = None, []

    def film(self, subject: Subject) -> Film:
        """With a `zoom`, the picture is drawn that much smaller, and each pixel repeated."""
        framing, zoom = subject.framing, 1 if self._is_rough else self._style.zoom
        width, height = (-(-side // zoom) for side in framing[:2])
        small = framing._replace(width=width, height=height, zoom=framing.zoom / zoom)
        subject = subject.reframed(small)
        sketches = [self._sketch(subject, *pair) for pair in self._groups]
        if sketches and self._scene.preset.image.props and subject.props:
            sketches = self._among_props(subject, subject.props.view, sketches)
        planes = self._finish.picture(sketches, width, height, self._style.outline)
        if zoom > 1:
            planes = planes.repeat(zoom, 1).repeat(zoom, 2)[:, : framing.height, : framing.width]
        film = Film.blank(framing.width, framing.height, subject.pool)
        planes = subject.pool.arrays.asarray(planes, np.float32)
        film.light[:], film.coverage[:] = planes[:3], planes[3]
        return film

    def _sketch(self, subject: Subject, group: StyleGroup, levels: Levels) -> Sketch:
        finest, sparks = (1.0, 0) if self._is_rough else (self._finish.FINEST, self._finish.SPARKS)
        return Sketch(
            shapes_of(subject, group, levels, finest),
            sparks_of(subject, group, levels, sparks),
            group.tones,
            levels.unit * subject.camera().scale,
        )

    def _among_props(
        self, subject: Subject, view: "PropView", sketches: list[Sketch]
    ) -> list[Sketch]:
        """The props lie behind, and after each group again where they are nearer than it."""
        from firesim.renderer.style.solids import nearer, solid_shapes

        first = sketches[0]
        if self._solids[0] is not view:
            palette = palette_of(self._scene.preset)
            colors = [prop_tones(placed.prop, palette) for placed in placed_props(self._scene)]
            self._solids = view, solid_shapes(view, colors, first.tones, subject.camera(), first.u)
        solids = first._replace(
            shapes=self._solids[1],
            sparks=first.sparks.part(0, 0),
            mask=np.ones(view.props.shape, np.float32),
        )
        layers = [solids]
        for sketch, (_, levels) in zip(sketches, self._groups, strict=True):
            layers += [sketch, solids._replace(mask=nearer(view, levels.depth))]
        return layers
