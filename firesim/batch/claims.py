"""Remembers who has taken each path, on disk, so that memory stays flat."""

import os
import sqlite3

from firesim import system


def scratch_database(schema: str) -> sqlite3.Connection:
    """A database that spills to a nameless file, so nothing is left however the process ends."""
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -1024; {schema}")
    return database


class Claims:
    def __init__(self) -> None:
        self._database = scratch_database(
            "CREATE TABLE claims (path BLOB PRIMARY KEY, owner BLOB) WITHOUT ROWID"
        )

    def claim(self, name: str, owner: str) -> str | None:
        """Takes a path, however it is spelt, or else says who has it."""
        path, run = os.fsencode(system.canonical(name)), self._database.execute
        if run("INSERT OR IGNORE INTO claims VALUES (?, ?)", (path, os.fsencode(owner))).rowcount:
            return None
        return os.fsdecode(run("SELECT owner FROM claims WHERE path = ?", (path,)).fetchone()[0])

    def close(self) -> None:
        self._database.close()
