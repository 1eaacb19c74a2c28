"""Works out the exact moment of each birth that an emitter's parents are due to spawn.

Times are in steps and in double precision, counted from each parent's own birth. They follow
from ages alone, so one long stretch of steps gives the same births as many short ones.

The arrays may be a GPU's, which do not mix with numpy's: so each new one is made `like` another.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.clock import SLACK, Clock
from firesim.effect.compile import Source
from firesim.effect.components import Particles
from firesim.maths.random import Key, descend, hashed, slot

BATCH = 1 << 19  # births worked out at a time, which bounds memory
ROUNDING = 0.01  # steps, of an age in single precision
CHANCE, BURST, LIFETIME = slot("chance"), slot("burst"), slot("lifetime")


class Due(NamedTuple):
    """Births that are due, with one entry for each."""

    parent: np.ndarray  # its index in the run of parents
    key: Key  # of the emitter, as that parent holds it
    number: np.ndarray  # from 1 for a rate, and from -1 downwards for a burst
    event: np.ndarray  # the parent's age when it set the birth off
    delay: float  # from then to the birth
    site: np.ndarray | None = None  # its index among the emitter's sites, if there are any


class Parents(NamedTuple):
    """A run that carries emitters, with its ages at the end of a step."""

    particles: Particles
    age: np.ndarray
    end: np.ndarray
    is_root: bool


def parents_in(particles: Particles, step: int, is_root: bool) -> Parents:
    age = particles.body.lead.astype(float) + (step - particles.identity.born.view(np.int32))
    end = particles.lifetime.end.astype(float) if len(particles.lifetime) else age + math.inf
    return Parents(particles, age, end, is_root)


def birth_times(born: np.ndarray, lead: np.ndarray, clock: Clock) -> np.ndarray:
    """Converts births to seconds on the effect's clock; in a loop, within the period."""
    steps = born.view(np.int32).astype(np.int64) % clock.period
    seconds: np.ndarray = (steps - lead.astype(float)) * clock.tick
    return seconds


def expired(particles: Particles, step: int, lingering: float) -> np.ndarray:
    """The rows of those that had been dead for `lingering` steps by the end of `step`."""
    age = (step - particles.identity.born.view(np.int32)).astype(np.float32) + particles.body.lead
    rows: np.ndarray = (age - (lingering + ROUNDING) > particles.lifetime.end).nonzero()[0]
    return rows


def word(value: int) -> np.ndarray:
    return np.array(value & 0xFFFFFFFF, np.uint32)


def drawn(key: Key, address: int) -> np.ndarray:
    """Draws the same random number as a kernel's `uniform`."""
    shares: np.ndarray = (hashed(key, word(address)) >> 8) * 2.0**-24
    return shares


def held_keys(source: Source, parents: Particles, rows: np.ndarray) -> Key:
    identity = parents.identity
    return descend((identity.key_low[rows], identity.key_high[rows]), word(slot(source.own_name)))


def due(source: Source, parents: Parents, steps: float) -> Iterator[tuple[int, Iterator[Due]]]:
    """The births of the last `steps`: first of bursts, then of the rate, each with its count."""
    emitter, rate = source.emitter, source.clock.rate
    start = emitter.start * rate
    before, end = (now := parents.age + SLACK) - steps, parents.end
    # The root always starts a cycle; its chance is that of going round again.
    chance = 1 if parents.is_root and emitter.parent else emitter.chance
    if emitter.generations:
        end = np.where(parents.particles.emitter.passes < emitter.generations, end, -1)
    on = "birth" if parents.is_root else emitter.on
    if emitter.burst.high:
        event = end if on == "death" else parents.particles.collision.age.astype(float)
        if on == "birth":
            event = np.full_like(now, start)
        rows = ((before < event) & (event <= now)).nonzero()[0]
        if len(rows):
            rows = rows[(event[rows] >= 0) & (event[rows] <= end[rows])]
        if len(rows):
            key, delay = held_keys(source, parents.particles, rows), 0 if on == "birth" else start
            if on == "hit":
                key = descend(key, event[rows].astype(np.float32).view(np.uint32))
            low, high = emitter.burst
            counts = int(low) + (drawn(key, BURST) * (high - low + 1)).astype(np.int64)
            counts = _by_chance(counts, key, chance)
            yield _listed(source, rows, key, counts, counts * 0, event[rows], delay)
    if emitter.rate:
        stop = math.inf if emitter.stop is None else emitter.stop * rate
        last = np.minimum(end, source.last_from_root if parents.is_root else stop) + SLACK
        spans = (np.maximum(np.minimum(age, last) - start, 0) for age in (before, now))
        if tally := source.keyed.tally:
            particles = parents.particles
            since = birth_times(particles.identity.born, particles.body.lead, source.clock)
            since += emitter.start
            so_far, by_now = (tally.births(since, since + span / rate) for span in spans)
        else:
            so_far, by_now = ((span * (emitter.rate / rate)).astype(np.int64) for span in spans)

        def moment_of(parent: np.ndarray, number: np.ndarray) -> Any:
            if tally:
                return start + tally.moments(since[parent], number) * rate
            return start + number * (rate / emitter.rate)

        if len(rows := (by_now > so_far).nonzero()[0]):
            key = held_keys(source, parents.particles, rows)
            counts = _by_chance((by_now - so_far)[rows], key, chance)
            yield _listed(source, rows, key, counts, so_far[rows], moment_of, 0)


