"""Parses a source's TOML, reading past any mistakes so that all are found at once."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from firesim.errors import shortened
from firesim.preset.locate import COMMENT, STRING, statements
from firesim.preset.origin import MOST_SHOWN, Problem, Source

DEEPEST_NESTING = 16  # brackets, or parts of a key; a real preset needs 4
ODD_SPACES = "[\u00a0\u2000-\u200a\u202f\u3000\f]"
INVISIBLES = "[\u200b-\u200f\u2060\ufeff\x1a]"
TIGHT_COMMA = r"\[[-+0-9, \t]*[0-9],[0-9]"  # in a list, where it may be a decimal comma
DEEP_KEY = rf"(?:[^.=#\n]*+\.){{{DEEPEST_NESTING}}}"  # tomllib takes quadratic time over these


class Parsed(NamedTuple):
    source: Source
    problems: list[Problem]
    whole: bool  # no statement was left out


def parse_toml(source: Source) -> Parsed:
    text = source.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = source._replace(text=text)
    if not re.search(TIGHT_COMMA, text) and not re.search(f"(?m)^{DEEP_KEY}", text):
        try:
            data = tomllib.loads(text)
        except (ValueError, RecursionError):
            pass
        else:
            if not _too_deep(data):
                return Parsed(source._replace(data=data), [], True)
    return _Salvage(source).parsed()


def _too_deep(value: object, depth: int = 0) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return False
    return depth > DEEPEST_NESTING or any(_too_deep(item, depth + 1) for item in value)


class _Salvage:
    """Reads statement by statement, mending or leaving out each one that is at fault."""

    def __init__(self, source: Source) -> None:
        from firesim.preset.repairs import in_code

        # Nobody can see these characters to mend them, so they are simply put right.
        text = in_code(ODD_SPACES, " ", in_code(INVISIBLES, "", source.text))
        self.source = source._replace(text=text)
        self.notes: list[tuple[int, str]] = []
        self.whole = True

    def parsed(self) -> Parsed:
        kept = dict(self.valid_statements())
        while len(self.notes) <= MOST_SHOWN:
            lines = [line for line, text in kept.items() for _ in text.split("\n")]
            try:
                data = tomllib.loads("\n".join(kept.values()) + "\n")
            except tomllib.TOMLDecodeError as error:
                # Each statement is valid alone, so this one clashes with an earlier one.
                line = lines[_line(error, len(lines)) - 1]
                if _is_header(kept[line]):
                    self.note(line, "this table is there twice. Join the two, or rename one.")
                    kept = {n: text for n, text in kept.items() if n < line}
                    self.whole = False
                else:
                    self.note(line, "this key is set twice. Keep one.")
                    del kept[line]
            else:
                return self.result(self.source._replace(data=data, mended=kept))
        self.whole = False
        return self.result(self.source._replace(mended={}))

    def result(self, source: Source) -> Parsed:
        problems = [Problem(source, message, line=line) for line, message in self.notes]
        return Parsed(source, problems, self.whole)

    def valid_statements(self) -> Iterator[tuple[int, str]]:
        waiting = list(statements(self.source.text))[::-1]
        in_lost_table = False
        while waiting and len(self.notes) <= MOST_SHOWN:
            line, statement = waiting.pop()
            if not waiting and _is_open(statement):  # an open bracket has swallowed the rest
                statement, _, rest = statement.partition("\n")
                waiting = [(line + n, text) for n, text in statements(rest)][::-1] if rest else []
            valid = self.mended(line, statement)
            if _is_header(statement):
                in_lost_table = valid is None
            if valid is not None and not in_lost_table:
                yield line, valid

    def mended(self, line: int, statement: str) -> str | None:
        from firesim.preset import repairs

        rules = []
        if (pointed := repairs.decimal_points(statement)) != statement:
            statement = pointed
            rules.append("decimals take a point (or, for whole numbers, space all commas alike)")
        if complaint := _complaint(statement):
            repair = repairs.repaired(statement)
            if repair is None or _complaint(repair[0]):
                self.note(line + complaint[0] - 1, complaint[1])
                self.whole = False
                return None
            statement = repair[0]
            rules += repair[1]
        if rules:
            self.note(line, f"{'; '.join(rules)}. Write: {shortened(' '.join(statement.split()))}")
        return statement

    def note(self, line: int, message: str) -> None:
        self.notes.append((line, message))


def _complaint(statement: str) -> tuple[int, str] | None:
    """The line within a statement at which it stops being TOML, and why."""
    too_deep = 1, f"this is nested deeper than the limit of {DEEPEST_NESTING}."
    if re.match(DEEP_KEY, statement):
        return too_deep
    try:
        return too_deep if _too_deep(tomllib.loads(statement)) else None
    except tomllib.TOMLDecodeError as error:
        reason = str(error).partition(" (at ")[0]
        hint = "A line is `key = value`, `[table]` or `# a comment`."
        if "{" in statement:
            hint = "A { table } stays on one line, with no comma at its end."
        return _line(error, 1), f"this is not TOML ({reason[0].lower()}{reason[1:]}). {hint}"
    except ValueError:
        return 1, "this number has too many digits."
    except RecursionError:
        return too_deep


def _line(error: tomllib.TOMLDecodeError, otherwise: int) -> int:
    found = re.search(r"\(at line (\d+),", str(error))
    return int(found[1]) if found else otherwise


def _is_header(statement: str) -> bool:
    return statement.lstrip().startswith("[")


def _is_open(statement: str) -> bool:
    code = re.sub(f"{STRING}|{COMMENT}", "", statement)
    return code.count("[") + code.count("{") > code.count("]") + code.count("}")
