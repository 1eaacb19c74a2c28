"""The one way through, which every command and the API take.

Preset
  | resolve, compile   `exposures`
Effect
  | sim                `exposures`
World
  | draw, light        `Exposure.draw`, `Exposure.film`
Splats
  | props              `Exposure.props`: a depth buffer, and lit surfaces to lie under the splats
  | raster             `Exposure.paint`
  | style              `Stylist.film`: toon or pixel art, in place of light and bloom
Film
  | bloom              `Exposure.bloom`
  | develop            `Exposure.picture`, `Exposure.linear`
  | plate              the same two, if there is one
Pixels
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import cache, cached_property, partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.clock import moment
from firesim.effect.compile import NO_SOLIDS, compiled
from firesim.effect.props import placed_props
from firesim.first_run import expected_kernels
from firesim.preset import Preset
from firesim.preset.plate import Plate
from firesim.preset.schema import Image, Light
from firesim.renderer.draw.appearance import INSTANT
from firesim.renderer.draw.camera import Camera, Framing, camera, world_origin
from firesim.renderer.draw.compose import Drawer, Drawing
from firesim.renderer.draw.marks import Marks
from firesim.renderer.film.backdrop import BLACK, backdrop
from firesim.renderer.film.bloom import bloom
from firesim.renderer.film.develop import Alpha, linear_pixels, srgb_pixels
from firesim.renderer.raster.depth import DepthBuffer
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.paint import Painter
from firesim.renderer.raster.splats import Splats
from firesim.renderer.raster.textures import silhouettes, textures, unfiltered
from firesim.scene import resolve
from firesim.sim.phases import Phase, PhasedWorld
from firesim.sim.schedule import parents_in
from firesim.sim.simulation import Report, Simulation
from firesim.sim.world import World
from firesim.systems import SYSTEMS

if TYPE_CHECKING:
    from firesim.renderer.draw.hiding import Hiders
    from firesim.renderer.plate.compositor import Compositor, PlateFrame
    from firesim.renderer.props.moments import LitProps, Props
    from firesim.renderer.style.stylist import Stylist

__all__ = ["Exposure", "Framing", "Shot", "engine", "exposures", "fit", "survey"]


class Shot(NamedTuple):
    time: float  # seconds from the simulation's start
    framing: Framing
    on_plate: bool = False  # then the framing gives only the size
    phase: Phase | None = None  # of a loop that is shown catching or dying


class Renderer:
    """What the exposures of one run share: buffers, textures and backgrounds."""

    def __init__(self, preset: Preset, pool: Pool, *, props: bool = True) -> None:
        self.effect = effect = compiled(resolve(preset), SYSTEMS)
        self.pool, self._preset = pool, preset
        self.props = _props(preset, pool) if props else None
        self.display = effect.preset.image.blend_space == "display"
        self.drawer = Drawer(effect, pool)
        images = textures(effect.atlases, unfiltered(effect))
        self.painter = pool.variant(Painter)(pool, images, self.display)
        self.film = cache(partial(Film.blank, pool=pool))
        self.backdrop = cache(partial(backdrop, display=self.display))

    @cached_property
    def data_painter(self) -> Painter:
        images = textures(silhouettes(self.effect), unfiltered(self.effect))
        return self.pool.variant(Painter)(self.pool, images)

    @cached_property
    def hiders(self) -> "Hiders":
        from firesim.renderer.draw.hiding import Hiders

        return Hiders(self.effect, self.pool)

    @cached_property
    def stylist(self) -> "Stylist":
        from firesim.renderer.style.stylist import Stylist

        return Stylist(resolve(self._preset), partial(_glances, self._preset, self.pool))


class Exposure:
    """One moment of a world through one camera. No stage runs until a picture asks for it."""

    def __init__(
        self, renderer: Renderer, world: World, shot: Shot, plate: "PlateFrame | None" = None
    ) -> None:
        self._renderer, self._world, self._plate = renderer, world, plate
        self.effect, self.pool, self.time = renderer.effect, renderer.pool, shot.time
        self.framing = plate.framing if plate else shot.framing
        self._image, self._size = self.effect.preset.image.at_time(self.time), self.framing[:2]
        self._props: LitProps | None = None
        self._alone: Exposure | None = None  # the effect, as the plate's composite takes it
        self.once_drawn: Callable[[], None] = lambda: None
        if self.framing.contained:  # a sprite has no lens
            self._image = self._image.replace(vignette=0.0, sharpen=0.0, grain=0.0)

    @cached_property
    def film(self) -> Film:
        """All the light of the scene: the stages from the world to the film, in their order."""
        if self.effect.preset.style.kind != "none":
            return self._renderer.stylist.film(self)
        drawing = self.draw()
        self.once_drawn()  # nothing below reads the world
        if any(source.look.lit for source in self.effect.sources.values()):
            from firesim.renderer.draw.lighting import light

            light(self.effect, drawing.lists, self.pool, seconds=self.time)
        film = self.paint(drawing.splats, self._renderer.film(*self._size))
        if self.props:
            self.props.lay_under(film)
        return self.bloom(film)

    @property
    def props(self) -> "LitProps | None":
        """The first drawing works them out, since its flames light them."""
        if self._renderer.props and not self._props:
            self.draw()
        return self._props

    @property
    def depth(self) -> DepthBuffer | None:
        """The solid surfaces that every painting is tested against."""
        if self.props and self._collider_depth:
            return self._renderer.hiders.among(self._collider_depth, self.props.depth)
        return self.props.depth if self.props else self._collider_depth

    def picture(
        self, alpha: Alpha = "opaque", bits: int = 8, layer: Film | None = None
    ) -> np.ndarray:
        """sRGB: (height, width, 3), or 4 channels unless it is opaque. A layer lies on black."""
        if self._plate and alpha == "opaque" and layer is None:
            return self._composited(self._plate, lambda own: own.picture("coverage", bits))
        behind = self._backdrop(black=alpha != "opaque" or layer is not None)
        image = self._image_for(layer)
        pixels = srgb_pixels(layer or self.film, behind, image, alpha, bits, self.pool)
        if (image.sharpen or image.grain) and alpha == "opaque" and layer is None:
            from firesim.renderer.film.finish import finish

            finish(pixels, self.effect.preset, self.time, self.pool)
        return pixels

    def linear(self, transparent: bool, layer: Film | None = None) -> np.ndarray:
        """Premultiplied float32 light, after exposure and bloom and before the tone curve."""
        if self._plate and not transparent and layer is None:
            return self._composited(self._plate, lambda own: own.linear(transparent=True))
        behind = None if transparent else self._backdrop(black=layer is not None)
        return linear_pixels(layer or self.film, behind, self._image_for(layer), self.pool)

    def reframed(self, framing: Framing) -> "Exposure":
        """The same moment through another framing, with no plate."""
        return Exposure(self._renderer, self._world, Shot(self.time, framing))

    def bare(self) -> "Exposure":
        """The same with nothing on the film, so that its pictures are the background's."""
        bare = self.reframed(self.framing)
        bare.film = Film.blank(*self._size, self.pool)
        return bare

    def draw(self) -> Drawing:
        """Unlit splats, which hold until the next drawing. A pass may change them."""
        drawing = self.splats()
        if self._renderer.props and not self._props:
            self._props = self._renderer.props.lit(self.time, self.framing, drawing)
        return drawing

    def splats(self, later: float = 0, only: Collection[str] = ()) -> Drawing:
        """With no work on the props. `later` carries them on in a straight line, in seconds."""
        sources = self.effect.sources
        moments = {name: moment(sources[name].clock, self.time, later) for name in only or sources}
        solids = NO_SOLIDS if self._collider_depth else self.effect.hiding_solids(self.time + later)
        return self._renderer.drawer.draw(self._world, self.camera(later), moments, solids)

    def marks(self, emitter: str) -> Marks:
        return self._renderer.drawer.marks(self._world, self.camera(), emitter, self.time)

    def paint(self, splats: Splats, film: Film | None = None) -> Film:
        film = film or Film.blank(*self._size, self.pool)
        self._renderer.painter.paint(splats, film, self.depth)
        return film

    def paint_data(self, splats: Splats, *, occluded: bool = True) -> Film:
        """For numbers in place of colours: nothing is clipped, and sprites are only shapes."""
        film = Film.blank(*self._size, self.pool)
        self._renderer.data_painter.paint(splats, film, self.depth if occluded else None)
        return self._held_out(film)

    def bloom(self, film: Film) -> Film:
        return bloom(self._held_out(film), self._image, self.framing, self.pool)

    def camera(self, later: float = 0) -> Camera:
        return camera(self.effect.preset, self.framing, self.time + later)

    def origin(self) -> tuple[float, float]:
        """Where the world's origin is in the picture."""
        return world_origin(self.camera())

    @cached_property
    def particles(self) -> dict[str, int]:
        """How many are alive, by emitter."""
        counts = dict.fromkeys(self.effect.sources, 0)
        for name, source in self.effect.sources.items():
            now = moment(source.clock, self.time)
            for run in self._world.runs(source.group):
                _, ages, ends, _ = parents_in(self._world.particles(run), now.step, is_root=False)
                ages += INSTANT - now.back
                counts[name] += int(np.count_nonzero((ages >= 0) & (ages < ends)))
        return counts

    @cached_property
    def _collider_depth(self) -> DepthBuffer | None:
        if not self.effect.hiders:
            return None
        return self._renderer.hiders.depth(self.camera(), self.time)

    def _image_for(self, layer: Film | None) -> Image:
        """A layer's alpha is its coverage alone."""
        return self._image if layer is None else self._image.replace(opacity=0.0)

    def _composited(
        self, plate: "PlateFrame", develop: Callable[["Exposure"], np.ndarray]
    ) -> np.ndarray:
        def alone(framing: Framing) -> tuple[np.ndarray, "LitProps | None"]:
            if self._alone is None:  # one film serves every kind of file
                self._alone = self.reframed(framing)
                self._alone.once_drawn = self.once_drawn
            return develop(self._alone), self._alone.props

        return plate.composited(alone)

    def _held_out(self, film: Film) -> Film:
        if self._plate and (matte := self._plate.matte) is not None:
            kept = self.pool.arrays.asarray(1 - matte)
            film.light[:] *= kept
            film.coverage[:] *= kept
        return film

    def _backdrop(self, black: bool) -> np.ndarray:
        return self._renderer.backdrop(BLACK if black else self._image.background, *self._size)


