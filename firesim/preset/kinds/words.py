"""Reads flags, text, choices, and the names by which tables refer to other tables and presets."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from firesim.errors import either, nearest, quoted, written
from firesim.preset.record import Kind, Mistake, Place, any_of, list_of, typed

MOST_NAMES = 256


class Flag(Kind[bool]):
    description = "true or false"
    schema = typed("boolean")

    def read(self, value: object, place: Place) -> bool:
        if isinstance(value, bool):
            return value
        meanings = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        raise self.refusal(value, meanings.get(quoted(value).strip('"').lower()))


class Text(Kind[str]):
    description = "text in quotes"
    schema = typed("string")

    def read(self, value: object, place: Place) -> str:
        if not isinstance(value, str):
            raise self.refusal(value)
        return value


class Name(Text):
    """The name of another table. Whether that exists is checked once all files are merged."""

    description = "a name in quotes"


class Names(Kind[tuple[str, ...]]):
    description = "a name or a list of names"
    schema = any_of(Name.schema, list_of(Name.schema, 0, MOST_NAMES))

    def read(self, value: object, place: Place) -> tuple[str, ...]:
        names = [value] if isinstance(value, str) else self.items(value, 0, MOST_NAMES)
        return tuple(dict.fromkeys(Name().read(name, place) for name in names))


class Choice(Kind[str]):
    """One of a few words, in any letter case."""

    def __init__(self, *options: str) -> None:
        self.options = options
        self.description = either(self.options)
        # Editors complete from the `enum`; the pattern admits the other letter cases.
        words = (
            "".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in option)
            for option in self.options
        )
        pattern = f"^({'|'.join(words)})$"
        self.schema = any_of({"enum": list(self.options)}, typed("string", pattern=pattern))

    def read(self, value: object, place: Place) -> str:
        if not isinstance(value, str):
            raise self.refusal(value)
        if value.strip().lower() in self.options:
            return value.strip().lower()
        if match := nearest(value, self.options):
            raise Mistake(f"cannot be {quoted(value)}. Did you mean {quoted(match)}?")
        raise self.refusal(value)


class Reference(NamedTuple):
    name: str
    folder: Path  # of the file that names it


class PresetName(Kind[Reference]):
    """The preset that an `[effect]` places. It is looked for once all files are merged."""

    description = "a bundled preset's name or a file"
    schema = typed("string", minLength=1)

    def read(self, value: object, place: Place) -> Reference:
        if not isinstance(value, str | Path) or value == "":
            raise self.refusal(value)
        return Reference(str(value), place.folder)


class Settings(Kind[dict[str, str]]):
    """Dotted keys and their values, as text. The placed preset reads them, from their source."""

    description = 'a table such as { "emitter.flame.rate" = 300 }'
    schema = typed("object")

    def read(self, value: object, place: Place) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise self.refusal(value)
        return {str(key): written(item) for key, item in value.items()}
