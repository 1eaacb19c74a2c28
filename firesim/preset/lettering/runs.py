"""A line of text in; its runs of one script and direction out, from left to right.

This is the Unicode bidirectional algorithm without its explicit embeddings and bracket pairs.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate, groupby
from typing import NamedTuple

# One letter for each bidirectional class. Any other is neutral, "o".
CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "1", "AN": "1", "NSM": "m", "BN": "m"}
CLASSES |= {"ES": ",", "CS": ",", "ET": "%"}


class Run(NamedTuple):
    start: int
    end: int
    level: int  # odd ones run from right to left


def runs(line: str) -> list[Run]:
    levels, found, start = _levels(line), [], 0
    scripts: Iterable[str] = accumulate(map(_script, line), lambda before, own: own or before)
    for (level, _), letters in groupby(zip(levels, scripts, strict=True)):
        found.append(Run(start, start := start + len(list(letters)), level))
    for least in (2, 1):
        groups = groupby(found, lambda run, least=least: run.level >= least)  # type: ignore[misc]
        found = [run for is_turned, group in groups for run in [*group][:: -1 if is_turned else 1]]
    return found


def _levels(line: str) -> list[int]:
    kinds = "".join(CLASSES.get(unicodedata.bidirectional(letter), "o") for letter in line)
    base = next((kind for kind in kinds if kind in "LR"), "L")
    kinds = re.sub("(.)m+", lambda marked: marked[1] * len(marked[0]), kinds)
    kinds = re.sub("%*1+(,1+)*%*", lambda number: "1" * len(number[0]), kinds)
    # A number goes with the last letter before it, and neutrals with both sides if they agree.
    kinds = re.sub("L[^R]*", lambda latin: latin[0].replace("1", "L"), base + kinds) + base
    kinds = re.sub("(?<=L)[^LR1]+(?=L)", lambda gap: "L" * len(gap[0]), kinds)
    kinds = re.sub("(?<=[R1])[^LR1]+(?=[R1])", lambda gap: "R" * len(gap[0]), kinds)
    levels = {"L": 0 if base == "L" else 2, "R": 1, "1": 2}
    return [levels.get(kind, levels[base]) for kind in kinds[1:-1]]


def _script(letter: str) -> str:
    """A letter's name begins with its script's. Digits, marks and spaces have none of their own."""
    is_letter = unicodedata.category(letter) in ("Lu", "Ll", "Lo")
    return unicodedata.name(letter, "").partition(" ")[0] if is_letter else ""
