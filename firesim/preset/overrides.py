"""Turns `--set KEY=VALUE` and other overrides into sources to lay over a preset."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from firesim.errors import InputError, KeyPath, quoted, shortened, suggestion
from firesim.preset import kinds as k
from firesim.preset.kinds.curves import has_keyframes
from firesim.preset.kinds.tables import bare
from firesim.preset.kinds.vectors import AXES, COMPASS
from firesim.preset.origin import Source
from firesim.preset.reading import Kind, Mistake
from firesim.preset.record import Entry
from firesim.preset.schema import Effect, Preset
from firesim.preset.syntax import DEEPEST_NESTING

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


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


def label(key: str, value: object) -> str:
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
            return Source(label(key, value), {"effect": {path[1]: inner}}, Path.cwd())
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
    return Source(label(key, value), {path[0]: data}, Path.cwd())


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