def due_at_sites(
    source: Source, roots: Parents, steps: float
) -> Iterator[tuple[int, Iterator[Due]]]:
    """The births of the last `steps` at every site, in order of time. There is one root."""
    assert source.sites
    sites, rate, tick = source.sites, source.emitter.rate, source.clock.tick
    now = (float(roots.age[0]) + SLACK) * tick
    times = now - steps * tick, min(now, source.last_from_root * tick)
    active = np.flatnonzero((sites.start < times[1]) & (sites.stop > times[0]))
    start, stop, phase = sites.start[active], sites.stop[active], sites.phase[active]
    so_far, by_now = (((np.clip(t, start, stop) - start) * rate + phase).astype(int) for t in times)
    counts = np.maximum(by_now - so_far, 0)
    if total := int(counts.sum()):
        site = active.repeat(counts)
        number = np.arange(1, total + 1) + (by_now - counts.cumsum()).repeat(counts)
        event = (sites.start[site] + (number - sites.phase[site]) / rate) / tick
        order, root = np.argsort(event, kind="stable"), np.zeros(total, int)
        key = descend(held_keys(source, roots.particles, root), site[order].astype(np.uint32))
        yield total, iter([Due(root, key, number[order], event[order], 0, site[order])])


def next_birth(source: Source, age: int) -> float:
    """Returns the earliest age at which a root of this age can next spawn."""
    emitter, rate = source.emitter, source.clock.rate
    start = emitter.start * rate
    if age < start or source.keyed.tally or emitter.capacity or source.sites:
        return start
    if not emitter.rate:
        return math.inf
    gap = rate / emitter.rate
    return start + (math.floor((age - start) / gap) + 1) * gap


def _by_chance(counts: np.ndarray, key: Key, chance: float) -> np.ndarray:
    return counts * (drawn(key, CHANCE) < chance) if chance < 1 else counts


def _listed(
    source: Source,
    rows: np.ndarray,
    key: Key,
    counts: np.ndarray,
    earlier: np.ndarray,
    events: np.ndarray | Callable[[np.ndarray, np.ndarray], np.ndarray],
    delay: float,
) -> tuple[int, Iterator[Due]]:
    """Expands each parent's count into batches of births. For a rate, `events` is a function."""
    ends = counts.cumsum()
    total, shifts = int(ends[-1]), earlier + counts - ends + 1

    def batches() -> Iterator[Due]:
        size = max(BATCH // source.per_birth, 1)
        for first in range(0, total, size):
            index = np.arange(first, min(first + size, total), like=ends)
            owner = ends.searchsorted(index, "right")
            number, keys = index + shifts[owner], (key[0][owner], key[1][owner])
            if callable(events):
                yield Due(rows[owner], keys, number, events(rows[owner], number), 0)
            else:
                yield Due(rows[owner], keys, -number, events[owner], delay)

    return total, batches()


class Slots:
    """The births of an emitter with a `capacity`, which only roots carry.

    Birth n falls at its usual time, or at death n - capacity if that is later. That needs hashed
    lifetimes but no particles, so skipped ones cost little and change nothing.
    """

    def __init__(self, source: Source, pool: Pool) -> None:
        self._source, self._arrays = source, pool.arrays
        self._rewind()

    def _rewind(self) -> None:
        size, self._reached = self._source.emitter.capacity or 0, -math.inf
        # The latest round of births, and when each slot is free after them, soonest first.
        self._numbers = self._arrays.arange(1 - size, 1)
        self._vacancies = self._times = self._arrays.full(size, -math.inf)

    def _next_round(self, key: Key) -> None:
        """Times the next `capacity` births. It iterates, since one may die and free a slot."""
        emitter, rate, size = self._source.emitter, self._source.clock.rate, len(self._numbers)
        self._numbers, (low, high) = self._numbers + size, emitter.lifetime
        shares = drawn(descend(key, self._numbers.astype(np.uint32)), LIFETIME)
        lives = np.maximum((low + shares * (high - low) if high > low else high) * rate, 1)
        usual = (emitter.start + self._numbers / emitter.rate) * rate
        deaths, tried = self._vacancies, self._times[:0]
        while not np.array_equal(times := np.maximum(usual, deaths[:size]), tried):
            tried, deaths = times, np.sort(np.concatenate([self._vacancies, times + lives]))
        self._times, self._vacancies = times, deaths[size:]

    def due(self, roots: Parents, steps: float) -> Iterator[tuple[int, Iterator[Due]]]:
        source, stop = self._source, self._source.emitter.stop
        key = held_keys(source, roots.particles, np.zeros(1, np.int64, like=roots.age))
        for root, age in enumerate(roots.age.tolist()):
            until = age if stop is None else min(age, stop * source.clock.rate)
            if found := self._between(key, age - steps + SLACK, until + SLACK):
                times, numbers = map(np.concatenate, zip(*found, strict=True))
                first = numbers * 0
                keys = key[0][first], key[1][first]
                yield len(numbers), iter([Due(first + root, keys, numbers, times, 0)])

    def _between(self, key: Key, since: float, until: float) -> list[tuple[np.ndarray, np.ndarray]]:
        """Lists the births' times and numbers. It rewinds when a loop's next root asks again."""
        if until <= since:
            return []
        if since < self._reached - SLACK:
            self._rewind()
        self._reached, found = until, []
        window = np.array([since, until], like=self._times)
        while True:
            first, last = self._times.searchsorted(window, "right").tolist()
            if first < last:
                found.append((self._times[first:last], self._numbers[first:last]))
            if last < len(self._times):
                return found
            self._next_round(key)
