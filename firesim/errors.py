"""Defines the failures that are reported without a traceback, and helps to word their messages."""

import math
from collections.abc import Iterable, Mapping

KeyPath = tuple[str, ...]
LONGEST_QUOTE = 120  # characters


class FiresimError(Exception):
    """A failure whose message names the cause and the hint."""

    status = 1


class RenderError(FiresimError):
    """Rendering or writing failed after a valid request."""


class InputError(FiresimError):
    """The call, the preset or a file that it names is at fault."""

    status = 2


def written(value: object) -> str:
    """A value as a preset would spell it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return '"' + printable(value.replace("\\", "\\\\").replace('"', '\\"')) + '"'
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.12g}"
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(written, value)) + "]"
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{key} = {written(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return str(value)


def quoted(value: object) -> str:
    """`written`, cut to a length that suits a message."""
    return shortened(written(value))


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" for c in text)


def amount(number: float) -> str:
    """A limit or a count, with its thousands grouped."""
    if isinstance(number, int):
        return f"{number:,}" if abs(number) >= 10_000 else str(number)
    return f"{number:,.0f}" if 10_000 <= abs(number) < 1e15 else f"{number:.6g}"


def either(words: Iterable[str], conjunction: str = "or") -> str:
    """`"a", "b" or "c"`."""
    *others, last = map(quoted, words)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def nearest(word: str, known: Iterable[str], cutoff: float = 0.65) -> str | None:
    """The known word that `word` is probably a slip for."""
    import difflib

    by_lower_case = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower()[:LONGEST_QUOTE], by_lower_case, 1, cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the nearest known word; failing that `otherwise`, or all of them."""
    names = list(known)
    if match := nearest(word, names):
        return f"Did you mean {quoted(match)}?"
    return otherwise or (f"Use {either(names)}." if names else "There are none.")
