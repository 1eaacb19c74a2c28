"""Looks up a particle file's numbers, flags and text by name, and collects its mistakes."""

import math
import re
from typing import NamedTuple

from firesim.designer.syntax import Entry
from firesim.errors import InputError, amount, either, printable, quoted

LARGEST = 1e8
MOST_NAMED = 8  # keys in one note
DECIMAL_COMMA = r"(?![-+]?[1-9]\d{0,2},\d{3}$)[-+]?\d+,\d+"  # but 1,000 may be a thousand
FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class Varied(NamedTuple):
    """Each particle takes base + variance * u, with u drawn from -1 to 1."""

    base: float
    variance: float = 0.0  # never negative

    @property
    def low(self) -> float:
        return self.base - self.variance

    @property
    def high(self) -> float:
        return self.base + self.variance

    def times(self, sign: int) -> "Varied":
        return Varied(self.base * sign, self.variance)


class Settings:
    """Names match in any letter case. Mistakes are kept, so that `close` reports all at once."""

    def __init__(self, entries: list[Entry], label: str) -> None:
        self._label, self._entries = label, {entry.name.lower(): entry for entry in entries}
        self._read: set[str] = set()
        self._assumed: dict[str, str] = {}
        self._mistakes: dict[str, int] = {}
        self._repeated = [
            entry.name
            for entry in entries
            if isinstance(entry.value, str | float | int)
            and entry.value != self._entries[entry.name.lower()].value
        ]

    def __contains__(self, name: str) -> bool:
        return self.raw(name) is not None

    def raw(self, name: str) -> object:
        """Returns a value as stored, or None if it is missing or blank."""
        self._read.add(name.lower())
        value = entry.value if (entry := self._entries.get(name.lower())) else None
        return (value.strip() or None) if isinstance(value, str) else value

    def text(self, name: str) -> str:
        return value if isinstance(value := self.raw(name), str) else ""

    def number(self, name: str, default: float = 0.0, largest: float = LARGEST) -> float:
        if (value := self.raw(name)) is None:
            if name.lower() in self._entries:  # but left blank
                self._assume(name, default)
            return default
        number = _number(value)
        if not math.isfinite(number):
            self.refuse(name, "a number, such as 1.5 or 1000")
        elif abs(number) > largest:
            self.refuse(name, f"from {amount(-largest)} to {amount(largest)}")
        else:
            return number
        return default

    def needed(self, name: str, default: float) -> float:
        """Reads a number that every editor writes, and notes it if it is missing."""
        if name not in self:
            self._assume(name, default)
        return self.number(name, default)

    def _assume(self, name: str, default: float) -> None:
        self._assumed[name] = f"{name} = {default:g}"

    def varied(self, name: str, variance: str = "", default: float | None = None) -> Varied:
        base = self.number(name) if default is None else self.needed(name, default)
        return Varied(base, abs(self.number(variance or f"{name}Variance")))

    def refuse(self, name: str, wanted: str) -> None:
        spelt, value, line = self._entries[name.lower()]
        place = f"{self._label}:{line}" if line else self._label
        shown = quoted(value) if isinstance(value, str | float | int) else "a list, table or data"
        self._mistakes[printable(f"{place}: {spelt} must be {wanted}, not {shown}.")] = line

    def close(self, idle: list[str]) -> list[str]:
        """Raises the mistakes, or returns notes. `idle` keys have no bearing on the picture."""
        if self._mistakes:
            raise InputError("\n".join(sorted(self._mistakes, key=self._mistakes.__getitem__)))
        known = self._read | {name.lower() for name in idle}
        notes = []
        if unknown := [entry.name for key, entry in self._entries.items() if key not in known]:
            notes.append(f"dropped, as unknown: {_some(unknown)}.")
        if self._repeated:
            notes.append(f"stated twice, and the last value is used: {_some(self._repeated)}.")
        if self._assumed:
            notes.append(f"missing, and assumed: {', '.join(self._assumed.values())}.")
        return notes


def _number(value: object) -> float:
    """Parses a number, or returns NaN."""
    if isinstance(value, str):
        is_comma = re.fullmatch(DECIMAL_COMMA, value)
        value = value.replace(",", ".") if is_comma else FLAGS.get(value.lower(), value)
    try:
        return float(value) if isinstance(value, str | float | int) else math.nan
    except (ValueError, OverflowError):
        return math.nan


def _some(names: list[str]) -> str:
    more = f", and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return either(names[:MOST_NAMED], "and") + more
