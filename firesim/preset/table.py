"""Provides the classes in which the schema is declared: tables, and the keys that they hold."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Self, TypeVar

from firesim.errors import InputError
from firesim.preset import kinds as k
from firesim.preset.origin import Origin, Source
from firesim.preset.record import Entry, Field, Kind, Table
from firesim.preset.values import Varying, VaryingColor, VaryingVector

__all__ = ["ColorTrait", "Document", "Key", "Maybe", "Named", "Table", "Trait", "VectorTrait"]

T = TypeVar("T")
TableT = TypeVar("TableT", bound=Table)
VaryingT = TypeVar("VaryingT", Varying, VaryingVector, VaryingColor)


class Key(Field[T]):
    """One key, and the attribute of the same name."""

    def __init__(self, kind: Kind[T], default: object, help: str, unit: str = "") -> None:
        self.entry = Entry(kind, default, help, unit)

    def declare(self) -> dict[str, Entry]:
        return {self.name: self.entry}


class Maybe(Key[T | None]):
    """A key with no default, whose attribute is then None."""

    def __init__(self, kind: Kind[T], help: str, unit: str = "") -> None:
        super().__init__(k.Optional(kind), None, help, unit)


class OverLife(Field[VaryingT]):
    """Three keys in one attribute: `name`, `name_end` and `name_over_life`."""

    def __init__(self, varying: type[VaryingT], start: Entry, curve: Kind[object]) -> None:
        self.varying: type[VaryingT] = varying
        self.start, self.curve = start, curve

    def declare(self) -> dict[str, Entry]:
        name, start = self.name, self.start
        plain = start.kind.kind if isinstance(start.kind, k.Keyed) else start.kind
        end = Entry(k.Optional(plain), None, f"The `{name}` reached at death.", start.unit)
        curve = Entry(k.Optional(self.curve), None, f"Multiplies `{name}` from birth to death.")
        return {name: start, f"{name}_end": end, f"{name}_over_life": curve}

    def join(self, parts: list[Any]) -> VaryingT:
        return self.varying(*parts)

    def split(self, value: VaryingT) -> tuple[object, ...]:
        return tuple(value)


class Trait(OverLife[Varying]):
    """With `keyed`, the value at birth takes keyframes, and the attribute holds the greatest."""

    def __init__(
        self, kind: k.Range, default: object, help: str, unit: str = "", keyed: bool = False
    ) -> None:
        curve = k.LifeCurve(signed=kind.number.low < 0)
        start = k.Keyed(kind, partial(max, key=lambda span: max(map(abs, span)))) if keyed else kind
        super().__init__(Varying, Entry(start, default, help, unit), curve)


class VectorTrait(OverLife[VaryingVector]):
    def __init__(self, kind: k.PointRange, default: object, help: str, unit: str = "") -> None:
        super().__init__(VaryingVector, Entry(kind, default, help, unit), k.LifeCurve())


class ColorTrait(OverLife[VaryingColor]):
    def __init__(self, default: object, help: str) -> None:
        start = k.Keyed(k.Palette(), each=k.SinglePalette())
        super().__init__(VaryingColor, Entry(start, default, help), k.LifeRamp())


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
    placed: Mapping[str, Self] = {}  # what each `[effect.NAME]` names, loaded

    def restated(self, stated: Mapping[str, object]) -> Self:
        document = super().restated(stated)
        vars(document).update(origin=self.origin, placed=self.placed)
        return document

    def with_origin(self, origin: Origin) -> Self:
        document = self.restated({})
        vars(document)["origin"] = origin
        return document

    def with_placed(self, placed: Mapping[str, Self]) -> Self:
        origins = {name: document.origin for name, document in placed.items()}
        document = self.with_origin(self.origin._replace(placed=origins))
        vars(document)["placed"] = placed
        return document

    def documents(self) -> Iterator[tuple[str, Self]]:
        """This one and each that it places at any depth, once, with a prefix such as "left."."""
        seen, waiting = set(), [("", self)]
        for prefix, document in waiting:
            if id(document) not in seen:
                seen.add(id(document))
                yield prefix, document
                waiting += [(f"{prefix}{name}.", one) for name, one in document.placed.items()]

    @property
    def sources(self) -> list[Source]:
        """Its own, and those of the presets that it places."""
        return [source for _, document in self.documents() for source in document.origin.sources]

    @property
    def name(self) -> str:
        """The bundled name, the file's stem, or "stdin"."""
        return self.origin.name

    @contextmanager
    def blaming(self, *key: str) -> Iterator[None]:
        """Adds to an `InputError` from the block the file and line where this key was written."""
        try:
            yield
        except InputError as error:
            problem = self.origin.problem([key], f"{'.'.join(key)}: {error}")
            raise self.origin.error([problem]) from None
