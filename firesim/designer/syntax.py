"""Parses a particle file into a flat list of values, under the names that a plist gives them.

So `<startColor red="1"/>` becomes `startColorRed`, and `<speed value="9"/>` becomes `speed`.
"""

import json
import plistlib
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from firesim.errors import InputError, quoted
from firesim.preset import files
from firesim.text import decoded

PEX_ROOT = "particleemitterconfig"
TEXTURE_ATTRIBUTES = {"name": "FileName", "data": "ImageData"}
# Editors save in another form of Unicode and leave the declaration, so only other ones count.
DECLARED_ENCODING = rb"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf|ucs))([-\w]{1,40})["']"""
EXPECTED = "Name a .pex or .plist that a particle editor wrote."
EXPORT_AGAIN = "Export it again from its editor."


class Entry(NamedTuple):
    name: str
    value: object
    line: int = 0


class Listing(NamedTuple):
    is_pex: bool
    entries: list[Entry]


def listing(data: bytes | str, label: str) -> Listing:
    """Parses a file in the format that its contents show, whatever it is called."""
    if isinstance(data, bytes) and data.startswith(files.BINARY_PLIST):
        return _dictionary(_binary_plist(data, label), label)
    text = (data if isinstance(data, str) else _text(data, label)).lstrip("\ufeff")
    if not text.strip():
        raise InputError(f"{label} is empty. {EXPORT_AGAIN}")
    if text.lstrip().startswith(("{", "[", "//")) and not label.lower().endswith(".toml"):
        return _dictionary(_json(text, label), label)
    if not text.lstrip().startswith("<"):
        raise InputError(f"{label} is not XML, a binary plist or JSON. {EXPECTED}")
    root, lines = _xml(text, label)
    if root.tag.lower() == PEX_ROOT:
        return Listing(True, [entry for child in root for entry in _pex(child, lines[child])])
    if root.tag != "plist":
        raise InputError(f"{label} is XML of another kind, {quoted(root.tag)}. {EXPECTED}")
    if [child.tag for child in root] != ["dict"]:
        raise InputError(f"{label} is a plist with no dictionary of settings. {EXPECTED}")
    return Listing(False, list(_plist(root[0], lines, label)))


def _text(data: bytes, label: str) -> str:
    declared = re.match(DECLARED_ENCODING, data)
    try:
        text = decoded(data, declared[1].decode() if declared else None)
    except (LookupError, ValueError):  # it declares an encoding that there is not
        text = decoded(data)
    if "\0" in text:
        raise InputError(f"{label} is neither text nor a binary plist. {EXPECTED}")
    return text


def _xml(text: str, label: str) -> tuple[Element, dict[Element, int]]:
    """The root and each element's line. Nothing is fetched, and no entity may be declared."""
    parser, builder, lines = expat.ParserCreate(), TreeBuilder(), {}
    body = text.lstrip()  # XML allows nothing before its declaration, and editors leave blank lines
    skipped = text.count("\n", 0, len(text) - len(body))

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber + skipped

    def refuse(name: str, *_: object) -> NoReturn:
        raise InputError(
            f"{label}:{parser.CurrentLineNumber + skipped}: has the XML entity {quoted(name)}, "
            "and entities are not expanded. Write its text in its place."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    is_all_read = False
    try:
        parser.Parse(body, False)
        is_all_read = True
        parser.Parse("", True)
    except expat.ExpatError as error:
        fault = "ends too soon, as if cut short" if is_all_read else "is not valid XML"
        place = f"{label}:{error.lineno + skipped}"
        raise InputError(
            f"{place}: {fault} ({expat.ErrorString(error.code)}). {EXPORT_AGAIN}"
        ) from None
    return builder.close(), lines


def _pex(element: Element, line: int) -> Iterator[Entry]:
    if not element.attrib:
        yield Entry(element.tag, element.text or "", line)
    for attribute, value in element.attrib.items():
        suffix = attribute.lower()
        if element.tag.lower() == "texture":
            suffix = TEXTURE_ATTRIBUTES.get(suffix, suffix)
        elif len(suffix) > 1:
            suffix = "" if suffix == "value" else suffix.title()
        yield Entry(element.tag + suffix, value, line)


def _plist(table: Element, lines: dict[Element, int], label: str) -> Iterator[Entry]:
    """Values stay text, since editors write counts as reals and reals as strings."""
    children = iter(table)
    for key in children:
        value = next(children, None)
        if key.tag != "key" or value is None or value.tag == "key":
            raise InputError(f"{label}:{lines[key]}: keys and values do not pair. {EXPORT_AGAIN}")
        flags = {"true": True, "false": False}
        yield Entry((key.text or "").strip(), flags.get(value.tag, value.text or ""), lines[value])


def _binary_plist(data: bytes, label: str) -> object:
    try:
        return plistlib.loads(data, fmt=plistlib.FMT_BINARY)
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{label} is a damaged binary plist. {EXPORT_AGAIN}") from None


def _json(text: str, label: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{label}:{error.lineno}"
        raise InputError(f"{place}: is not valid JSON ({error.msg}). {EXPORT_AGAIN}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{label} is JSON of another kind. {EXPECTED}") from None


def _dictionary(table: object, label: str) -> Listing:
    if not isinstance(table, dict):
        raise InputError(f"{label} holds no dictionary of settings. {EXPECTED}")
    return Listing(False, [Entry(str(name), value) for name, value in table.items()])
