"""Reads numbers, the ranges from which particles draw them, and vectors: `{ x = 10, y = -20 }`."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TypeVar

from firesim.errors import amount, quoted
from firesim.preset.kinds.words import Choice
from firesim.preset.record import Kind, Mistake, Place, any_of, list_of, table_of, typed
from firesim.preset.values import Span, Vector, VectorSpan

NumberT = TypeVar("NumberT", int, float)

T = TypeVar("T")
AXES = ("x", "y", "z")
MOST_POINTS = 1024
COMPASS = {
    "up": Vector(y=1.0),
    "down": Vector(y=-1.0),
    "left": Vector(x=-1.0),
    "right": Vector(x=1.0),
}


class Bounded(Kind[NumberT]):
    """A finite number between inclusive limits."""

    noun: str
    json_type: str

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high
        self.limits = f"from {amount(low)} to {amount(high)}"
        self.description = f"{self.noun} {self.limits}" if low < high else amount(low)
        self.schema = typed(self.json_type, minimum=low, maximum=high)

    def checked(self, value: object) -> float:
        """Whole numbers stay `int`, since a seed has more digits than a float holds."""
        if isinstance(value, bool) or not isinstance(value, Real):
            raise self.refusal(value, _unquoted(value))
        number = int(value) if isinstance(value, Integral) else float(value)
        if isinstance(number, float) and not math.isfinite(number):
            raise Mistake(f"must be a finite number, not {number}.")
        if not self.low <= number <= self.high:
            raise Mistake(f"must be {self.limits}, not {quoted(number)}.")
        return number


class Number(Bounded[float]):
    noun, json_type = "a number", "number"

    def read(self, value: object, place: Place) -> float:
        return float(self.checked(value))


class Whole(Bounded[int]):
    """A whole number, however it is spelt: `1e3` and `60.0` serve."""

    noun, json_type = "a whole number", "integer"

    def read(self, value: object, place: Place) -> int:
        number = self.checked(value)
        if number != int(number):
            raise self.refusal(value)
        return int(number)


class Range(Kind[Span]):
    """A constant, or `[low, high]` in either order."""

    element: type[Number | Whole] = Number

    def __init__(self, low: float, high: float) -> None:
        self.number = self.element(low, high)
        self.description = f"{self.number.noun} or range {self.number.limits}"
        self.schema = any_of(self.number.schema, list_of(self.number.schema, 1, 2))

    def read(self, value: object, place: Place) -> Span:
        if isinstance(value, Real):
            value = (value, value)
        if not isinstance(value, list | tuple) or len(value) not in (1, 2):
            raise self.refusal(value, _unquoted(value))
        ends = [self.number.read(end, place) for end in value]
        return Span(min(ends), max(ends))


class WholeRange(Range):
    element = Whole


class Lifetime(Range):
    """A range of seconds, or "forever", which is `Span(inf, inf)`."""

    def __init__(self, longest: float) -> None:
        super().__init__(0, longest)
        self.description = f'{self.description}, or "forever"'
        self.schema = any_of(self.schema, Choice("forever").schema)

    def read(self, value: object, place: Place) -> Span:
        if isinstance(value, str) and value.lower() == "forever":
            return Span(math.inf, math.inf)
        if isinstance(value, float) and value == math.inf:
            raise self.refusal(value, "forever")
        return super().read(value, place)


def _unquoted(value: object) -> float | None:
    """The number in a string such as "50"."""
    try:
        number = float(value) if isinstance(value, str) else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None


class Point(Kind[Vector]):
    description = "a vector"

    def __init__(self, limit: float) -> None:
        self.axis = Number(-limit, limit)
        self.schema = table_of(dict.fromkeys(AXES, self.axis.schema))

    def read(self, value: object, place: Place) -> Vector:
        return Vector(*_axes(self, self.axis, value, place))


class Direction(Point):
    """A vector of any length but 0, or a word; resolved to length 1."""

    words = Choice(*COMPASS)

    def __init__(self) -> None:
        super().__init__(1e9)
        self.description = f"a vector, {self.words.description}"
        self.schema = any_of(self.schema, self.words.schema)

    def read(self, value: object, place: Place) -> Vector:
        if isinstance(value, str):
            return COMPASS[self.words.read(value, place)]
        vector = super().read(value, place)
        length = math.hypot(*vector)
        if length == 0:
            raise Mistake('has no length, so it points nowhere. Give an axis, or a word like "up".')
        return Vector(*(axis / length for axis in vector))


class PointRange(Kind[VectorSpan]):
    """A vector whose axes may be ranges. With `or_number`, one number or range serves them all."""

    def __init__(self, limit: float, or_number: bool = False) -> None:
        self.axis = Range(-limit, limit)
        self.or_number = or_number
        self.description = "a vector of numbers or ranges"
        self.schema = table_of(dict.fromkeys(AXES, self.axis.schema))
        if or_number:
            self.description = f"a number, a range or {self.description}"
            self.schema = any_of(self.schema, self.axis.schema)

    def read(self, value: object, place: Place) -> VectorSpan:
        is_triple = isinstance(value, list | tuple) and len(value) == len(AXES)
        if self.or_number and not isinstance(value, Mapping) and not is_triple:
            value = dict.fromkeys(AXES, value)
        return VectorSpan(*_axes(self, self.axis, value, place))


class Points(Kind[tuple[Vector, ...]]):
    description = f"a list of up to {MOST_POINTS} vectors"

    def __init__(self, limit: float) -> None:
        self.point = Point(limit)
        self.schema = list_of(self.point.schema, 0, MOST_POINTS)

    def read(self, value: object, place: Place) -> tuple[Vector, ...]:
        points = self.items(value, 0, MOST_POINTS)
        if not all(isinstance(point, Mapping) for point in points):
            better = [with_axes(point) or point for point in points]
            raise self.refusal(value, better if all(isinstance(p, dict) for p in better) else None)
        return tuple(self.point.read(point, place) for point in points)


def with_axes(value: object) -> dict[str, object] | None:
    """The vector that a list such as `[0, -220]` stands for."""
    if isinstance(value, list | tuple) and len(value) in (2, 3):
        return dict(zip(AXES, value, strict=False))
    return None


def _axes(vector: Kind[object], axis: Kind[T], value: object, place: Place) -> list[T]:
    if better := with_axes(value):
        raise Mistake("is a vector, which names its axes.", better)
    if not isinstance(value, Mapping):
        example = "such as { x = 10, y = -20 }"
        raise Mistake(f"must be {vector.description}, {example}; not {quoted(value)}.")
    for name in value:
        if name not in AXES:
            raise Mistake(f"has no axis {quoted(name)}. Use x, y or z.")
    try:
        return [axis.read(value.get(name, 0), place) for name in AXES]
    except Mistake as mistake:
        raise Mistake(f"has an axis that {mistake}") from None
