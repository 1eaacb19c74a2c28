"""The particles that carry an emitter in; the exact moments of the births that they owe out.

Times are in steps and in double precision, counted from each carrier's own birth. They follow
from ages alone, so one long stretch of steps gives the same births as many short ones.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firesim.effect.clock import SLACK
from firesim.effect.compile import Source
from firesim.effect.components import BORN, END, HIT, KEY, LEAD, Particles
from firesim.maths.random import Key, descend, hashed, slot

BATCH = 1 << 19  # births worked out at a time, which bounds memory
CHANCE, BURST, LIFETIME = slot("chance"), slot("burst"), slot("lifetime")


class Due(NamedTuple):
    """One entry a birth."""

    carrier: np.ndarray  # its index in the run of carriers
    key: Key  # of the emitter, as that carrier holds it
    number: np.ndarray  # from 1 for a rate, and from -1 downwards for a burst
    event: np.ndarray  # the carrier's age when it set the birth off
    delay: float  # from then to the birth


class Carriers(NamedTuple):
    """A run that carries emitters, with its ages at the end of a step."""

    particles: Particles
    age: np.ndarray
    end: np.ndarray
    is_root: bool


def carriers(particles: Particles, step: int, is_root: bool) -> Carriers:
    lead = particles.body[LEAD].astype(float)
    age = lead + (step - particles.identity[BORN].view(np.int32))
    end = particles.lifetime[END].astype(float) if particles.lifetime.size else age * 0 + math.inf
    return Carriers(particles, age, end, is_root)


def word(value: int) -> np.ndarray:
    return np.array([value & 0xFFFFFFFF], np.uint32)


def drawn(key: Key, address: int) -> np.ndarray:
    """The same as a kernel's `uniform`."""
    shares: np.ndarray = (hashed(key, word(address)) >> 8) * 2.0**-24
    return shares


def held_keys(source: Source, parents: Particles, rows: np.ndarray) -> Key:
    identity = parents.identity
    return descend((identity[KEY, rows], identity[KEY + 1, rows]), word(slot(source.name)))


def due(source: Source, parents: Carriers, steps: float) -> Iterator[tuple[int, Iterator[Due]]]:
    """The births of the last `steps`: first of bursts, then of the rate, each with its count."""
    emitter, rate = source.emitter, source.clock.rate
    start = emitter.start * rate
    now, before, end = parents.age + SLACK, parents.age + SLACK - steps, parents.end
    if emitter.generations:
        end = np.where(parents.particles.emitter[0] < emitter.generations, end, -1)
    on = "birth" if parents.is_root else emitter.on
    if emitter.burst.high:
        moments = {"birth": start, "death": end}.get(on)
        event = now * 0 + (parents.particles.contact[HIT] if moments is None else moments)
        slack = 1e-3 if on == "hit" else 0  # a hit's age was summed in single precision
        rows = (
            (before - slack < event) & (event <= now + slack) & (event >= 0) & (event <= end)
        ).nonzero()[0]
        if len(rows):
            key, delay = held_keys(source, parents.particles, rows), 0 if on == "birth" else start
            if on == "hit":
                key = descend(key, event[rows].astype(np.float32).view(np.uint32))
            low, high = emitter.burst
            counts = int(low) + (drawn(key, BURST) * (high - low + 1)).astype(np.int64)
            yield _listed(source, rows, key, counts, counts * 0, event[rows], delay)
    if emitter.rate:
        last = np.minimum(end, math.inf if emitter.stop is None else emitter.stop * rate) + SLACK
        so_far, by_now = (
            (np.maximum(np.minimum(age, last) - start, 0) * (emitter.rate / rate)).astype(np.int64)
            for age in (before, now)
        )
        if len(rows := (by_now > so_far).nonzero()[0]):
            key = held_keys(source, parents.particles, rows)
            yield _listed(source, rows, key, (by_now - so_far)[rows], so_far[rows], None, 0)


def _listed(
    source: Source,
    rows: np.ndarray,
    key: Key,
    counts: np.ndarray,
    earlier: np.ndarray,
    events: np.ndarray | None,
    delay: float,
) -> tuple[int, Iterator[Due]]:
    """Count, prefix sum, fill. A rate has no `events`: birth n falls at start + n / rate."""
    emitter, rate = source.emitter, source.clock.rate
    if emitter.chance < 1:
        counts = counts * (drawn(key, CHANCE) < emitter.chance)
    ends = counts.cumsum()
    total, shifts = int(ends[-1]), earlier + counts - ends + 1

    def batches() -> Iterator[Due]:
        size = max(BATCH // (source.seats.shape[1] if source.weave else 1), 1)
        for first in range(0, total, size):
            index = np.arange(first, min(first + size, total))
            owner = ends.searchsorted(index, "right")
            number, keys = index + shifts[owner], (key[0][owner], key[1][owner])
            if events is None:
                yield Due(
                    rows[owner],
                    keys,
                    number,
                    emitter.start * rate + number * (rate / emitter.rate),
                    0,
                )
            else:
                yield Due(rows[owner], keys, -number, events[owner], delay)

    return total, batches()


class Berths:
    """The births of an emitter with a `capacity`, whose one carrier is the root.

    Birth n takes berth n mod capacity, at its usual time or when that berth's last holder dies.
    That needs hashed lifetimes but no particles, so skipped ones cost little and change nothing.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._size = source, source.emitter.capacity or 0
        self._numbers = np.arange(1, self._size + 1)
        self._times = self._usual(self._numbers)

    def _usual(self, numbers: np.ndarray) -> np.ndarray:
        emitter = self._source.emitter
        times: np.ndarray = (emitter.start + numbers / emitter.rate) * self._source.clock.rate
        return times

    def due(self, root: Carriers, steps: float) -> Iterator[tuple[int, Iterator[Due]]]:
        source, emitter, rate = self._source, self._source.emitter, self._source.clock.rate
        now, (low, high) = root.age[0] + SLACK, emitter.lifetime
        until = now if emitter.stop is None else min(now, emitter.stop * rate + SLACK)
        key, found = held_keys(source, root.particles, np.zeros(1, np.int64)), []
        while len(berths := (self._times <= until).nonzero()[0]):
            times, numbers = self._times[berths], self._numbers[berths]
            if (wanted := times > now - steps).any():
                found.append((times[wanted], numbers[wanted]))
            shares = drawn(descend(key, numbers.astype(np.uint32)), LIFETIME)
            lives = (low + shares * (high - low) if high > low else high) * rate
            self._numbers[berths] += self._size
            self._times[berths] = np.maximum(
                times + np.maximum(lives, 1), self._usual(numbers + self._size)
            )
        if found:
            times, numbers = map(np.concatenate, zip(*found, strict=True))
            order, owner = np.lexsort((numbers, times)), numbers * 0
            keys = key[0][owner], key[1][owner]
            yield len(order), iter([Due(owner, keys, numbers[order], times[order], 0)])
