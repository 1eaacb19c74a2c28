"""Writes the schema as a JSON Schema for editors, a starter preset and the page of keys."""

import inspect
import json
import re
from collections.abc import Iterator

from firesim.errors import written
from firesim.preset import kinds as k
from firesim.preset.kinds.tables import bare
from firesim.preset.record import Entry, Field, Kind, Table
from firesim.preset.schema import Adjust, Preset
from firesim.preset.table import OverLife

INTRODUCTION = """\
# Keys

Every key of a preset. [Presets](presets.md) explains how values are written.
This page is the output of `firesim schema --markdown`.

A key marked † may change over a particle's life. It has two companions: `KEY_end`, the value
reached at death, which each particle draws for itself; and `KEY_over_life`, a curve that
multiplies it. A key with no default is unset, and `false` unsets it again.
"""
STARTER = """\
#:schema ./{schema_file}

description = "My fire"
extends = {base}  # Any name from `firesim presets`, or another file.
# seed = 7  # Another variation of the same fire.

[adjust]
{adjustments}
{tables}
# Any other key may be set too: `firesim schema --markdown` lists them all.

# [image]
# width = 1280
# background = "#101018"

# [emitter.glitter]
# rate = 40
# lifetime = [1, 2]
# position = {{ x = [-90, 90], y = 120 }}
# speed = [160, 260]
# spread = 70
# size = 8
# color = "gold"
# intensity_over_life = [4, 0]
"""
HEAD = "| Key | Default | Unit | Meaning | Takes |\n|---|---|---|---|---|"
Section = tuple[str, type[Table]]


def json_schema() -> str:
    """Accepts what each key accepts. It does not see between keys, or through `extends`."""
    draft = "http://json-schema.org/draft-07/schema#"
    schema = {"$schema": draft, "title": "firesim preset", **k.Inline(Preset).schema}
    return json.dumps(schema) + "\n"


def starter(schema_file: str, name: str, base: Preset) -> str:
    """A commented preset that renders the same as `base`, called `name`, until it is edited."""
    lines = {
        f"{'# ' * (key in base.adjust.stated)}{key} = {written(entry.default)}": entry.help
        for key, entry in Adjust.entries.items()
        if entry.default is not None
    } | {'# color = "gas"': Adjust.entries["color"].help}
    width = max(map(len, lines))
    adjustments = "\n".join(f"{line:{width}}  # {help}" for line, help in lines.items())
    tables = "".join(_inherited(base))
    return STARTER.format(
        schema_file=schema_file, base=written(name), adjustments=adjustments, tables=tables
    )


def _inherited(base: Preset) -> Iterator[str]:
    """The base's emitters and placed effects, commented out, each with a few of its keys."""
    for kind, keys in (("emitter", "rate burst lifetime size"), ("effect", "position scale")):
        for name in base.value_of(kind):
            heading = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else written(name)
            yield f"\n# [{kind}.{heading}]\n"
            for key in keys.split():
                found = (source.lookup((kind, name, key)) for source in base.origin.sources)
                values = [value for depth, value in found if depth == 3]
                yield from (f"# {key} = {written(value)}\n" for value in values[-1:])


def markdown() -> str:
    sections = list(_sections("", Preset))
    contents = " · ".join(f"[{_title(path)}](#{_anchor(path)})" for path, _ in sections)
    blocks = [INTRODUCTION.rstrip(), contents]
    for path, table in sections:
        blocks += [f"## {_title(path)}", inspect.getdoc(table) or ""]
        for group, fields in _groups(table).items():
            blocks += [f"### {group}"] if group else []
            blocks.append("\n".join([HEAD, *(_row(path, field) for field in fields)]))
    return "\n\n".join(blocks) + "\n"


def _sections(path: str, table: type[Table]) -> Iterator[Section]:
    yield path, table
    for key, entry in table.entries.items():
        if (section := _section(path, key, entry.kind)) and (not path or section[1] is not Adjust):
            yield from _sections(*section)


def _section(path: str, key: str, kind: Kind[object]) -> Section | None:
    """The section that describes a key's table, if it holds one."""
    if not isinstance(kind := bare(kind), k.Inline | k.Several | k.ByName):
        return None
    if kind.table is Adjust:  # a placed effect's is described once, at the top
        return key, Adjust
    suffix = ".NAME" if isinstance(kind, k.ByName) else ""
    return f"{path}.{key}{suffix}".lstrip("."), kind.table


def _title(path: str) -> str:
    return f"`{path}`" if path else "Top level"


def _anchor(path: str) -> str:
    return re.sub(r"[`.]", "", _title(path)).lower().replace(" ", "-")


def _groups(table: type[Table]) -> dict[str, list[Field[object]]]:
    """The attributes under each one-word comment in the class's source."""
    groups: dict[str, list[Field[object]]] = {}
    heading = ""
    for comment, name in re.findall(r"^    (?:# (\w+)$|(\w+) = )", inspect.getsource(table), re.M):
        heading = comment or heading
        if name in table.fields:
            groups.setdefault(heading, []).append(table.fields[name])
    return groups


def _row(path: str, field: Field[object]) -> str:
    key, entry = next(iter(field.entries.items()))
    takes = _plain(entry.kind.description)
    if section := _section(path, key, entry.kind):
        takes = f"[{takes}](#{_anchor(section[0])})"
    name = f"`{key}` †" if isinstance(field, OverLife) else f"`{key}`"
    cells = (name, _default(entry, is_table=bool(section)), entry.unit, entry.help, takes)
    return "| " + " | ".join(cells) + " |"


def _default(entry: Entry, is_table: bool) -> str:
    if entry.default is k.REQUIRED:
        return "required"
    if entry.default in (None, "", []) or is_table or isinstance(entry.kind, k.Settings):
        return ""
    return "zero" if entry.default == {} else f"`{written(entry.default)}`"


def _plain(description: str) -> str:
    """Leaves out examples, and the limits that only keep arithmetic finite."""
    description = description.partition(" such as ")[0].replace(
        "or keyframes", "or [keyframes](scenes.md#keyframes)"
    )
    description = description.replace(" from -1,000,000,000 to 1,000,000,000", "")
    description = description.replace(" to 1,000,000,000", " up")
    return re.sub(r'"[^"]*"', r"`\g<0>`", description)
