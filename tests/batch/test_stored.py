"""What release 0.1.0 read and wrote, kept as it left it, in a folder that it knew as /shots."""

import json
import shutil
from pathlib import Path

import pytest
from batch.conftest import contents, records

from firesim.batch import manifest

STORED = Path(__file__).with_name("release-0.1.0")


@pytest.fixture(autouse=True)
def stored(firesim, monkeypatch):
    """A job is done again under another version, so this one goes by the old number."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    monkeypatch.setattr("firesim.version.__version__", "0.1.0")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").absolute()))


def test_its_job_file_resumes_from_its_manifest(firesim):
    status, out, _ = firesim("batch --from jobs.jsonl --manifest manifest.jsonl --resume --json")
    assert (status, json.loads(out)["skipped"], json.loads(out)["failed"]) == (1, 4, 1)
    assert records()[:4] == records(STORED / "manifest.jsonl")[:4]
    assert contents("made") == contents(STORED / "made")


def test_its_manifest_is_a_job_file_that_gives_the_same_records(firesim):
    shutil.rmtree("made")
    assert firesim("batch --from manifest.jsonl --manifest again.jsonl -j 1").status == 1
    for old, new in zip(records(), records("again.jsonl"), strict=True):
        for key in ("status", "preset", "seed", "overrides", "options", "particles", "inputs"):
            assert new.get(key) == old.get(key)
        assert old.keys() <= new.keys()
        for before, after in zip(old["outputs"], new["outputs"], strict=True):
            assert all(after[key] == before[key] for key in ("path", "width", "height", "frames"))


def test_its_journal_is_found_and_its_draws_are_the_same(firesim, monkeypatch):
    moved = type("Moved", (type(Path()),), {"cwd": staticmethod(lambda: "/shots")})
    monkeypatch.setattr(manifest, "Path", moved)
    next(Path("state").rglob("*.jsonl")).touch()  # or its 30 days are over
    line = "batch spark.toml --seeds 1-2 --vary emitter.dot.size=3..6 -o made/{seed}.png --resume"
    assert firesim.report(line)["skipped"] == 2
