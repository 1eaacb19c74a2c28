"""Keeps the record of a batch in JSON Lines, and reads the records as jobs to run again.

Each change is made under a lock, so batches may share a manifest. Tidying leaves one record for
each output, in the order of the jobs.
"""

import hashlib
import json
import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from firesim import system, version
from firesim.batch.claims import scratch_database
from firesim.batch.jobs import Job, Options, Shard
from firesim.errors import InputError, printable
from firesim.output import files
from firesim.preset import DEFAULT
from firesim.preset.files import RELEASES, find_bundled

Record = dict[str, Any]
START = b'{"index": '  # of every record
JOURNAL_DAYS = 30

BUNDLED_FILE = re.compile(r"(?:^|[/\\])presets[/\\]([\w-]+)\.toml$")
NOTES = {
    "version": "{jobs} recorded by firesim {example}, and this is {version}.",
    "inputs": "{jobs} recorded with other inputs: {example} has changed or is no longer read.",
    "outputs": "{jobs} recorded with other digests: {example} differs from the manifest's.",
}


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


def options_of(record: Record) -> Options:
    """The job that a record describes, with the bundled presets of the release that wrote it."""
    if not ((preset := record.get("preset")) and isinstance(record.get("options"), dict)):
        raise InputError("this record of a manifest holds no job. Mend the line that it came from.")
    release = _version(record).rpartition(".")[0]
    if release in RELEASES and preset != "-":
        bases = filter(None, map(BUNDLED_FILE.search, _part(record, "inputs", dict)))
        if any(find_bundled(name, release) for name in (str(preset), *(base[1] for base in bases))):
            preset = f"{preset}@{release}"
    stated = {"preset": preset, "seed": record.get("seed")}
    return stated | {"set": record.get("overrides") or None, **record["options"]}


class Differences:
    """Counts the jobs that differ from their records in each way, and keeps one example of it."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._examples: dict[str, str] = {}

    def add(self, old: Record, new: Record) -> None:
        """Files are matched by their digests, since a replay may be given other names."""
        inputs = _part(old, "inputs", dict).items()
        outputs = [entry for entry in _part(old, "outputs", list) if isinstance(entry, dict)]
        digests = [entry.get("sha256") for entry in outputs]
        formats = {PurePath(str(entry.get("path"))).suffix for entry in outputs}
        found = {
            "version": [*{_version(old)} - {"", version.__version__}],
            "inputs": [name for name, digest in inputs if digest not in new["inputs"].values()],
            "outputs": [
                entry["path"]
                for entry in new["outputs"]
                if PurePath(entry["path"]).suffix in formats and entry["sha256"] not in digests
            ],
        }
        for way, examples in found.items():
            if examples:
                self._counts[way] += 1
                self._examples.setdefault(way, printable(examples[0]))

    def notes(self) -> Iterator[str]:
        for way, count in self._counts.items():
            jobs = "1 job was" if count == 1 else f"{count:,} jobs were"
            example = self._examples[way]
            yield NOTES[way].format(jobs=jobs, example=example, version=version.__version__)


def _version(record: Record) -> str:
    return str(_part(record, "versions", dict).get("firesim", ""))


def _part(record: Record, key: str, kind: type) -> Any:
    """Empty if it is missing, as from a journal, or has been edited into something else."""
    return record[key] if isinstance(record.get(key), kind) else kind()
