"""What the checks on a merged preset report."""

from typing import NamedTuple

from firesim.wording import KeyPath


class Finding(NamedTuple):
    """A mistake that involves these keys. It is shown at whichever was stated last."""

    paths: list[KeyPath]
    message: str


def finding(table: KeyPath, keys: str, message: str) -> Finding:
    """A finding on some keys of one table, given in one string; the message follows its name."""
    return Finding([(*table, key) for key in keys.split()], f"{'.'.join(table)} {message}")
