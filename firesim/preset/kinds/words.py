"""Reads flags, text, choices, and the names by which tables refer to other tables and presets."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from firesim.preset.reading import JsonSchema, Kind, Mistake, Place, any_schema, list_schema
from firesim.wording import either, nearest, quoted, written

MOST_NAMES = 256


class Flag(Kind[bool]):
    def read(self, value: object, place: Place) -> bool:
        if isinstance(value, bool):
            return value
        meanings = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        raise self.refusal(value, meanings.get(quoted(value).strip('"').lower()))

    def describe(self) -> str:
        return "true or false"

    def schema(self) -> JsonSchema:
        return {"type": "boolean"}


class Text(Kind[str]):
    def read(self, value: object, place: Place) -> str:
        if not isinstance(value, str):
            raise self.refusal(value)
        return value

    def describe(self) -> str:
        return "text in quotes"

    def schema(self) -> JsonSchema:
        return {"type": "string"}


class Name(Text):
    """The name of another table. Whether that exists is checked once all files are merged."""

    def describe(self) -> str:
        return "a name in quotes"


class Names(Kind[tuple[str, ...]]):
    def read(self, value: object, place: Place) -> tuple[str, ...]:
        names = [value] if isinstance(value, str) else self.items(value, 0, MOST_NAMES)
        return tuple(dict.fromkeys(Name().read(name, place) for name in names))

    def describe(self) -> str:
        return "a name or a list of names"

    def schema(self) -> JsonSchema:
        return any_schema(Name().schema(), list_schema(Name().schema(), 0, MOST_NAMES))


class Choice(Kind[str]):
    """One of a few words, in any letter case."""

    def __init__(self, *options: str) -> None:
        self.options = options

    def read(self, value: object, place: Place) -> str:
        if not isinstance(value, str):
            raise self.refusal(value)
        if value.strip().lower() in self.options:
            return value.strip().lower()
        if match := nearest(value, self.options):
            raise Mistake(f"cannot be {quoted(value)}. Did you mean {quoted(match)}?")
        raise self.refusal(value)

    def describe(self) -> str:
        return either(self.options)

    def schema(self) -> JsonSchema:
        """Editors complete from the `enum`; the pattern admits the other letter cases."""
        words = (
            "".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in option)
            for option in self.options
        )
        pattern = f"^({'|'.join(words)})$"
        return any_schema({"enum": list(self.options)}, {"type": "string", "pattern": pattern})


class Reference(NamedTuple):
    name: str
    folder: Path  # of the file that names it


class PresetName(Kind[Reference]):
    """The preset that an `[effect]` places. It is looked for once all files are merged."""

    def read(self, value: object, place: Place) -> Reference:
        if not isinstance(value, str | Path) or value == "":
            raise self.refusal(value)
        return Reference(str(value), place.folder)

    def describe(self) -> str:
        return "a bundled preset's name or a file"

    def schema(self) -> JsonSchema:
        return {"type": "string", "minLength": 1}


class Settings(Kind[dict[str, str]]):
    """Dotted keys and their values, as text. The placed preset reads them, from their source."""

    def read(self, value: object, place: Place) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise self.refusal(value)
        return {str(key): written(item) for key, item in value.items()}

    def describe(self) -> str:
        return 'a table such as { "emitter.flame.rate" = 300 }'

    def schema(self) -> JsonSchema:
        return {"type": "object"}
