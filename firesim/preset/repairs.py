"""Mends the commonest slips in a TOML statement, so that an error can show what to write."""

import re
import tomllib
from collections.abc import Callable

from firesim.preset.kinds.colors import HEX_DIGITS
from firesim.preset.origin import COMMENT, STRING

Replacement = str | Callable[[re.Match[str]], str]
LONGEST_REPAIRED = 4000  # characters; some of the patterns take quadratic time
FLAT_LIST = r"\[[-+0-9,; \t]*\]"
CURLY_STRING = (
    '[“”„«][^“”»"\\n]*[“”»"]|[\u2018\u2019][^\u2019\'\\n]*[\u2019\']|"[^"”\\n]*”(?![^"\\n]*")'
)
BEFORE_VALUE = r"([=\[,]\s*)"
AFTER_VALUE = r"(?=[ \t]*(?:[,\]}#\n]|$))"


def in_code(pattern: str, replacement: Replacement, text: str) -> str:
    """`re.sub` that leaves strings and comments alone."""

    def replaced(match: re.Match[str]) -> str:
        if match["kept"] is not None:
            return match[0]
        return match.expand(replacement) if isinstance(replacement, str) else replacement(match)

    return re.sub(f"(?:{pattern})|(?P<kept>{STRING}|{COMMENT})", replaced, text)


def decimal_points(statement: str) -> str:
    """Mends lists such as `[0,5, 1,5]`, which TOML would read as four whole numbers."""

    def mended(match: re.Match[str]) -> str:
        numbers = re.split(r",\s+|\s*;\s*", match[0][1:-1].strip())
        if len(numbers) < 2 or not all(re.fullmatch(r"[-+]?\d+(,\d+)?", n) for n in numbers):
            return match[0]
        if "," not in "".join(numbers) and ";" not in match[0]:
            return match[0]
        return "[" + ", ".join(number.replace(",", ".") for number in numbers) + "]"

    return in_code(FLAT_LIST, mended, statement)


def _quoted_word(match: re.Match[str]) -> str:
    before, word = match[1], match[2]
    if word.lower() in ("yes", "no"):
        return before + ("true" if word.lower() == "yes" else "false")
    is_failed_number = re.match(r"[-+.]?\d", word) and not re.search(r"[dDkK]$|\.[a-zA-Z]", word)
    return match[0] if is_failed_number or is_toml(f"value = {word}") else f'{before}"{word}"'


def _closed(statement: str) -> str:
    code = re.sub(f"{STRING}|{COMMENT}", "", statement)
    bare = re.sub(f"({STRING})|{COMMENT}", lambda match: match[1] or "", statement).rstrip()
    closers = '"' * code.count('"')
    closers += "]" * (code.count("[") - code.count("]"))
    closers += " }" * (code.count("{") - code.count("}"))
    return bare + closers if closers else statement


def _rule(pattern: str, replacement: Replacement) -> Callable[[str], str]:
    return lambda statement: in_code(pattern, replacement, statement)


REPAIRS: tuple[tuple[str, Callable[[str], str]], ...] = (
    ("quotes must be straight", _rule(CURLY_STRING, lambda match: f'"{match[0][1:-1]}"')),
    ("a colour needs quotes", _rule(rf"{BEFORE_VALUE}(#{HEX_DIGITS}){AFTER_VALUE}", r'\1"\2"')),
    ("true and false are in lower case", _rule(r"\b(?i:true|false)\b", lambda m: m[0].lower())),
    (
        "a number has no commas",
        _rule(r"(=\s*-?[1-9]\d{0,2}(?:,\d00)+)(?![\d.])", lambda m: m[0].replace(",", "")),
    ),
    ("decimals take a point, not a comma", _rule(r"(=\s*[-+]?\d+),(\d+)", r"\1.\2")),
    ("a point needs a digit before it", _rule(r"(?<![\w./])\.(?=\d)", "0.")),
    ("folders are separated by /", _rule(r'"[^"\n]*"', lambda m: re.sub(r"\\+", "/", m[0]))),
    ("a bracket or quote is left open", _closed),
    (
        "a word needs quotes, unless it is true or false",
        _rule(rf"((?:=|(?<!^)\[|,)\s*)([\w./~-]+(?: [\w./-]+)*){AFTER_VALUE}", _quoted_word),
    ),
)


def repaired(statement: str) -> tuple[str, list[str]] | None:
    """Applies repairs until the statement is TOML. None if it never is."""
    if len(statement) > LONGEST_REPAIRED:
        return None
    rules = []
    for rule, repair in REPAIRS:
        if (mended := repair(statement)) != statement:
            statement = mended
            rules.append(rule)
            if is_toml(statement):
                return statement, list(dict.fromkeys(rules))
    return None


def is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
