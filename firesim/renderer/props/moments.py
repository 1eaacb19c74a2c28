"""A moment's drawing in; the props as they hide it, and as its flames light them, out."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.props import PlacedProp
from firesim.errors import InputError
from firesim.preset.keyframes import periodic
from firesim.preset.prop import Prop
from firesim.preset.values import Color
from firesim.renderer.draw.appearance import LightSamples
from firesim.renderer.draw.camera import Framing
from firesim.renderer.draw.compose import Drawing
from firesim.renderer.props.lamps import lamp_powers, placed_lamps
from firesim.renderer.props.relight import BREATHS, Firelight, relight
from firesim.renderer.props.shadow_maps import Lamp
from firesim.renderer.props.stage import Stage
from firesim.renderer.props.view import PropView
from firesim.renderer.raster.depth import DepthBuffer
from firesim.renderer.raster.film import Film
from firesim.scene import Scene
from firesim.scene.firelight import survey_times, warmth

# Flames are drawn far dimmer than they are, or all would be white. The bulk of their light comes
# from the cores, which are yellower than the whole looks.
FIRELIGHT = np.array([13.0, 16.0, 21.0])
SMALLEST_LAMP = 3.0  # pixels


class Ground(NamedTuple):
    """What the props and their flames do to a level ground that is not drawn, such as a plate's."""

    shade: np.ndarray  # (height, width): the share of its own light that shadow and scorch leave
    firelight: np.ndarray  # (3, height, width): on a white ground, before exposure


class Props:
    """What the frames of one run share. `survey` gives quick drawings at some times."""

    def __init__(
        self,
        scene: Scene,
        props: Sequence[PlacedProp],
        pool: Pool,
        survey: Callable[[Sequence[float]], Iterable[Drawing]],
    ) -> None:
        if pool.arrays is not np:
            raise InputError("props are drawn only on the CPU. Use --device cpu.")
        self.scene, self.pool, self._props, self._survey = scene, pool, props, survey
        self.stage = Stage(scene, props, pool)

    @cached_property
    def ground_stage(self) -> Stage:
        """The same props on a white plane, under the lowest of them."""
        lowest = min(self._props, key=lambda placed: placed.prop.position.y)
        white = Prop(position=lowest.prop.position, color=Color(1.0, 1.0, 1.0))
        ground = PlacedProp(white, 0, lowest.part, burns=False)
        return Stage(self.scene, [*self._props, ground], self.pool, quality="draft")

    def lit(self, seconds: float, framing: Framing, drawing: Drawing) -> "LitProps":
        return LitProps(self, seconds, framing, drawing)

    def lamps(self, drawing: Drawing) -> list[Lamp]:
        """They stay put if the flames do, so that shadows are worked out once."""
        return self._fixed_lamps or self._lamps_of([drawing], 1)

    def glows(self, drawing: Drawing) -> list[tuple[LightSamples, float]]:
        return [
            (drawing.lists[name].lights, emitter.firelight)
            for name, emitter in self.scene.preset.emitters.items()
            if emitter.lights_props
        ]

    @cached_property
    def _fixed_lamps(self) -> list[Lamp]:
        times = survey_times(self.scene)
        return self._lamps_of(self._survey(times), len(times)) if times else []

    def _lamps_of(self, drawings: Iterable[Drawing], count: int) -> list[Lamp]:
        places, powers = [np.empty((3, 0))], [np.empty(0)]
        for drawing in drawings:
            for glow, gain in self.glows(drawing):
                places.append(glow.place.copy())
                powers.append((glow.color * FIRELIGHT[:, None]).max(axis=0) * (gain / count))
        smallest = SMALLEST_LAMP / self.scene.preset.camera.scale
        return placed_lamps(np.hstack(places), np.hstack(powers), smallest)


class LitProps:
    """The props at one moment. It takes what it needs of the drawing at once."""

    def __init__(self, props: Props, seconds: float, framing: Framing, drawing: Drawing) -> None:
        self._props, self._shot = props, (seconds, framing, props.lamps(drawing))
        self.view, lights = props.stage.view(*self._shot)
        self.depth: DepthBuffer = self.view.depth
        self._powers = lamp_powers(lights, props.glows(drawing)) * FIRELIGHT
        for power, lamp in zip(self._powers, self._shot[2], strict=False):
            power /= lamp.array["power"]

    def lay_under(self, film: Film) -> None:
        if self._props.scene.preset.image.props:
            self._relight(self.view, film)

    def ground(self, framing: Framing | None = None) -> Ground:
        """It is soft, so a coarser `framing` than the picture's serves."""
        seconds, own, lamps = self._shot
        view, _ = self._props.ground_stage.view(seconds, framing or own, lamps)
        film = Film.blank(*(framing or own)[:2], self._props.pool)
        self._relight(view, film)
        steady = view.light.steady.reshape(3, film.height, -1)[..., : film.width]
        open_ground = self._props.ground_stage.light_on_open_ground(self._shot[0])
        shade = np.minimum(steady.sum(axis=0) / max(open_ground, 1e-9) + 1 - film.coverage, 1)
        return Ground(
            shade if open_ground else np.ones_like(shade), np.maximum(film.light - steady, 0)
        )

    def _relight(self, view: PropView, film: Film) -> None:
        scene, seconds = self._props.scene, self._shot[0]
        time, image, heat = scene.preset.time, scene.preset.image, warmth(scene, seconds)
        rates = [periodic(rate, time.duration if time.loop else None) for rate in BREATHS]
        now = Firelight(
            powers=self._powers.ravel() / 255,
            embers=(heat**2, heat**3, heat**3),
            breaths=[round(rate * seconds, 6) % 1 for rate in rates],
            opacity=image.opacity * image.exposure,
            stride=view.stride,
        )
        film.inked.fill(1)
        planes = film.planes.reshape(-1, film.planes.shape[2])
        self._props.pool.rows(relight, film.height, 32, now, view.light, view.shares, planes)
