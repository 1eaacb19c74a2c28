"""Reads tables and lists of other kinds. A table records each key's mistake and reads on."""

from collections.abc import Mapping
from typing import TypeVar

from firesim.errors import either, nearest, quoted, suggestion, written
from firesim.preset.kinds.curves import Keyed, Stops, has_keyframes
from firesim.preset.kinds.vectors import PointRange, Points
from firesim.preset.reading import (
    Fault,
    JsonSchema,
    Kind,
    Mistake,
    Place,
    any_of,
    list_of,
    table_of,
    typed,
)
from firesim.preset.record import REQUIRED, Entry, Table

T = TypeVar("T")
TableT = TypeVar("TableT", bound=Table)
FEW_KEYS = 12  # a message lists the keys of a table up to this size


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
