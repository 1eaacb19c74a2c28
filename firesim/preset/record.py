"""Defines `Kind`, which reads and describes a value, and `Table`, an immutable record of keys.

A table holds the keys that were stated, and has defaults for the rest.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, NoReturn, Self, TypeVar, cast, overload

from firesim.errors import KeyPath, quoted
from firesim.preset.values import Keyframes, delayed, mapped

JsonSchema = dict[str, object]
T_co = TypeVar("T_co", covariant=True)

T = TypeVar("T")
REQUIRED = object()
"""The default of a key that must be stated."""


def typed(name: str | list[str], **constraints: object) -> JsonSchema:
    return {"type": name, **constraints}


def list_of(item: JsonSchema | list[JsonSchema], fewest: int, most: int) -> JsonSchema:
    """`item` is what every entry holds, or else a list of what each does."""
    return {"type": "array", "items": item, "minItems": fewest, "maxItems": most}


def table_of(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def any_of(*options: JsonSchema) -> JsonSchema:
    return {"anyOf": list(options)}


class Mistake(Exception):
    """A value is wrong. The message continues a sentence that starts with the key's path."""

    def __init__(self, message: str, better: object = None) -> None:
        super().__init__(message)
        self.better = better  # the value that was probably meant


class Fault(NamedTuple):
    """A mistake in one file or override, with the key where it stands."""

    path: KeyPath
    message: str
    meant: KeyPath | None = None  # the key that a misspelt one leaves unset


class Place(NamedTuple):
    """Where a value stands. Tables add to `faults` and read on, so that all are found at once."""

    path: KeyPath
    folder: Path
    faults: list[Fault]
    homes: Mapping[str, str]  # where each key belongs, for one that is found elsewhere

    def within(self, key: str) -> "Place":
        return self._replace(path=(*self.path, key))


class Kind(ABC, Generic[T_co]):
    """A type of value with its limits."""

    description: str  # a noun phrase, for messages and the reference page
    schema: JsonSchema  # of what `read` accepts

    @abstractmethod
    def read(self, value: object, place: Place) -> T_co:
        """Resolves a value from TOML, or raises `Mistake`."""

    def refusal(self, value: object, better: object = None) -> Mistake:
        return Mistake(f"must be {self.description}, not {quoted(value)}.", better)

    def items(self, value: object, fewest: int, most: int) -> list[object]:
        """The entries of a list whose length is within bounds."""
        if not isinstance(value, list | tuple) or len(value) < fewest:
            raise self.refusal(value)
        if len(value) > most:
            raise Mistake(f"has {len(value)} entries, and the limit is {most}.")
        return list(value)


class Entry:
    """One key as a file spells it. `default` is written as it would be in a file."""

    def __init__(self, kind: Kind[object], default: object, help: str, unit: str = "") -> None:
        self.kind, self.default, self.help, self.unit = kind, default, help, unit

    @cached_property
    def resolved_default(self) -> object:
        if self.default is REQUIRED:
            return None
        return self.kind.read(self.default, Place((), Path(), [], {}))


class Field(Generic[T]):
    """An attribute of a table, made from one or more of the file's keys."""

    name: str
    entries: dict[str, Entry]

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.entries = self.declare()

    def declare(self) -> dict[str, Entry]:
        raise NotImplementedError

    def join(self, parts: list[Any]) -> T:
        """The attribute, from the values of its keys."""
        return cast(T, parts[0])

    def split(self, value: T) -> tuple[object, ...]:
        """The inverse of `join`."""
        return (value,)

    @overload
    def __get__(self, table: None, owner: type) -> Self: ...
    @overload
    def __get__(self, table: "Table", owner: type) -> T: ...
    def __get__(self, table: "Table | None", owner: type) -> "T | Self":
        if table is None:
            return self
        parts = map(table.value_of, self.entries)
        value = self.join([part.typical if isinstance(part, Keyframes) else part for part in parts])
        vars(table)[self.name] = value  # shadows this descriptor from now on
        return value