def exposures(
    preset: Preset,
    shots: Iterable[Shot],
    pool: Pool,
    simulating: Report = lambda _: None,
    *,
    props: bool = True,
    film_only: bool = False,
) -> Iterator[Exposure]:
    """One for each shot, which must come in order of time. Each holds until the next is taken.

    `simulating` is told what share of the steps to the next shot has been taken.
    `film_only` promises that nothing is drawn or counted once an exposure's film is made. The world
    then moves on to the next shot while that film is painted and developed.
    """
    with _compositor(preset, pool) as compositor:
        preset = compositor.preset if compositor else preset
        renderer = Renderer(preset, pool, props=props)
        effect = renderer.effect
        simulation = Simulation(effect, pool)
        pool.expect(expected_kernels(effect))
        unfinished: list[Callable[[], None]] = []

        def move_on(seconds: float) -> None:
            unfinished.append(pool.begin(partial(simulation.advance, seconds)))

        for shot, coming in pairwise(chain(shots, [None])):
            assert shot
            simulation.advance(shot.time, simulating)
            plate = (
                compositor.at(shot.time, shot.framing[:2]) if compositor and shot.on_plate else None
            )
            world = simulation.world
            if shot.phase:
                world = PhasedWorld(world, effect, shot.time, shot.phase)
            exposure = Exposure(renderer, world, shot, plate)
            if coming and film_only and pool.size > 1:
                exposure.once_drawn = partial(move_on, coming.time)
            yield exposure
            while unfinished:
                unfinished.pop()()


