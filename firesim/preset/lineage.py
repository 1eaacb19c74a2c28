"""Analyses a preset's family tree of emitters: which ones start, and how long descendants last."""

import math
from collections.abc import Iterable, Mapping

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


def cycles(family: Family) -> list[list[str]]:
    """The groups of emitters in which each descends from every other, in the file's order."""
    below = {name: descendants(family, [name]) for name in family}
    groups = (
        tuple(other for other in family if other in below[name] and name in below[other])
        for name in family
        if name in below[name]
    )
    return [list(group) for group in dict.fromkeys(groups)]


def started_by_root(preset: Preset) -> set[str]:
    """Emitters with no parent, and the first with `generations` in each cycle that none feeds."""
    emitters = preset.emitters
    started = {name for name, emitter in emitters.items() if not emitter.parent}
    for cycle in cycles(children(preset)):
        if {parent for name in cycle for parent in emitters[name].parent} <= set(cycle):
            started.update([name for name in cycle if emitters[name].generations][:1])
    return started


def parents_first(preset: Preset) -> list[str]:
    """The emitters, each after its parents; but one with `generations` may come before them."""
    order: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in order:
            emitter = preset.emitters[name]
            for parent in () if emitter.generations else emitter.parent:
                visit(parent)
            order[name] = None

    for name in preset.emitters:
        visit(name)
    return list(order)


def living(preset: Preset) -> Preset:
    """Removes disabled effects and emitters, with the children and lights that depend on them."""
    family = {
        name: [child for child in below if preset.emitters[child].enabled]
        for name, below in children(preset).items()
    }
    roots = {name for name in started_by_root(preset) if preset.emitters[name].enabled}
    alive = roots | descendants(family, roots)
    emitters = {
        name: _with_parents(emitter, tuple(p for p in emitter.parent if p in alive))
        for name, emitter in preset.emitters.items()
        if name in alive
    }
    lights = {
        name: light
        for name, light in preset.lights.items()
        if light.emitter in alive or light.emitter not in preset.emitters
    }
    effects = {name: effect for name, effect in preset.effects.items() if effect.enabled}
    return preset.replace(emitters=emitters, lights=lights, effects=effects)


def _with_parents(emitter: Emitter, parents: tuple[str, ...]) -> Emitter:
    """When a cycle is broken, the emitter at which the root starts it may have no parent left."""
    return emitter.replace(parent=parents, on=emitter.on if parents else "birth")


def feeders(preset: Preset) -> dict[str, Emitter]:
    """Returns the emitters that feed the fluid."""
    return {name: one for name, one in preset.emitters.items() if one.fluid and one.enabled}


def rides_fluid(emitter: Emitter, preset: Preset) -> bool:
    return emitter.flow == "fluid" and "fluid" not in preset.flows


def longest_life(emitter: Emitter, preset: Preset) -> float:
    """Returns seconds. A sheet's tongues stretch some lives, and a strength above 1 all."""
    tongues = math.exp(2 * emitter.sheet.tongues) if emitter.sheet else 1
    return emitter.lifetime.high * tongues * math.sqrt(max(preset.adjust.strength, 1))


def last_birth(emitter: Emitter, parent_life: float) -> float:
    """Seconds from a parent's birth to the last birth that it can cause; -inf if it causes none."""
    if emitter.on != "birth":
        return parent_life + emitter.start
    if emitter.rate > 0:
        return min(parent_life, math.inf if emitter.stop is None else emitter.stop)
    return min(parent_life, emitter.start) if emitter.burst.high > 0 else -math.inf


def most_passes(preset: Preset) -> int:
    """How often a lineage may pass through emitters that have `generations`."""
    return max((emitter.generations or 0 for emitter in preset.emitters.values()), default=0)


def reach(preset: Preset) -> dict[str, float]:
    """Gives each emitter's longest time from a birth until all its descendants are gone."""
    emitters, family = preset.emitters, children(preset)
    order = parents_first(preset)[::-1]
    spans: dict[str, float] = {}  # for lineages with `passes` behind them
    later: dict[str, float] = {}  # for those with one more
    for passes in range(most_passes(preset), -1, -1):
        spans, later = {}, spans
        for name in order:
            life = longest_life(emitters[name], preset)
            spans[name] = life + emitters[name].trail  # a trail outlasts its particle
            for child in family[name]:
                limit, delay = emitters[child].generations, last_birth(emitters[child], life)
                if delay >= 0 and (limit is None or passes < limit):
                    spans[name] = max(spans[name], delay + (later if limit else spans)[child])
    # A particle of an emitter with `generations` has made one pass already.
    return {name: (later if e.generations else spans)[name] for name, e in emitters.items()}


def last_death(preset: Preset) -> float:
    """The time by which every particle is gone; inf for a continuous effect."""
    spans = reach(preset)
    ends = [0.0]
    for name in started_by_root(preset):
        birth = last_birth(preset.emitters[name].replace(on="birth"), math.inf)
        if birth >= 0:
            ends.append(birth + spans[name])
    return max(ends)
