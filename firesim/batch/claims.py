"""Remembers which job writes each file and which reads it, on disk, so that memory stays flat."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from firesim import system
from firesim.batch import jobs
from firesim.batch.jobs import Job
from firesim.errors import InputError
from firesim.options.jobs import Interpreter
from firesim.scene.inputs import input_files


def scratch_database(schema: str) -> sqlite3.Connection:
    """A database that spills to a nameless file, so nothing is left however the process ends."""
    database = sqlite3.connect("")
    database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -1024; {schema}")
    return database


class Claims:
    """`every_job` holds those of other shards too. Jobs from a pipe are told of as they arrive."""

    def __init__(self, interpret: Interpreter, every_job: Iterable[Job]) -> None:
        self._interpret, self._unexamined = interpret, iter(every_job)
        self._database = scratch_database(
            "CREATE TABLE claims (use TEXT, path BLOB, owner BLOB, PRIMARY KEY (use, path)) "
            "WITHOUT ROWID"
        )

    def claim(self, use: str, name: str | Path, owner: str = "") -> str | None:
        """Takes a path for one use, however it is spelt, or else says who has it."""
        key, run = (use, os.fsencode(system.canonical(name))), self._database.execute
        if run(
            "INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", (*key, os.fsencode(owner))
        ).rowcount:
            return None
        return self._owner(use, name)

    def add_inputs(self, job: Job) -> None:
        """A job with a mistake will be mended and run again, so each file that it names counts."""
        try:
            named: Iterable[object] = input_files(self._interpret(job.options).preset)
        except (InputError, UnicodeEncodeError):
            values = [*job.options.values()]
            values += [item for one in values if isinstance(one, dict) for item in one.values()]
            values += [item for one in values if isinstance(one, list) for item in one]
            named = [value for value in values if value not in jobs.templates(job.options)]
        for name in named:
            if isinstance(name, str | Path) and os.path.isfile(name):  # noqa: PTH113 (any text)
                self.claim("read", name, job.place)

    def check_unread(self, names: Iterable[str]) -> None:
        """Refuses to replace what any job reads. Only a file that exists has them all examined."""
        for name in filter(os.path.isfile, names):
            for job in self._unexamined:
                self.add_inputs(job)
            if reader := self._owner("read", name):
                raise InputError(
                    f"{name} is an input of {reader}, and would be overwritten. "
                    "Choose another name."
                )

    def close(self) -> None:
        self._database.close()

    def _owner(self, use: str, name: str | Path) -> str | None:
        key = use, os.fsencode(system.canonical(name))
        query = "SELECT owner FROM claims WHERE use = ? AND path = ?"
        found = self._database.execute(query, key).fetchone()
        return os.fsdecode(found[0]) if found else None
