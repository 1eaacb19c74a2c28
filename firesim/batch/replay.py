"""Reads a manifest's records as jobs, and says where running them again gives something else."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from firesim import version
from firesim.batch.jobs import Options
from firesim.batch.manifest import Record
from firesim.errors import InputError, printable
from firesim.preset.files import RELEASES, find_bundled

BUNDLED_FILE = re.compile(r"(?:^|[/\\])presets[/\\]([\w-]+)\.toml$")
NOTES = {
    "version": "{jobs} recorded by firesim {example}, and this is {version}.",
    "inputs": "{jobs} recorded with other inputs: {example} has changed or is no longer read.",
    "outputs": "{jobs} recorded with other digests: {example} differs from the manifest's.",
}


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