def _props(preset: Preset, pool: Pool) -> "Props | None":
    if not (placed := placed_props(resolve(preset))):
        return None
    from firesim.renderer.props.moments import Props

    def drawings(times: Sequence[float]) -> Iterator[Drawing]:
        return (exposure.splats() for exposure in _glances(preset, pool, times))

    return Props(resolve(preset), placed, pool, drawings)


def _glances(preset: Preset, pool: Pool, times: Iterable[float]) -> Iterator[Exposure]:
    """A quick run of its own, for stages that must know the effect whichever frames are wanted."""
    quick = preset.replace(quality="survey", plate=Plate())
    return exposures(quick, (Shot(time, Framing(1, 1)) for time in times), pool)


def _compositor(preset: Preset, pool: Pool) -> AbstractContextManager["Compositor | None"]:
    if not preset.plate.file:
        return nullcontext()
    from firesim.renderer.plate.compositor import Compositor

    threads = pool if pool.arrays is np else Pool()  # it works on the CPU
    return closing(Compositor(preset, partial(survey, preset, pool=pool, props=False), threads))


def engine(device: str, threads: Pool) -> AbstractContextManager[Pool]:
    """The pool to render with. A GPU that is missing, or that fails within, is a `RenderError`."""
    if device == "cpu":
        return nullcontext(threads)
    from firesim.gpu.variants import opened

    return opened()


def survey(
    preset: Preset, times: Iterable[float], framing: Framing, pool: Pool, *, props: bool = True
) -> Iterator[np.ndarray]:
    """Quick RGBA pictures of what covers and what glows. Lights play no part in them."""
    image = preset.image.replace(bloom=0.0, glare=0.0, transparent=True)
    draft = preset.replace(
        quality="survey", image=image, lights={"": Light(intensity=0.0)}, plate=Plate()
    )
    for exposure in exposures(draft, (Shot(time, framing) for time in times), pool, props=props):
        yield exposure.picture("straight")


def fit(
    preset: Preset, times: Sequence[float], width: int, height: int, pool: Pool, margin: int
) -> Framing:
    """The framing that holds nearly all the visible light and smoke of these moments."""
    from firesim.renderer.film.fitting import fitted, samples

    look = partial(survey, preset, samples(times), pool=pool)
    return fitted(look, preset.image, width, height, margin)
