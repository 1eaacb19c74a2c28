"""Reads curves over a particle's life, and keyframes: `[[seconds, value, "smooth"], ...]`."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeGuard, TypeVar

from firesim.errors import quoted
from firesim.preset.keyframes import EASINGS, Keyframe, Keyframes
from firesim.preset.kinds.colors import OneColor
from firesim.preset.kinds.numbers import Number
from firesim.preset.kinds.vectors import Point
from firesim.preset.kinds.words import Choice
from firesim.preset.reading import Kind, Mistake, Place, any_of, list_of
from firesim.preset.values import Color, Move

T = TypeVar("T")
MOST_STOPS = 32
LARGEST_MULTIPLIER = 1e6
MOST_KEYFRAMES = 1024
TIME, EASING = Number(0, 1e6), Choice(*EASINGS)
JUMP = 1e-6  # seconds that a held `move` takes to jump, which it does just before its keyframe


class Stops(Kind[tuple[tuple[float, T], ...]]):
    """`[[time, value], ...]` from birth at 0 to death at 1. Bare values are evenly spaced."""

    time = Number(0, 1)

    def __init__(self, value: Kind[T]) -> None:
        self.value = value
        forms = value.schema, list_of([self.time.schema, value.schema], 2, 2)
        self.schema = any_of(*(list_of(form, 1, MOST_STOPS) for form in forms))

    def read(self, value: object, place: Place) -> tuple[tuple[float, T], ...]:
        given, stops = self.items(value, 1, MOST_STOPS), []
        if not any(isinstance(stop, list | tuple) for stop in given):
            given = [(index / max(len(given) - 1, 1), stop) for index, stop in enumerate(given)]
        for stop in given:
            if not isinstance(stop, list | tuple) or len(stop) != 2:
                raise self.refusal(value)
            time = read_part("a time", self.time, stop[0], place)
            stops.append((time, read_part("a value", self.value, stop[1], place)))
        for early, late in pairwise(stops):
            _check_order(early[0], late[0])
        return tuple(stops)


class LifeCurve(Stops[float]):
    description = "a curve such as [0, 1, 0] or [[0, 0], [0.1, 1], [1, 0]]"

    def __init__(self, signed: bool = True) -> None:
        super().__init__(Number(-LARGEST_MULTIPLIER if signed else 0, LARGEST_MULTIPLIER))


class LifeRamp(Stops[Color]):
    description = 'a curve of colours such as ["white", "red"] or [[0, "white"], [0.2, "red"]]'

    def __init__(self) -> None:
        super().__init__(OneColor())


def read_part(name: str, kind: Kind[T], value: object, place: Place) -> T:
    try:
        return kind.read(value, place)
    except Mistake as mistake:
        example = "" if mistake.better is None else f" Write it as {quoted(mistake.better)}."
        raise Mistake(f"has {name} that {mistake}{example}") from None


def has_keyframes(value: object) -> TypeGuard[Sequence[Any]]:
    """Whether a value is written as keyframes are: a list that starts with a list."""
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], list | tuple)


class Keyed(Kind[T]):
    """A value of another kind, or keyframes of such values.

    Its table's attribute is always one value, which `typical` picks. `Table.keyframes` has them
    all. `each` is the kind of a keyframe's value, if that is narrower.
    """

    def __init__(
        self,
        kind: Kind[T],
        typical: Callable[[list[T]], T] = lambda values: values[0],
        each: Kind[T] | None = None,
    ) -> None:
        self.kind, self.typical, self.each = kind, typical, each or kind
        keyframe = list_of([TIME.schema, self.each.schema, EASING.schema], 2, 3)
        self.keyframes_schema = list_of(keyframe, 1, MOST_KEYFRAMES)
        self.schema = any_of(kind.schema, self.keyframes_schema)
        self.description = f"{self.kind.description}; or keyframes"

    def read(self, value: object, place: Place) -> Any:
        if not has_keyframes(value):
            return self.kind.read(value, place)
        keys = tuple(self._keyframe(item, place) for item in self.items(value, 1, MOST_KEYFRAMES))
        for early, late in pairwise(keys):
            if late.time == early.time:
                hint = 'Give each its own time; for a jump, end the later one with "hold".'
                raise Mistake(f"has two keyframes at {late.time:g} s. {hint}")
            _check_order(early.time, late.time)
        return self.joined(keys)

    def joined(self, keys: tuple[Keyframe[T], ...]) -> object:
        values = [key.value for key in keys]
        return Keyframes(keys, self.typical(values)) if len(set(values)) > 1 else values[0]

    def _keyframe(self, item: object, place: Place) -> Keyframe[T]:
        if not isinstance(item, list | tuple) or len(item) not in (2, 3):
            form = '[seconds, value] or [seconds, value, "smooth"]'
            raise Mistake(f"has the keyframe {quoted(item)}. Write each as {form}.")
        time, value, easing = (*item, EASINGS[0])[:3]
        return Keyframe(
            read_part("a time", TIME, time, place),
            read_part("a value", self.each, value, place),
            read_part("an easing", EASING, easing, place),
        )


class Moves(Keyed[Any]):
    """Keyframes of a point and nothing else, as the corners of a path that is straight between."""

    def __init__(self, limit: float) -> None:
        super().__init__(Point(limit))
        self.description = "keyframes such as [[0, { x = -100 }], [2, { x = 100 }]]"
        self.schema = self.keyframes_schema

    def read(self, value: object, place: Place) -> Move:
        if not has_keyframes(value):
            raise self.refusal(value)
        move: Move = super().read(value, place)
        return move

    def joined(self, keys: tuple[Keyframe[Any], ...]) -> Move:
        corners: list[Any] = [
            [key.time, key.value] for key in Keyframes(keys, None).straightened().keys
        ]
        for early, late in pairwise(corners):
            if early[0] == late[0]:
                early[0], late[0] = late[0] - 2 * JUMP, late[0] - JUMP
        return tuple((time, offset) for time, offset in corners)


def _check_order(earlier: float, later: float) -> None:
    if later < earlier:
        raise Mistake(f"has the time {later:g} after {earlier:g}. Put the times in order.")
