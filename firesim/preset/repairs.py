"""A statement that is nearly TOML in; what its author meant, and the rules that it broke, out."""

import re
import tomllib
from collections.abc import Callable

from firesim.preset.kinds.colors import HEX_DIGITS
from firesim.preset.locate import COMMENT, STRING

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


def _uncommented(statement: str) -> str:
    return re.sub(f"({STRING})|{COMMENT}", lambda match: match[1] or "", statement)


def _on_one_line(statement: str) -> str:
    if "{" not in statement:
        return statement
    bare = _uncommented(statement)
    separated = in_code(r"(?<![{\[,\s])[ \t]*\n\s*+(?![}\]])", ", ", bare.strip())
    joined = in_code(r",\s*}", " }", in_code(r"\s*\n\s*", " ", separated))
    return statement if joined == bare.strip() else joined


def _closed(statement: str) -> str:
    code = re.sub(f"{STRING}|{COMMENT}", "", statement)
    bare = _uncommented(statement).rstrip()
    closers = '"' * code.count('"')
    closers += "]" * (code.count("[") - code.count("]"))
    closers += " }" * (code.count("{") - code.count("}"))
    return bare + closers if closers else statement


def _rule(pattern: str, replacement: Replacement) -> Callable[[str], str]:
    return lambda statement: in_code(pattern, replacement, statement)


def _forward_slashes(statement: str) -> str:
    return re.sub(r'"[^"\n]*"', lambda match: re.sub(r"\\+", "/", match[0]), statement)


REPAIRS: tuple[tuple[str, Callable[[str], str]], ...] = (
    ("quotes must be straight", _rule(CURLY_STRING, lambda match: f'"{match[0][1:-1]}"')),
    ("a colour needs quotes", _rule(rf"{BEFORE_VALUE}(#{HEX_DIGITS}){AFTER_VALUE}", r'\1"\2"')),
    ("a comment starts with #", _rule(r"(^|\s)(?://|;(?!\s*[-\d]))", r"\1#")),
    ("a minus sign must be a plain hyphen", _rule("[\u2212\u2013\u2014]", "-")),
    ("a key is followed by =", _rule(r"((?:^|[{,])\s*[\w.]+)\s*:\s*", r"\1 = ")),
    ("a line ends with its value", _rule(r"[;,](?=[ \t]*(?:#[^\n]*)?\Z)", "")),
    ("true and false are in lower case", _rule(r"\b(?i:true|false)\b", lambda m: m[0].lower())),
    (
        "a number has no commas",
        _rule(r"(=\s*-?[1-9]\d{0,2}(?:,\d00)+)(?![\d.])", lambda m: m[0].replace(",", "")),
    ),
    ("decimals take a point, not a comma", _rule(r"(=\s*[-+]?\d+),(\d+)", r"\1.\2")),
    ("a point needs a digit before it", _rule(r"(?<![\w./])\.(?=\d)", "0.")),
    ("a point needs a digit after it", _rule(rf"(\b\d+)\.{AFTER_VALUE}", r"\1.0")),
    ("a number has no leading zeros", _rule(rf"{BEFORE_VALUE}(-?)0+(?=\d)", r"\1\2")),
    ("a number has no unit", _rule(rf"(\b\d+) ?(?:s|px|deg|°){AFTER_VALUE}", r"\1")),
    ("folders are separated by /", _forward_slashes),
    ("a { table } stays on one line, with no comma at its end", _on_one_line),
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
