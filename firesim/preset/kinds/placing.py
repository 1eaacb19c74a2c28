"""The kinds with which an `[effect.NAME]` table names a preset and changes its keys."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from firesim.preset.json_schemas import JsonSchema
from firesim.preset.reading import Kind, Place
from firesim.wording import written


class Reference(NamedTuple):
    name: str
    folder: Path  # of the file that names it


class PresetName(Kind[Reference]):
    """It is looked for once all files are merged."""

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