class Table:
    """`Emitter()` has every default; `Emitter(rate=5.0)` and `replace` take resolved values."""

    fields: ClassVar[dict[str, Field[Any]]] = {}
    entries: ClassVar[dict[str, Entry]] = {}
    stated: Mapping[str, object]

    def __init_subclass__(cls) -> None:
        cls.fields = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls.entries = {
            key: entry for field in cls.fields.values() for key, entry in field.entries.items()
        }

    def __init__(self, **values: object) -> None:
        stated: dict[str, object] = {}
        for name, value in values.items():
            if name not in self.fields:
                raise TypeError(f"{type(self).__name__} has no attribute {name!r}")
            field = self.fields[name]
            stated.update(zip(field.entries, field.split(value), strict=True))
        vars(self)["stated"] = stated

    def restated(self, stated: Mapping[str, object]) -> Self:
        """A copy with these keys, named as in a file, set to resolved values."""
        table = type(self)()
        vars(table)["stated"] = {**self.stated, **stated}
        return table

    def replace(self, **values: object) -> Self:
        """A copy with these attributes changed. Nothing is checked."""
        return self.restated(type(self)(**values).stated)

    def merged(self, later: Self) -> Self:
        """This table with another laid over it: tables merge, and all else replaces."""
        return self.restated(_merged(self.stated, later.stated))

    def value_of(self, key: str) -> Any:
        """Of a key as a file names it. Unlike an attribute, it may be `Keyframes`."""
        return self.stated[key] if key in self.stated else self.entries[key].resolved_default

    @cached_property
    def keyframes(self) -> dict[str, Keyframes[Any]]:
        return {key: value for key, value in self.stated.items() if isinstance(value, Keyframes)}

    def at_time(self, seconds: float) -> Self:
        """With each of its own keyed values as it is then."""
        now = {key: keyframes.at(seconds) for key, keyframes in self.keyframes.items()}
        return self.restated(now) if now else self

    def scaled(self, keys: str, factor: float) -> Self:
        """With numbers, ranges or vectors multiplied, at every keyframe. Spaces part the keys."""

        def times(value: Any) -> object:
            return value * factor if isinstance(value, int | float) else value.scaled(factor)

        values = ((key, self.value_of(key)) for key in keys.split())
        return self.restated({key: mapped(v, times) for key, v in values if v is not None})

    def delayed(self, seconds: float) -> Self:
        """With every keyframe that much later, in the tables within it too."""

        def later(value: Any) -> object:
            if isinstance(value, dict):
                return {name: later(item) for name, item in value.items()}
            return value.delayed(seconds) if isinstance(value, Table) else delayed(value, seconds)

        return self.restated({key: later(value) for key, value in self.stated.items()})

    def tables(self, path: KeyPath = ()) -> Iterator[tuple[KeyPath, "Table"]]:
        """This table and every stated one inside it, each with its path."""
        yield path, self
        for key, value in self.stated.items():
            if isinstance(value, Table):
                yield from value.tables((*path, key))
            elif isinstance(value, dict):
                for name, table in value.items():
                    if isinstance(table, Table):
                        yield from table.tables((*path, key, name))

    def _values(self) -> tuple[object, ...]:
        values = map(self.value_of, self.entries)
        return tuple(tuple(v.items()) if isinstance(v, dict) else v for v in values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        stated = ", ".join(f"{key}={value!r}" for key, value in self.stated.items())
        return f"{type(self).__name__}({stated})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable: use replace({name}=...)")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")


def _merged(earlier: Mapping[str, object], later: Mapping[str, object]) -> dict[str, object]:
    result = dict(earlier)
    for key, new in later.items():
        old = earlier.get(key)
        if isinstance(old, Table) and isinstance(new, Table):
            result[key] = old.merged(new)
        elif isinstance(old, dict) and isinstance(new, dict):
            result[key] = _merged(old, new)
        else:
            result[key] = new
    return result
