"""Reads keyframes: `[[seconds, value], [seconds, value, "smooth"], ...]`."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeGuard, TypeVar

from firesim.preset.keyframes import EASINGS, Keyframe, Keyframes
from firesim.preset.kinds.curves import read_part
from firesim.preset.kinds.numbers import Number
from firesim.preset.kinds.vectors import Point
from firesim.preset.kinds.words import Choice
from firesim.preset.reading import JsonSchema, Kind, Mistake, Place, any_schema, list_schema
from firesim.preset.values import Move
from firesim.wording import quoted

T = TypeVar("T")
MOST_KEYFRAMES = 1024
TIME, EASING = Number(0, 1e6), Choice(*EASINGS)
JUMP = 1e-6  # seconds that a held `move` takes to jump, which it does just before its keyframe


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

    def read(self, value: object, place: Place) -> Any:
        if not has_keyframes(value):
            return self.kind.read(value, place)
        keys = tuple(self._keyframe(item, place) for item in self.items(value, 1, MOST_KEYFRAMES))
        for early, late in pairwise(keys):
            if late.time == early.time:
                hint = 'Give each its own time; for a jump, end the later one with "hold".'
                raise Mistake(f"has two keyframes at {late.time:g} s. {hint}")
            if late.time < early.time:
                order = f"has the time {late.time:g} after {early.time:g}"
                raise Mistake(f"{order}. Put the times in order.")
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

    def describe(self) -> str:
        return f"{self.kind.describe()}; or keyframes"

    def schema(self) -> JsonSchema:
        return any_schema(self.kind.schema(), self.keyframes_schema())

    def keyframes_schema(self) -> JsonSchema:
        items = [TIME.schema(), self.each.schema(), EASING.schema()]
        keyframe: JsonSchema = {"type": "array", "items": items, "minItems": 2, "maxItems": 3}
        return list_schema(keyframe, 1, MOST_KEYFRAMES)


class Moves(Keyed[Any]):
    """Keyframes of a point and nothing else, as the corners of a path that is straight between."""

    def __init__(self, limit: float) -> None:
        super().__init__(Point(limit))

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

    def describe(self) -> str:
        return "keyframes such as [[0, { x = -100 }], [2, { x = 100 }]]"

    def schema(self) -> JsonSchema:
        return self.keyframes_schema()
