"""Finds the line of every key in TOML text, for errors, since tomllib keeps no positions."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping

from firesim.errors import KeyPath

STRING = r'''"""(?:\\[\s\S]|[^\\])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\''''
COMMENT = r"#[^\n]*"


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Each header or assignment, which may span lines, with the number of its first line."""
    start, line, depth = 0, 1, 0
    for token in re.finditer(rf"{STRING}|{COMMENT}|[\[\]{{}}\n]|\Z", text):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        elif not token[0] or (token[0] == "\n" and depth <= 0):
            statement = text[start : token.start()]
            yield line, statement
            start, line, depth = token.end(), line + statement.count("\n") + 1, 0


def key_lines(numbered_statements: Iterable[tuple[int, str]]) -> dict[KeyPath, int]:
    """The line on which each key or table is first named. A list's entries are "0", "1"..."""
    lines: dict[KeyPath, int] = {}
    table: KeyPath = ()
    for number, statement in numbered_statements:
        try:
            paths = list(_paths(tomllib.loads(statement), ()))
        except (ValueError, RecursionError):
            continue
        if statement.lstrip().startswith("["):
            table = paths[-1]
            while statement.lstrip().startswith("[[") and table in lines:
                table = (*table[:-1], str(int(table[-1]) + 1))
            paths.append(table)
        else:
            paths = [table + path for path in paths]
        for path in paths:
            lines.setdefault(path, number)
    return lines


def line_of(path: KeyPath, lines: Mapping[KeyPath, int]) -> int:
    """The line of a key, or else of the nearest table around it, or else 0."""
    while path and path not in lines:
        path = path[:-1]
    return lines.get(path, 0)


def _paths(value: object, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value) if isinstance(item, dict)}
    if isinstance(value, dict):
        for key, item in value.items():
            yield (*path, key)
            yield from _paths(item, (*path, key))
