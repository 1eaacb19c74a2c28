"""Defines what every kind of value shares: how it is read and described, and its JSON Schema."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from firesim.errors import KeyPath, quoted

JsonSchema = dict[str, object]
T_co = TypeVar("T_co", covariant=True)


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
