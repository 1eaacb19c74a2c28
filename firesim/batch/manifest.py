"""Keeps the record of a batch in JSON Lines: one object for each job, added as the job ends.

Each change is made under a lock, so batches may share a manifest. Tidying leaves one record for
each output, in the order of the jobs.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from firesim import system
from firesim.batch.claims import scratch_database
from firesim.batch.jobs import Job, Shard
from firesim.errors import InputError
from firesim.output import files
from firesim.preset import DEFAULT

Record = dict[str, Any]
START = b'{"index": '  # of every record
JOURNAL_DAYS = 30


def record_of(job: Job, status: str) -> Record:
    options = dict(job.options)
    return {
        "index": job.number,
        "status": status,
        "preset": options.pop("preset", DEFAULT) if options else None,
        "seed": options.pop("seed", None),
        "overrides": options.pop("set", {}),
        "options": options,
    }


def encoded(record: Record) -> bytes:
    # A name that is not UTF-8 holds lone surrogates, whose escapes are JSON's own.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def journal(*identity: object) -> Path:
    """Where a batch that names no manifest keeps one, so that it too can be resumed."""
    folder = system.state_home() / "firesim" / "batches"
    with suppress(OSError):
        for old in folder.glob("*.jsonl"):
            if time.time() - old.stat().st_mtime > JOURNAL_DAYS * 86_400:
                old.unlink()
    name = hashlib.sha256(ascii((str(Path.cwd()), identity)).encode()).hexdigest()[:16]
    return folder / f"{name}.jsonl"


class Manifest:
    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise InputError(
                f"--manifest {path} is not a file. Name one, or - for standard output."
            )
        self.path, self._file = path, path.resolve()
        self._earlier = _Records()

    def load(self) -> None:
        """Reads what earlier runs recorded, and changes nothing."""
        with files.reported(self.path), suppress(FileNotFoundError), self._file.open("rb") as file:
            self._earlier.read(file, self.path)

    def begin(self, shard: Shard) -> None:
        """Like `load`, but also forgets the failures that this run will meet again, or mend."""
        self._tidy(self._earlier, forgiving=shard)

    def end(self) -> None:
        with closing(_Records()) as records:
            self._tidy(records)

    def done(self, first_output: str) -> Record | None:
        """What an earlier run recorded of this file."""
        return self._earlier.find(first_output)

    def add(self, record: Record) -> None:
        with self._locked(), self._file.open("a+b", buffering=0) as file:
            line = encoded(record)
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # another batch was killed in mid-line
                    line = b"\n" + line
            while line:
                line = line[file.write(line) :]

    def close(self) -> None:
        self._earlier.close()

    def _tidy(self, records: "_Records", forgiving: Shard | None = None) -> None:
        with self._locked():
            with self._file.open("a+b") as file:  # and closed, or Windows could not replace it
                if not file.tell():
                    return
                file.seek(0)
                records.read(file, self.path, forgiving)
            with files.opened(self._file) as tidy:
                tidy.writelines(records.lines())
                tidy.flush()
                os.fsync(tidy.fileno())

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with files.reported(self.path):
            if not self._file.exists():
                self._file.parent.mkdir(parents=True, exist_ok=True)
            with system.locked(self._file.with_name(f".{self._file.name}.lock")):
                yield


class _Records:
    """The last record of each first output, and every failure."""

    def __init__(self) -> None:
        self._database = scratch_database(
            "CREATE TABLE records (output BLOB UNIQUE, number INTEGER, line BLOB)"
        )

    def read(self, file: BinaryIO, name: Path, forgiving: Shard | None = None) -> None:
        for count, line in enumerate(file, start=1):
            line = line.removeprefix(b"\xef\xbb\xbf").strip()
            try:
                record = json.loads(line)
                number, is_done = int(record["index"]), record["status"] == "done"
                output = _key(record["outputs"][0]["path"]) if is_done else None
            except (ValueError, LookupError, TypeError):
                torn = line.rstrip(b"\0")  # a crash of the machine may leave zeros
                if START.startswith(torn) or (torn.startswith(START) and not _is_json(torn)):
                    continue
                raise InputError(
                    f"{name}:{count} is not a record of a batch. Name another file as --manifest."
                ) from None
            if is_done or not (forgiving and forgiving.holds(number)):
                self._database.execute(
                    "INSERT OR REPLACE INTO records VALUES (?, ?, ?)", (output, number, line)
                )

    def find(self, output: str) -> Record | None:
        query = "SELECT line FROM records WHERE output = ?"
        found = self._database.execute(query, (_key(output),)).fetchone()
        return json.loads(found[0]) if found else None

    def lines(self) -> Iterator[bytes]:
        query = "SELECT line FROM records ORDER BY number, rowid"
        return (line + b"\n" for (line,) in self._database.execute(query))

    def close(self) -> None:
        self._database.close()


def _key(output: str) -> bytes:
    return os.fsencode(os.path.normpath(output))


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
