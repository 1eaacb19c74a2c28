"""An emitter and its effect in; all that depends on the time of a birth, or of a step, out."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from firesim.backend.arguments import Record
from firesim.effect.colors import working
from firesim.effect.forces import Dynamics
from firesim.effect.ramp import Stretch, ramp, stretch_at
from firesim.effect.timeline import Tally, Timeline
from firesim.preset.emitter import Emitter
from firesim.preset.keyframes import Keyframes, delayed
from firesim.preset.values import Vector
from firesim.scene import Part
from firesim.scene.wind import windage

R = TypeVar("R", bound=Record)
CALM = stretch_at(Vector(), 0)


class Winds:
    """A flow's own wind and `adjust.wind`, as they blow on one emitter's particles."""

    def __init__(self, emitter: Emitter, part: Part) -> None:
        flow = part.preset.flows[emitter.flow] if emitter.flow else None
        self._own, self._wind = flow.value_of("wind") if flow else Vector(), part.wind
        self._windage = windage(emitter, part.preset)
        self.is_keyed = isinstance(self._own, Keyframes) or isinstance(self._wind, Keyframes)
        self.reaches_births = (self.is_keyed and bool(emitter.sheet)) or (
            self._windage.leeway > 0 and self._wind != Vector()
        )
        self._timelines = [Timeline(one) for one in (self._own, self._wind) if self.reaches_births]

    def steady(self, dynamics: Dynamics) -> Dynamics:
        """With the winds if they never change, and else with none."""
        if not self.is_keyed and self._wind == Vector():
            return dynamics
        return self._blowing(dynamics, *((CALM, CALM) if self.is_keyed else self._at(0)))

    def stretches(
        self, dynamics: Dynamics, first: int, last: int
    ) -> Iterator[tuple[Dynamics, int, int]]:
        """The same steps, parted at the keyframes of the winds."""
        if not self.is_keyed:
            yield dynamics, first, last
            return
        period, tick = dynamics.clock.period, dynamics.clock.tick
        every = range(first, last + 1)
        for winds, same in groupby(every, lambda step: self._at((step % period - 0.5) * tick)):
            steps = list(same)
            yield self._blowing(dynamics, *winds), steps[0], steps[-1]

    def at_births(self, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How far downwind each is born, and the wind and the breeze that `steady` leaves out."""
        own, wind = (timeline.at(seconds) for timeline in self._timelines)
        missing = float(self.is_keyed)
        return wind * self._windage.leeway, own * missing, wind * (self._windage.speed * missing)

    def _at(self, seconds: float) -> tuple[Stretch, Stretch]:
        return stretch_at(self._own, seconds), stretch_at(self._wind, seconds)

    def _blowing(self, dynamics: Dynamics, own: Stretch, wind: Stretch) -> Dynamics:
        speed, height, head_start, _, push = self._windage
        if not dynamics.air.blows:
            return dynamics._replace(forces=_revised(dynamics.forces, gust=ramp(wind, push)))
        breeze = {"breeze": ramp(wind, speed), "breeze_height": height, "head_start": head_start}
        return dynamics._replace(air=_revised(dynamics.air, wind=ramp(own), **breeze))


class Keyed(NamedTuple):
    """Each is None, or empty, where nothing changes. Times are on the effect's own clock."""

    values: dict[str, Timeline]  # `rate`, `speed`, `size`, `intensity` and `color`
    tally: Tally | None
    strength: Timeline | None
    links: list[tuple[Timeline, ...]]  # of an effect that moves: position, rotation and scale
    winds: Winds


def keyed(emitter: Emitter, part: Part) -> Keyed:
    display, tracks = part.preset.image.blend_space == "display", emitter.keyframes
    values = {key: Timeline(track) for key, track in tracks.items() if key != "color"}
    if "color" in tracks:
        values["color"] = Timeline(tracks["color"], lambda one: working(one[0].low, display))
    links = part.placement.links if part.placement.moves else ()
    return Keyed(
        values,
        Tally(tracks["rate"]) if "rate" in tracks else None,
        None if part.strength == 1 else Timeline(part.strength),
        [tuple(Timeline(delayed(value, -part.start)) for value in link) for link in links],
        Winds(emitter, part),
    )


def _revised(record: R, **values: Any) -> R:
    stated = {name: vars(record)[name] for name in record.dtype.names or () if name in vars(record)}
    return type(record)(**stated | values)
