"""Evaluates an emitter's keyframes, such as its winds and rate, at the times of births and steps.

The times may be in a GPU's array, so each table is made `like` them.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from firesim.backend.arguments import Record
from firesim.effect.forces import Dynamics
from firesim.effect.look import working
from firesim.maths.curves import Stretch, ramp, stretch_at
from firesim.preset.emitter import Emitter
from firesim.preset.values import Keyframe, Keyframes, Vector, delayed
from firesim.scene import Part
from firesim.scene.adjust import windage

REACHED = 1e-7  # seconds; a birth this close to a keyframe counts as being at it
WHOLE = 1e-6  # births; a count this close to the next whole number has reached it
# The share of the way that a value has come, as coefficients of x, x^2 and x^3.
CUBICS = {"linear": (1, 0, 0), "smooth": (0, 3, -2), "hold": (0, 0, 0)}
R = TypeVar("R", bound=Record)
CALM = stretch_at(Vector(), 0)


class Timeline:
    """Evaluates a value, keyed or not, at many times. `numbers` splits it into components."""

    def __init__(self, value: Any, numbers: Callable[[Any], Any] = lambda value: value) -> None:
        track = value if isinstance(value, Keyframes) else Keyframes((Keyframe(0, value),), value)
        self._period, keys = track.period, track.keys
        self._times = np.array([key.time for key in keys], float)
        values = np.array([numbers(key.value) for key in keys], float).reshape(len(keys), -1)
        changes = np.diff(values, axis=0, append=values[-1:])
        cubics = np.array([CUBICS[key.easing] for key in (*keys[1:], keys[-1])], float)
        # By power of the share, by number, by the keyframe that a stretch starts from.
        self._terms = np.array([values.T, *(changes.T * power for power in cubics.T)])

    def at(self, seconds: np.ndarray) -> np.ndarray:
        """Returns a row for each component, and a column for each time."""
        times, terms = (np.array(table, like=seconds) for table in (self._times, self._terms))
        seconds = seconds + REACHED
        if self._period is not None:
            seconds = self._times[0] + (seconds - self._times[0]) % self._period
        place = np.interp(seconds, times, np.arange(len(times), dtype=float, like=seconds))
        index = place.astype(np.int64)
        share, (constant, linear, square, cube) = place - index, terms[:, :, index]
        values: np.ndarray = constant + share * (linear + share * (square + share * cube))
        return values


class RateIntegral:
    """The integral of a keyed rate. Birth n falls where it has grown by n."""

    def __init__(self, rate: Keyframes[float]) -> None:
        keys: Sequence[Keyframe[float]] = rate.straightened().keys
        if rate.period is None:
            keys = (keys[0]._replace(time=min(keys[0].time, 0) - 1), *keys)
        times, rates = np.array([key[:2] for key in keys]).T
        spans = np.diff(times)
        counts = np.concatenate([[0], np.cumsum(spans * (rates[:-1] + rates[1:]) / 2)])
        slopes = np.append(np.diff(rates) / np.where(spans > 0, spans, np.inf), 0)
        self._table, self._period = np.array([times, counts, rates, slopes]), rate.period
        self._per_period = max(float(counts[-1]), WHOLE)

    def births(self, since: np.ndarray, until: np.ndarray) -> np.ndarray:
        counts: np.ndarray = self._total(until) - self._total(since) + WHOLE
        return counts.astype(np.int64)

    def moments(self, since: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """Returns the seconds from `since` to each of the numbered births."""
        table, wanted = np.array(self._table, like=since), self._total(since) + (numbers - WHOLE)
        if self._period is not None:
            cycles = np.floor(wanted / self._per_period)
            wanted, since = wanted - cycles * self._per_period, since - cycles * self._period
        time, count, rate, slope = table[:, np.maximum(table[1].searchsorted(wanted) - 1, 0)]
        left = wanted - count
        final = np.sqrt(np.maximum(rate * rate + 2 * slope * left, 0))
        seconds: np.ndarray = time + 2 * left / np.maximum(rate + final, 1e-30) - since
        return seconds

    def _total(self, seconds: np.ndarray) -> np.ndarray:
        table, earlier = np.array(self._table, like=seconds), seconds * 0
        if self._period is not None:
            cycles = np.floor(seconds / self._period)
            seconds, earlier = seconds - cycles * self._period, cycles * self._per_period
        index = np.maximum(table[0].searchsorted(seconds, "right") - 1, 0)
        time, count, rate, slope = table[:, index]
        span = seconds - time
        total: np.ndarray = earlier + count + span * (rate + slope * span / 2)
        return total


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
        """Adds the winds to the dynamics if they are constant. Keyed winds are left out."""
        if not self.is_keyed and self._wind == Vector():
            return dynamics
        return self._blowing(dynamics, *((CALM, CALM) if self.is_keyed else self._at(0)))

    def stretches(
        self, dynamics: Dynamics, first: int, last: int
    ) -> Iterator[tuple[Dynamics, int, int]]:
        """Splits a range of steps at the winds' keyframes, and gives each part's dynamics."""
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
    """An emitter's keyframed values, on the effect's own clock. Constant ones are None or empty."""

    values: dict[str, Timeline]  # `rate`, `speed`, `size`, `intensity` and `color`
    tally: RateIntegral | None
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
        RateIntegral(tracks["rate"]) if "rate" in tracks else None,
        None if part.strength == 1 else Timeline(part.strength),
        [tuple(Timeline(delayed(value, -part.start)) for value in link) for link in links],
        Winds(emitter, part),
    )


def _revised(record: R, **values: Any) -> R:
    stated = {name: vars(record)[name] for name in record.dtype.names or () if name in vars(record)}
    return type(record)(**stated | values)
