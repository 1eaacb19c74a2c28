"""Numbers the components and tags, and keeps an `Archetype` for each set of them."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

Integers = np.ndarray[Any, np.dtype[np.int64]]  # numpy.typing takes 2 ms to import

# Number 0 is a nameless component that every particle has. A row of it is a particle's place
# among all particles, which is the nearest thing to an id and never leaves this package.
PLACE = 0


class Rule(NamedTuple):
    """Gives a derived tag to each particle that has all of `has` and none of `lacks`."""

    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


class Archetype(NamedTuple):
    """One set of components, its derived tags included."""

    serial: int
    numbers: dict[str, int]  # of its own components only
    footprint: Integers  # the rows that one particle takes in each component: 1 or 0


class Catalogue:
    """Every declared name, and every set of them that has been asked for."""

    def __init__(
        self, components: Iterable[str], tags: Iterable[str], derived: Mapping[str, Rule]
    ) -> None:
        self.numbers: dict[str, int] = {}
        for name in (*_names(components), *_names(tags), *derived):
            if name in self.numbers:
                raise ValueError(f"{name!r} is declared twice; give each component its own name")
            self.numbers[name] = len(self.numbers) + 1
        self.width = len(self.numbers) + 1
        self.archetypes: list[Archetype] = []
        self._archetype_by_set: dict[frozenset[str], Archetype] = {}
        self._rules = self._in_order_of_need(derived)

    def number(self, name: str) -> int:
        try:
            return self.numbers[name]
        except KeyError:
            known = ", ".join(self.numbers)
            raise ValueError(f"there is no component {name!r}; there are: {known}") from None

    def archetype(self, components: Iterable[str]) -> Archetype:
        given = frozenset(_names(components))
        if given not in self._archetype_by_set:
            archetype = self._new_archetype(given)
            self._archetype_by_set[given] = archetype
            self.archetypes.append(archetype)
        return self._archetype_by_set[given]

    def _new_archetype(self, given: frozenset[str]) -> Archetype:
        if not given:
            raise ValueError("a particle needs at least one component or tag")
        numbers = {name: self.number(name) for name in sorted(given)}
        for tag, rule in self._rules.items():
            if tag in given:
                raise ValueError(f"{tag!r} is a derived tag; leave it out, and its rule applies it")
            if numbers.keys() >= set(rule.has) and numbers.keys().isdisjoint(rule.lacks):
                numbers[tag] = self.numbers[tag]
        footprint = np.zeros(self.width, np.int64)
        footprint[[PLACE, *numbers.values()]] = 1
        return Archetype(len(self.archetypes), numbers, footprint)

    def _in_order_of_need(self, derived: Mapping[str, Rule]) -> dict[str, Rule]:
        """Puts each rule after the rules of the derived tags that it mentions."""
        needs = {tag: (*_names(rule.has), *_names(rule.lacks)) for tag, rule in derived.items()}
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            cycle = " -> ".join(error.args[1])
            raise ValueError(f"the rules of derived tags form a cycle: {cycle}") from None
        for name in order:
            self.number(name)
        return {name: derived[name] for name in order if name in derived}


def _names(names: Iterable[str]) -> Iterable[str]:
    """Refuses a lone string, which would otherwise be read letter by letter."""
    if isinstance(names, str):
        raise TypeError(f"expected several names; for just one, write ({names!r},)")
    return names
