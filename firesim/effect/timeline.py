"""Keyframes in; their values, or a rate's count of births, at a whole array of times out.

The times may be a GPU's array, so each table is made `like` them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from firesim.preset.keyframes import Keyframe, Keyframes

REACHED = 1e-7  # seconds; a birth's time is good to about this, and so near a keyframe is at it
WHOLE = 1e-6  # births; a count this close to the next whole number has reached it
# The share of the way that a value has come, as coefficients of x, x^2 and x^3.
CUBICS = {"linear": (1, 0, 0), "smooth": (0, 3, -2), "hold": (0, 0, 0)}


class Timeline:
    """Any value, keyed or not. `numbers` turns it into the rows of the result."""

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
        """A row for each number, and a column for each time."""
        times, terms = (np.array(table, like=seconds) for table in (self._times, self._terms))
        seconds = seconds + REACHED
        if self._period is not None:
            seconds = self._times[0] + (seconds - self._times[0]) % self._period
        place = np.interp(seconds, times, np.arange(len(times), dtype=float, like=seconds))
        index = place.astype(np.int64)
        share, (constant, linear, square, cube) = place - index, terms[:, :, index]
        values: np.ndarray = constant + share * (linear + share * (square + share * cube))
        return values


class Tally:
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
        """The seconds from `since` to each of these births."""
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
