"""Reads curves of numbers or colours over a particle's life."""

from itertools import pairwise
from typing import TypeVar

from firesim.preset.kinds.colors import OneColor
from firesim.preset.kinds.numbers import Number
from firesim.preset.reading import (
    JsonSchema,
    Kind,
    Mistake,
    Place,
    any_schema,
    list_schema,
    pair_schema,
)
from firesim.preset.values import Color
from firesim.wording import quoted

T = TypeVar("T")
MOST_STOPS = 32
LARGEST_MULTIPLIER = 1e6


class Stops(Kind[tuple[tuple[float, T], ...]]):
    """`[[time, value], ...]` in order of time."""

    def __init__(self, time: Number, value: Kind[T], most: int) -> None:
        self.time, self.value, self.most = time, value, most

    def read(self, value: object, place: Place) -> tuple[tuple[float, T], ...]:
        stops = []
        for stop in self.items(value, 1, self.most):
            if not isinstance(stop, list | tuple) or len(stop) != 2:
                raise self.refusal(value)
            time = read_part("a time", self.time, stop[0], place)
            stops.append((time, read_part("a value", self.value, stop[1], place)))
        for (earlier, _), (later, _) in pairwise(stops):
            if later < earlier:
                raise Mistake(f"has the time {later:g} after {earlier:g}. Put the times in order.")
        return tuple(stops)

    def schema(self) -> JsonSchema:
        return list_schema(pair_schema(self.time.schema(), self.value.schema()), 1, self.most)


class LifeStops(Stops[T]):
    """Stops from birth at 0 to death at 1. Bare values are evenly spaced."""

    def __init__(self, value: Kind[T]) -> None:
        super().__init__(Number(0, 1), value, MOST_STOPS)

    def read(self, value: object, place: Place) -> tuple[tuple[float, T], ...]:
        stops = self.items(value, 1, self.most)
        if not any(isinstance(stop, list | tuple) for stop in stops):
            stops = [(index / max(len(stops) - 1, 1), stop) for index, stop in enumerate(stops)]
        return super().read(stops, place)

    def schema(self) -> JsonSchema:
        return any_schema(list_schema(self.value.schema(), 1, self.most), super().schema())


class LifeCurve(LifeStops[float]):
    def __init__(self, signed: bool = True) -> None:
        super().__init__(Number(-LARGEST_MULTIPLIER if signed else 0, LARGEST_MULTIPLIER))

    def describe(self) -> str:
        return "a curve such as [0, 1, 0] or [[0, 0], [0.1, 1], [1, 0]]"


class LifeRamp(LifeStops[Color]):
    def __init__(self) -> None:
        super().__init__(OneColor())

    def describe(self) -> str:
        return 'a curve of colours such as ["white", "red"] or [[0, "white"], [0.2, "red"]]'


def read_part(name: str, kind: Kind[T], value: object, place: Place) -> T:
    try:
        return kind.read(value, place)
    except Mistake as mistake:
        example = "" if mistake.better is None else f" Write it as {quoted(mistake.better)}."
        raise Mistake(f"has {name} that {mistake}{example}") from None
