"""A preset in, facts about its family tree of emitters out: who starts, and how long lines last."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset

Family = Mapping[str, list[str]]  # each emitter's children


def children(preset: Preset) -> dict[str, list[str]]:
    """The emitters that each emitter's particles carry, in the file's order."""
    family: dict[str, list[str]] = {name: [] for name in preset.emitters}
    for name, emitter in preset.emitters.items():
        for parent in emitter.parent:
            if parent in family:
                family[parent].append(name)
    return family


def descendants(family: Family, names: Iterable[str]) -> set[str]:
    """Everything below these emitters. One in a cycle is its own descendant."""
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        fresh = set(family.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found


def started_by_root(preset: Preset) -> set[str]:
    """Emitters with no parent; and of each cycle that nothing feeds, the first with `generations`."""
    family = children(preset)
    started = {name for name, emitter in preset.emitters.items() if not emitter.parent}
    for name, emitter in preset.emitters.items():
        if emitter.parent and emitter.generations is not None:
            below = descendants(family, [name])
            above = {other for other in family if name in descendants(family, [other])}
            if name in below and above <= below and not above & started:
                started.add(name)
    return started


def living(preset: Preset) -> Preset:
    """The preset without disabled emitters, those that they alone feed, and their lights."""
    family = {
        name: [child for child in below if preset.emitters[child].enabled]
        for name, below in children(preset).items()
    }
    roots = {name for name in started_by_root(preset) if preset.emitters[name].enabled}
    alive = roots | descendants(family, roots)
    emitters = {
        name: emitter.replace(parent=tuple(p for p in emitter.parent if p in alive))
        for name, emitter in preset.emitters.items()
        if name in alive
    }
    lights = {
        name: light
        for name, light in preset.lights.items()
        if light.emitter is None or light.emitter in alive
    }
    return preset.replace(emitters=emitters, lights=lights)


def longest_life(emitter: Emitter) -> float:
    """Seconds. A sheet's tongues stretch some lives."""
    return emitter.lifetime.high * (math.exp(2 * emitter.sheet.tongues) if emitter.sheet else 1)


def last_birth(emitter: Emitter, parent_life: float) -> float:
    """Seconds from a parent's birth to the last birth that it can cause; -inf if it causes none."""
    if emitter.on != "birth":
        return parent_life + emitter.start if parent_life < math.inf else math.inf
    if emitter.rate > 0:
        return min(parent_life, math.inf if emitter.stop is None else emitter.stop)
    return min(parent_life, emitter.start) if emitter.burst.high > 0 else -math.inf


def most_passes(preset: Preset) -> int:
    """How often a lineage may pass through emitters that have `generations`."""
    return max((emitter.generations or 0 for emitter in preset.emitters.values()), default=0)


def reach(preset: Preset) -> dict[str, float]:
    """By emitter, the most seconds from a particle's birth until it and its descendants are gone."""
    family = children(preset)
    spans: dict[str, float] = {}

    # `spans` holds the answers for a lineage with one more pass behind it.
    for passes in range(most_passes(preset), -1, -1):

        @cache
        def span(name: str, passes: int = passes, later: Mapping[str, float] = spans) -> float:
            life = longest = longest_life(preset.emitters[name])
            for child in family[name]:
                emitter = preset.emitters[child]
                delay = last_birth(emitter, life)
                if delay < 0:
                    continue
                if emitter.generations is None:
                    longest = max(longest, delay + span(child))
                elif passes < emitter.generations:
                    longest = max(longest, delay + later[child])
            return longest

        # A particle of an emitter with `generations` has made one pass already.
        spans = {
            name: spans[name] if passes == 0 and emitter.generations else span(name)
            for name, emitter in preset.emitters.items()
        }
    return spans


def last_death(preset: Preset) -> float:
    """The time by which every particle is gone; inf for a continuous effect."""
    spans = reach(preset)
    ends = [0.0]
    for name in started_by_root(preset):
        birth = last_birth(preset.emitters[name].replace(on="birth"), math.inf)
        if birth >= 0:
            ends.append(birth + spans[name])
    return max(ends)
