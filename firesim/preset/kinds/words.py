"""Flags, text, choices and the names by which tables refer to each other."""

from firesim.preset.json_schemas import JsonSchema, any_schema, list_schema
from firesim.preset.reading import Kind, Mistake, Place
from firesim.wording import either, nearest, quoted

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
