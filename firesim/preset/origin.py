"""Remembers where a preset's keys were written, and shows its mistakes by file and line.

tomllib keeps no positions, so a key's line is looked for in the text.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from firesim.errors import InputError, KeyPath, printable, shortened

STRING = r'''"""(?:\\[\s\S]|[^\\])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\''''
COMMENT = r"#[^\n]*"

MOST_SHOWN = 50  # problems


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


class Source(NamedTuple):
    """One file or override. An override has no text."""

    label: str
    data: Mapping[str, object]
    folder: Path
    text: str = ""
    file: Path | None = None
    mended: Mapping[int, str] | None = None  # statements by line, if the text was not sound TOML
    texture: Path | None = None  # of a particle file; the text holds a copy
    notes: tuple[str, ...] = ()  # what a particle file's translation assumed or left out
    release: str = ""  # whose presets its bundled names stand for; by default today's

    def lookup(self, path: KeyPath) -> tuple[int, object]:
        """How many of the path's keys this source has, and the value that they lead to."""
        value: object = self.data
        for depth, key in enumerate(path):
            if not isinstance(value, Mapping) or key not in value:
                return depth, value
            value = value[key]
        return len(path), value


class Problem(NamedTuple):
    """A message with its place: a line, or else a key whose line is looked up when it is shown."""

    source: Source
    message: str
    path: KeyPath = ()
    line: int = 0
    cause: str = ""  # the lines of an error in a preset that is placed here


class Origin(NamedTuple):
    """A preset's name and its sources, each laid over those before it."""

    name: str
    sources: tuple[Source, ...]
    placed: Mapping[str, "Origin"] = {}  # by the effect's name

    def states(self, kind: str, name: str) -> bool:
        """Whether any source has this named table. "left.flame" is looked for in effect `left`."""
        effect, _, rest = name.partition(".")
        if effect in self.placed:
            return self.placed[effect].states(kind, rest)
        return any(source.lookup((kind, name))[0] == 2 for source in self.sources)

    def problem(self, paths: Sequence[KeyPath], message: str) -> Problem:
        """Blames the last source that states one of the keys, or else their table.

        A table of a placed effect, such as `emitter.left.flame`, is shown in both files.
        """
        effect, dot, name = "".join(paths[0][1:2]).partition(".")
        if dot and effect in self.placed:
            inner = self.placed[effect]
            local = [(path[0], name, *path[2:]) for path in paths if path[:2] == paths[0][:2]]
            return self.placing(effect, "preset", inner.error([inner.problem(local, message)]))
        places = [(source, path) for source in reversed(self.sources) for path in paths]
        for source, path in places:
            if source.lookup(path)[0] == len(path):
                return Problem(source, message, path)
        files = [place for place in places if place[0].text]
        if not files:
            return Problem(Source(self.name, {}, Path()), message)
        source, path = max(files, key=lambda place: place[0].lookup(place[1])[0])
        return Problem(source, message, path)

    def placing(self, effect: str, key: str, error: InputError) -> Problem:
        """The problem of placing a preset that has this error."""
        problem = self.problem([("effect", effect, key)], f"effect.{effect} cannot be placed:")
        return problem._replace(cause=str(error))

    def error(self, problems: Iterable[Problem]) -> InputError:
        """All the problems, in the order of their sources and lines."""

        by_label: dict[str, list[Problem]] = {source.label: [] for source in self.sources}
        for problem in problems:
            by_label.setdefault(problem.source.label, []).append(problem)
        located: list[Problem] = []
        for group in filter(None, by_label.values()):
            text, mended = group[0].source.text, group[0].source.mended
            lines = key_lines(statements(text) if mended is None else mended.items())
            numbered = [p._replace(line=p.line or line_of(p.path, lines)) for p in group]
            located += sorted(numbered, key=lambda problem: problem.line)
        shown = [_shown(problem) + _indented(problem.cause) for problem in located[:MOST_SHOWN]]
        if len(located) > MOST_SHOWN:
            shown.append(f"... and {len(located) - MOST_SHOWN} more.")
        return InputError("\n".join(shown))


def _indented(text: str) -> str:
    return "".join(f"\n    {line}" for line in text.splitlines())


def _shown(problem: Problem) -> str:
    source, message, number = problem.source, problem.message, problem.line
    if not number:
        if source.label.startswith("override "):  # which has named the key already
            message = message.removeprefix(f"{'.'.join(problem.path)}: ")
        return printable(f"{source.label}: {message}")
    line = shortened(source.text.split("\n")[number - 1].rstrip().expandtabs(4))
    return printable(f"{source.label}:{number}: {message}") + f"\n{number:5} | {printable(line)}"


class Finding(NamedTuple):
    """A mistake that involves these keys. It is shown at whichever was stated last."""

    paths: list[KeyPath]
    message: str


def finding(table: KeyPath, keys: str, message: str) -> Finding:
    """A finding on some keys of one table, given in one string; the message follows its name."""
    return Finding([(*table, key) for key in keys.split()], f"{'.'.join(table)} {message}")
