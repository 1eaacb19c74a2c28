"""What a style asks of an exposure, and the plain things that it makes of the answers."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

from firesim.backend.threads import Pool
from firesim.renderer.draw.camera import Camera, Framing
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.draw.marks import Marks
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.splats import Splats, prominence

if TYPE_CHECKING:
    from firesim.renderer.props.moments import LitProps

WILD = 1e6  # pixels; a mark beyond this has been flung away


class Subject(Protocol):
    framing: Framing
    pool: Pool

    @property
    def props(self) -> "LitProps | None": ...
    def reframed(self, framing: Framing) -> Self: ...
    def camera(self) -> Camera: ...
    def splats(self, *, only: Collection[str]) -> Drawing: ...
    def paint_data(self, splats: Splats, *, occluded: bool) -> Film: ...
    def marks(self, emitter: str) -> Marks: ...


def light_of(subject: Subject, emitters: Collection[str]) -> np.ndarray:
    """What these alone add up to, whatever their colours."""
    splats = subject.splats(only=emitters).splats
    with np.errstate(all="ignore"):  # rows that draw nothing may hold anything
        splats.color[0] = prominence(splats, 1.0)
    splats.alpha = 0
    light = subject.pool.fetch(subject.paint_data(splats, occluded=False).light[0])
    return np.asarray(np.nan_to_num(light, posinf=0))


def marks_of(subject: Subject, emitter: str, share: float = 1.0) -> Marks:
    """That share of those that show. It is the same particles in every frame."""
    marks = subject.marks(emitter)
    with np.errstate(all="ignore"):
        tame = np.abs(marks.centre).sum(axis=0) + marks.radius < WILD
        return Marks(
            marks.columns.compress(tame & (marks.alpha > 0) & (marks.rank < share), axis=1)
        )
