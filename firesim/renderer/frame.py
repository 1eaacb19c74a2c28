"""Takes one frame through the stages. No stage runs until a picture needs it, or runs twice."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.compile import Effect
from firesim.renderer import stages
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.film.develop import Alpha
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.splats import Splats
from firesim.renderer.view import View
from firesim.sim.simulation import Simulation
from firesim.sim.world import Phase

if TYPE_CHECKING:
    from firesim.fluid.history import Fluid, Volume
    from firesim.renderer.burning.burner import Burner
    from firesim.renderer.plate.compositor import PlateFrame, PlateMatch
    from firesim.renderer.props.moments import Props
    from firesim.renderer.style.stylist import Stylist


class Setup(NamedTuple):
    """All that is settled before the first frame. It is the same whichever frames are wanted."""

    effect: Effect
    props: "Props | None" = None  # with the lamps that stand for the flames
    style: "Stylist | None" = None  # with the levels that it cuts shapes at
    plate: "PlateMatch | None" = None
    burner: "Burner | None" = None  # of a plate that burns
    fluids: "Sequence[Fluid]" = ()  # each keeps what it has solved

    @property
    def draws_once(self) -> bool:
        """Whether one drawing of the particles serves all of a frame's pictures, passes aside."""
        is_reframed = self.plate and self.effect.preset.image.transparent
        return not (self.style or self.burner or is_reframed)

    def simulation(self, pool: Pool) -> Simulation:
        """Makes a new simulation, at its start."""
        riders = [(one.part.prefix + name, one) for one in self.fluids for name in one.part.riders]
        return Simulation(self.effect, pool, {name: fluid.carrying for name, fluid in riders})

    def volumes(self, time: float, phase: Phase | None = None) -> "Callable[[], list[Volume]]":
        return cache(lambda: [volume for one in self.fluids if (volume := one.at(time, phase))])


class FrameRenderer:
    """It holds until its workspace is given another frame."""

    def __init__(self, setup: Setup, view: View, plate: "PlateFrame | None" = None) -> None:
        self.setup, self.view, self.plate = setup, view, plate
        self.effect, self.pool, self.time = setup.effect, view.workspace.pool, view.snapshot.time
        self._matte = plate.matte if plate else None
        self._motion = plate.motion if plate else None
        self._veil = plate.match.veil if plate else None
        self._occluders: stages.Occluders | None = None
        self._drawing: Drawing | None = None  # if it has been drawn ahead
        self._film: Film | None = None
        self._unmatted: FrameRenderer | None = None

    @property
    def film(self) -> Film:
        """All the light of the scene, realistic or styled."""
        if self._film is None:
            view = self.view
            if self.setup.style:
                film = self.setup.style.film(view, self.setup.props)
                self._film = stages.hold_out(view, film, self._matte)
            else:
                # On a plate, the workspace's own film is kept for the composite.
                room = None if self.plate else view.workspace.film(*view.framing[:2])
                film = stages.shade(view, self._drawing or self.draw(), self.occluders, room)
                if self.setup.burner:
                    self.setup.burner.finish(film, view.framing, self.time)
                self._film = self.glow(film, is_whole=True)
        return self._film

    def picture(
        self, alpha: Alpha = "opaque", bits: int = 8, layer: Film | None = None
    ) -> np.ndarray:
        """Returns the finished picture in sRGB, or one layer of its light."""
        if self.plate and self._shows_plate(alpha) and layer is None:
            whole = self._for_composite(self.plate)
            effect = whole.picture("coverage", bits, whole.film)
            return self._composited(self.plate, effect, alpha)
        return stages.develop(self.view, layer or self.film, alpha, bits, layer is not None)

    def linear(self, transparent: bool, layer: Film | None = None) -> np.ndarray:
        """Returns the same as premultiplied float32 light, with no tone curve."""
        alpha: Alpha = "premultiplied" if transparent else "opaque"
        if self.plate and self._shows_plate(alpha) and layer is None:
            whole = self._for_composite(self.plate)
            effect = whole.linear(True, whole.film)
            return self._composited(self.plate, effect, alpha)
        return stages.develop_linear(self.view, layer or self.film, transparent, layer is not None)

    def draw(self) -> Drawing:
        """Draws unlit splats, which hold until the next drawing. A pass may change them."""
        drawing = self.view.splats()
        if self._occluders is None:
            self._occluders = stages.occluders(self.view, self.setup.props, drawing)
        return drawing

    def draw_ahead(self) -> None:
        """Draws now for `picture` and `linear`, and lets the particles go. See `draws_once`."""
        own = self._for_composite(self.plate) if self.plate else self
        own._drawing = own.draw()
        gone = self.view.snapshot._replace(runs=cast("Any", None))  # so that any later use fails
        self.view, own.view = self.view._replace(snapshot=gone), own.view._replace(snapshot=gone)

    @property
    def occluders(self) -> stages.Occluders:
        if self.setup.burner:
            return stages.Occluders(None, self.setup.burner.depth(self.view.framing))
        if self._occluders is None and (self.setup.props or self.setup.fluids):
            self.draw()
        return self._occluders or stages.Occluders(None, self.view.collider_depth())

    def paint(self, splats: Splats, smoke: stages.SmokePlanes = lambda _: 0.0) -> Film:
        return stages.paint(self.view, splats, self.occluders, smoke)

    def paint_data(self, splats: Splats, smoke: stages.SmokePlanes = lambda _: 0.0) -> Film:
        """Paints splats, and the smoke of fluids, whose colours are numbers, as a pass does."""
        film = stages.paint(self.view, splats, self.occluders, smoke, as_data=True)
        return stages.hold_out(self.view, film, self._matte)

    def glow(self, film: Film, *, is_whole: bool = False) -> Film:
        """Applies haze, motion blur, the matte and bloom to the film, or to a part of its light."""
        if self._veil:
            self._veil.apply(self.view, film, is_whole=is_whole)
        if self._motion:
            from firesim.renderer.film.motion_blur import blur

            film = blur(film, self._motion, self.pool)
        return stages.glow(self.view, stages.hold_out(self.view, film, self._matte))

    def empty(self) -> "FrameRenderer":
        """The same frame with nothing on the film, so that its pictures show the background."""
        empty = FrameRenderer(self.setup, self.view)
        empty._film = Film.blank(*self.view.framing[:2], self.pool)
        return empty

    def _shows_plate(self, alpha: Alpha) -> bool:
        """A picture with alpha has only the effect, unless the plate itself burns away."""
        return alpha == "opaque" or bool(self.setup.burner and self.setup.burner.shows_plate)

    def _composited(self, plate: "PlateFrame", effect: np.ndarray, alpha: Alpha) -> np.ndarray:
        if self.setup.burner:
            return self.setup.burner.composited(plate, effect, alpha)
        return plate.composited(effect, self._for_composite(plate).occluders.props)

    def _for_composite(self, plate: "PlateFrame") -> "FrameRenderer":
        """Renders the frame again in the composite's framing. The composite applies the matte."""
        if self._unmatted is None:
            self._unmatted = FrameRenderer(self.setup, self.view.reframed(plate.mapping.framing))
            self._unmatted._veil = self._veil
            self._unmatted._motion = plate.motion and plate.mapping.carried(plate.motion)
        return self._unmatted
