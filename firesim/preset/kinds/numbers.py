"""Reads numbers, and the ranges from which particles draw them."""

import math
from numbers import Integral, Real
from typing import TypeVar

from firesim.errors import amount, quoted
from firesim.preset.kinds.words import Choice
from firesim.preset.reading import Kind, Mistake, Place, any_of, list_of, typed
from firesim.preset.values import Span

NumberT = TypeVar("NumberT", int, float)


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
