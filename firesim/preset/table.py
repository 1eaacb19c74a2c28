"""The vocabulary in which the schema is declared: tables, and the keys that they hold."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from firesim.errors import InputError
from firesim.preset import kinds as k
from firesim.preset.origin import Origin
from firesim.preset.reading import Kind
from firesim.preset.record import Entry, Field, Table
from firesim.preset.values import Varying, VaryingColor, VaryingVector
from firesim.preset.wording import KeyPath

__all__ = ["ColorTrait", "Document", "Key", "Named", "Table", "Trait", "VectorTrait"]

T = TypeVar("T")
TableT = TypeVar("TableT", bound=Table)
VaryingT = TypeVar("VaryingT", Varying, VaryingVector, VaryingColor)


class Key(Field[T]):
    """One key, and the attribute of the same name."""

    def __init__(self, kind: Kind[T], default: object, help: str, unit: str = "") -> None:
        self.entry = Entry(kind, default, help, unit)

    def declare(self) -> dict[str, Entry]:
        return {self.name: self.entry}


class OverLife(Field[VaryingT]):
    """Three keys in one attribute: `name`, `name_end` and `name_over_life`."""

    def __init__(self, varying: type[VaryingT], start: Entry, curve: Kind[object]) -> None:
        self.varying: type[VaryingT] = varying
        self.start, self.curve = start, curve

    def declare(self) -> dict[str, Entry]:
        name, start = self.name, self.start
        end = Entry(k.Optional(start.kind), None, f"The `{name}` reached at death.", start.unit)
        curve = Entry(k.Optional(self.curve), None, f"Multiplies `{name}` from birth to death.")
        return {name: start, f"{name}_end": end, f"{name}_over_life": curve}

    def join(self, parts: list[Any]) -> VaryingT:
        return self.varying(*parts)

    def split(self, value: VaryingT) -> tuple[object, ...]:
        return tuple(value)


class Trait(OverLife[Varying]):
    def __init__(self, kind: k.Range, default: object, help: str, unit: str = "") -> None:
        curve = k.LifeCurve(signed=kind.number.low < 0)
        super().__init__(Varying, Entry(kind, default, help, unit), curve)


class VectorTrait(OverLife[VaryingVector]):
    def __init__(self, kind: k.PointRange, default: object, help: str, unit: str = "") -> None:
        super().__init__(VaryingVector, Entry(kind, default, help, unit), k.LifeCurve())


class ColorTrait(OverLife[VaryingColor]):
    def __init__(self, default: object, help: str) -> None:
        super().__init__(VaryingColor, Entry(k.Palette(), default, help), k.LifeRamp())


class Named(Field[dict[str, TableT]]):
    """Tables headed `[key.NAME]`, by name in the file's order."""

    def __init__(self, key: str, table: type[TableT], max_count: int) -> None:
        self.key, self.table, self.max_count = key, table, max_count

    def declare(self) -> dict[str, Entry]:
        return {self.key: Entry(k.ByName(self.table), {}, self.table.__doc__ or "")}

    def join(self, parts: list[Any]) -> dict[str, TableT]:
        return dict(parts[0])  # never the default that all presets share


class Document(Table):
    """A top table, which remembers where its keys were written. That plays no part in `==`."""

    origin = Origin("preset", ())

    def restated(self, stated: Mapping[str, object]) -> Self:
        document = super().restated(stated)
        vars(document)["origin"] = self.origin
        return document

    def with_origin(self, origin: Origin) -> Self:
        document = self.restated({})
        vars(document)["origin"] = origin
        return document

    @property
    def name(self) -> str:
        """The bundled name, the file's stem, or "stdin"."""
        return self.origin.name

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that was read or is named."""
        read = [file for source in self.origin.sources for file in (source.file, source.texture)]
        named = [value for _, table in self.tables() for value in table.stated.values()]
        return tuple(dict.fromkeys(file for file in read + named if isinstance(file, Path)))

    def complain(self, path: KeyPath, message: str) -> InputError:
        """An error that shows the file and line of a key, such as `("emitter", "fire", "size")`."""
        return self.origin.error([self.origin.problem([path], message)])
