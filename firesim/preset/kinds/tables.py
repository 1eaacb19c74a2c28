"""Reads the kinds that hold other kinds: curves over a life, keyframes, tables and lists.

A table records each key's mistake and reads on.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeGuard, TypeVar

from firesim.errors import either, nearest, quoted, suggestion, written
from firesim.preset.kinds.colors import OneColor
from firesim.preset.kinds.numbers import Number, Point, PointRange, Points
from firesim.preset.kinds.words import Choice
from firesim.preset.record import (
    REQUIRED,
    Entry,
    Fault,
    JsonSchema,
    Kind,
    Mistake,
    Place,
    Table,
    any_of,
    list_of,
    table_of,
    typed,
)
from firesim.preset.values import EASINGS, Color, Keyframe, Keyframes, Move

T = TypeVar("T")
MOST_STOPS = 32
LARGEST_MULTIPLIER = 1e6
MOST_KEYFRAMES = 1024
TIME, EASING = Number(0, 1e6), Choice(*EASINGS)
JUMP = 1e-6  # seconds that a held `move` takes to jump, which it does just before its keyframe

TableT = TypeVar("TableT", bound=Table)
FEW_KEYS = 12  # a message lists the keys of a table up to this size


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


class Optional(Kind[T | None]):
    """TOML has no null, so `false` clears a key that an extended preset has set."""

    def __init__(self, kind: Kind[T]) -> None:
        self.kind = kind
        self.description = kind.description
        self.schema = any_of(kind.schema, {"const": False})

    def read(self, value: object, place: Place) -> T | None:
        return None if value is None or value is False else self.kind.read(value, place)


class Inline(Kind[TableT]):
    """A table. With `shorthand`, a lone value stands for a table with just that key."""

    def __init__(self, table: type[TableT], shorthand: str | None = None) -> None:
        self.table, self.shorthand = table, shorthand
        self.description = "a table"
        self.schema = table_of({key: _annotated(one) for key, one in table.entries.items()})
        if shorthand:
            lone = table.entries[shorthand].kind
            self.description = f"{lone.description} or a table"
            self.schema = any_of(self.schema, lone.schema)

    def read(self, value: object, place: Place) -> TableT:
        if not isinstance(value, Mapping):
            if self.shorthand is None:
                raise self.refusal(value)
            value = {self.shorthand: value}
        stated = {}
        for key, item in value.items():
            if key not in self.table.entries:
                place.faults.append(self._unknown(str(key), place))
                continue
            kind = self.table.entries[key].kind
            try:
                stated[key] = kind.read(item, place.within(key))
            except Mistake as mistake:
                is_keyed = _wants_keyframes(kind, item)
                _note(self._unkeyed(key) if is_keyed else mistake, place.within(key))
        return self.table().restated(stated)

    def _unkeyed(self, key: str) -> Mistake:
        entries = self.table.entries
        keyed = [name for name, entry in entries.items() if isinstance(bare(entry.kind), Keyed)]
        hint = f"Those here that do: {either(keyed, 'and')}." if keyed else "Give it one value."
        if f"{key}_over_life" in entries:
            hint += f" {key}_over_life changes it over a particle's life."
        return Mistake(f"takes no keyframes. {hint}")

    def _unknown(self, key: str, place: Place) -> Fault:
        known = self.table.entries
        listing = "" if len(known) <= FEW_KEYS else "`firesim schema --markdown` lists the keys."
        owner = ".".join(place.path) or "a preset"
        if key in place.homes and "set" in known:
            hint = 'To change a key of the placed preset, use set = { "TABLE.KEY" = VALUE }.'
        elif key in place.homes:
            match = nearest(key, known, cutoff=0.85)
            alternative = f" Or did you mean {quoted(match)}?" if match else ""
            hint = f"It belongs {place.homes[key]}.{alternative}"
        else:
            hint = suggestion(key, known, listing)
        message = f"{owner} has no key {quoted(key)}. {hint}"
        return Fault((*place.path, key), message, (*place.path, nearest(key, known) or key))


class Several(Kind[tuple[TableT, ...]]):
    """A list of tables."""

    def __init__(self, table: type[TableT], most: int) -> None:
        self.table, self.most, self.one = table, most, Inline(table)
        self.description = f"a list of up to {most} tables"
        self.schema = any_of(list_of(self.one.schema, 0, most), self.one.schema)

    def read(self, value: object, place: Place) -> tuple[TableT, ...]:
        tables = [value] if isinstance(value, Mapping) else self.items(value, 0, self.most)
        if not all(isinstance(table, Mapping) for table in tables):
            raise self.refusal(value)
        return tuple(self.one.read(table, place.within(str(i))) for i, table in enumerate(tables))


class ByName(Kind[dict[str, TableT]]):
    """Tables that the user names."""

    description = "tables by name"

    def __init__(self, table: type[TableT]) -> None:
        self.table, self.one = table, Inline(table)
        self.schema = typed("object", additionalProperties=self.one.schema)

    def read(self, value: object, place: Place) -> dict[str, TableT]:
        if not isinstance(value, Mapping) or not all(
            isinstance(table, Mapping) for table in value.values()
        ):
            raise Mistake(f"needs a name for each table. Write [{'.'.join(place.path)}.NAME].")
        return {name: self.one.read(table, place.within(name)) for name, table in value.items()}


def homes(top: type[Table]) -> dict[str, str]:
    """Where each key of a top table, or of the tables in it, may be written."""
    headings: dict[str, list[str]] = {}
    for name, entry in top.entries.items():
        if isinstance(entry.kind, Inline | ByName):
            heading = f"[{name}.NAME]" if isinstance(entry.kind, ByName) else f"[{name}]"
            for key in entry.kind.table.entries:
                headings.setdefault(key, []).append(heading)
    under = {key: f"under {' or '.join(found)}" for key, found in headings.items()}
    at_top = dict.fromkeys(top.entries, "at the top, above every [table]")
    both = {key: f"{at_top[key]}, or {under[key]}" for key in at_top.keys() & under.keys()}
    return at_top | under | both


def bare(kind: Kind[object]) -> Kind[object]:
    return kind.kind if isinstance(kind, Optional) else kind


def _wants_keyframes(kind: Kind[object], value: object) -> bool:
    """Whether a value that was refused looks like keyframes, given to a key that takes none."""
    if isinstance(bare(kind), Keyed | Stops | Points) or not has_keyframes(value):
        return False
    is_vector = isinstance(bare(kind), PointRange)  # whose axes may be pairs of numbers
    return not is_vector or any(isinstance(part, Mapping) for part in value[0])


def _note(mistake: Mistake, place: Place) -> None:
    message = f"{'.'.join(place.path)} {mistake}"
    if mistake.better is not None:
        message += f" Write: {place.path[-1]} = {written(mistake.better)}"
    place.faults.append(Fault(place.path, message))


def _annotated(entry: Entry) -> JsonSchema:
    description = f"{entry.help} ({entry.unit})" if entry.unit else entry.help
    has_default = entry.default is not None and entry.default is not REQUIRED
    default = {"default": entry.default} if has_default else {}
    return {"description": description, **default, **entry.kind.schema}
