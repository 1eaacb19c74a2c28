"""Parses TOML, and overrides such as `--set KEY=VALUE`, into the sources of a preset.

It reads past any mistakes, so that all are found at once.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from firesim.errors import InputError, KeyPath, quoted, shortened, suggestion
from firesim.preset import kinds as k
from firesim.preset.kinds.numbers import AXES, COMPASS
from firesim.preset.kinds.tables import bare, has_keyframes
from firesim.preset.origin import COMMENT, MOST_SHOWN, STRING, Problem, Source, statements
from firesim.preset.record import Entry, Kind, Mistake
from firesim.preset.schema import Effect, Preset

DEEPEST_NESTING = 16  # brackets, or parts of a key; a real preset needs 4
ODD_SPACES = "[\u00a0\u2000-\u200a\u202f\u3000\f]"
INVISIBLES = "[\u200b-\u200f\u2060\ufeff\x1a]"
TIGHT_COMMA = r"\[[-+0-9, \t]*[0-9],[0-9]"  # in a list, where it may be a decimal comma
DEEP_KEY = rf"(?:[^.=#\n]*+\.){{{DEEPEST_NESTING}}}"  # tomllib takes quadratic time over these

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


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


def parse_setting(setting: str) -> tuple[str, object]:
    """Splits `KEY=VALUE`. The value is TOML, but words, colours and paths need no quotes."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not key or not equals:
        raise InputError(f"{quoted(setting)} must be KEY=VALUE, such as image.bloom=0.2.")
    if len(re.findall(r"[\[{](?=\s*[\[{])", text)) > DEEPEST_NESTING:
        raise InputError(
            f"{shortened(setting)}: nested deeper than the limit of {DEEPEST_NESTING}."
        )
    is_compound = text.startswith(("[", "{"))
    tokens = r""""(?:\\.|[^"\\])*"|'[^']*'|[^\s,=\[\]{}]++(?!\s*=)|[^\s,=\[\]{}]+\s*="""
    toml = re.sub(tokens, lambda token: _as_toml(token[0]), text) if is_compound else _as_toml(text)
    try:
        (value,) = tomllib.loads(f"value = {toml}").values()
    except (ValueError, RecursionError):
        if not is_compound:
            return key, text
        examples = "a list such as [1, 2] or a table such as {x=1, y=2}"
        raise InputError(f"{shortened(setting)}: the value must be {examples}.") from None
    return key, value


def _as_toml(word: str) -> str:
    if word.startswith(('"', "'")) or word.endswith("="):
        return word
    if word.lower() in ("true", "false"):
        return word.lower()
    if re.fullmatch(r"[-+]?[0-9][0-9_]*", word):
        return re.sub(r"(?<![0-9_])0+(?=[0-9])", "", word)
    if re.fullmatch(rf"{NUMBER}|[-+]?(?:inf|nan)", word):
        return repr(float(word))
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def override_label(key: str, value: object) -> str:
    return f"override {shortened(key)}={quoted(value)}"


def override(key: str, value: object, preset: Preset, earlier: Sequence[Source]) -> Source:
    """The source that sets one key. Raises `Mistake`, with a whole sentence, for a bad path."""
    path = tuple(key.split("."))
    if len(path) > DEEPEST_NESTING:
        raise Mistake(f"the key has more parts than the limit of {DEEPEST_NESTING}.")
    if path[0] == "extends":
        raise Mistake("extends can be set only in a file.")
    if path[0] == "effect" and len(path) > 3 and path[2] not in Effect.entries:
        path = *path[:2], "set", *path[2:]
    known = preset.value_of(path[0]) if path[0] in Preset.entries else None
    if isinstance(known, dict) and len(path) > 1:
        # A name may hold dots of its own.
        ends = [end for end in range(2, len(path) + 1) if ".".join(path[1:end]) in known]
        if not ends and path[0] != "effect" and path[1] in preset.effects and len(path) > 3:
            # `emitter.left.flame.rate` is `emitter.flame.rate` of the effect `left`.
            inner = {"set": {".".join((path[0], *path[2:])): value}}
            return Source(override_label(key, value), {"effect": {path[1]: inner}}, Path.cwd())
        if not ends:
            hint = suggestion(path[1], known)
            raise Mistake(f"{preset.name} has no {path[0]} {quoted(path[1])}. {hint}")
        path = path[0], ".".join(path[1 : ends[-1]]), *path[ends[-1] :]
    depth, entry = _leaf(path)
    data = value
    if entry is not None and depth < len(path) and isinstance(entry.kind, k.Settings):
        path = *path[:depth], ".".join(path[depth:])
    elif entry is not None and depth < len(path):
        # A vector or list is replaced whole, so the rest of it is carried over.
        found = (source.lookup(path[:depth]) for source in reversed(earlier))
        whole = next((item for reached, item in found if reached == depth), entry.default)
        data, path = _patched(whole, path[depth:], value), path[:depth]
    for name in reversed(path[1:]):
        data = {name: data}
    return Source(override_label(key, value), {path[0]: data}, Path.cwd())


def _leaf(path: KeyPath) -> tuple[int, Entry | None]:
    """The first key along the path that is not a table, and the length of the path to it."""
    kind: Kind[object] = k.Inline(Preset)
    for depth, key in enumerate(path, start=1):
        if isinstance(kind, k.ByName):
            kind = kind.one
        elif isinstance(kind, k.Inline) and key in kind.table.entries:
            entry = kind.table.entries[key]
            kind = bare(entry.kind)
            if not isinstance(kind, k.Inline | k.ByName):
                return depth, entry
        else:
            break
    return len(path), None


def _patched(whole: object, path: KeyPath, value: object) -> object:
    """A copy of a vector or list with one part changed."""
    if not path:
        return value
    key, rest = path[0], path[1:]
    if (
        key in AXES
        and has_keyframes(whole)
        and all(isinstance(one, list) and one[1:] for one in whole)
    ):
        return [[time, _patched(point, path, value), *easing] for time, point, *easing in whole]
    if isinstance(whole, list | tuple) and key not in AXES:
        indices = [str(index) for index in range(len(whole))]
        if key not in indices:
            raise Mistake(f"the list has no entry {quoted(key)}. {suggestion(key, indices)}")
        return [
            _patched(item, rest, value) if index == key else item
            for index, item in zip(indices, whole, strict=True)
        ]
    if isinstance(whole, str) and whole.lower() in COMPASS:
        whole = COMPASS[whole.lower()]._asdict()
    elif key in AXES and isinstance(whole, int | float | list) and whole is not False:
        whole = dict.fromkeys(AXES, whole)
    parts = whole if isinstance(whole, Mapping) else {}
    return {**parts, key: _patched(parts.get(key), rest, value)}
