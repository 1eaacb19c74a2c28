"""What each release read and wrote, kept as it left it, in a folder that it knew as /shots."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from batch.conftest import contents, records, write_jobs

from firesim import __version__
from firesim.batch import manifest, provenance

SWEEPS = {
    "0.1.0": "spark.toml --vary emitter.dot.size=3..6",
    "0.2.0": "starter.toml --vary adjust.height=1..2 --quality draft --size 16x12",
    "0.3.0": "starter.toml --vary adjust.height=1..2 --quality draft --size 16x12",
}
each_release = pytest.mark.parametrize("release", SWEEPS)


def restored(release):
    folder = Path(__file__).with_name(f"release-{release}")
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    return folder


@pytest.fixture
def stored(firesim, monkeypatch, release):
    """A job is done again under another version, so this one goes by the old number."""
    monkeypatch.setattr("firesim.version.__version__", release)
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").absolute()))
    provenance.machine.cache_clear()
    yield restored(release)
    provenance.machine.cache_clear()


def error_of(firesim, stored, name):
    return np.abs(firesim.read(name).astype(int) - firesim.read(stored / name))


@each_release
def test_its_job_file_resumes_from_its_manifest(firesim, stored):
    *done, _ = records()
    status, out, _ = firesim("batch --from jobs.jsonl --manifest manifest.jsonl --resume --json")
    assert (status, json.loads(out)["skipped"], json.loads(out)["failed"]) == (1, len(done), 1)
    assert records()[:-1] == done
    assert contents("made") == contents(stored / "made")


@each_release
def test_its_manifest_is_a_job_file_that_gives_the_same_records(firesim, stored, release):
    shutil.rmtree("made")
    status, _, err = firesim("batch --from manifest.jsonl --manifest again.jsonl -j 1")
    assert (status, "other inputs" in err) == (1, False)
    for old, new in zip(records(), records("again.jsonl"), strict=True):
        for key in ("status", "preset", "seed", "overrides", "options", "particles"):
            assert new.get(key) == old.get(key)
        assert [*new.get("inputs", {}).values()] == [*old.get("inputs", {}).values()]
        assert old.keys() <= new.keys()
        for before, after in zip(old["outputs"], new["outputs"], strict=True):
            assert all(after[key] == before[key] for key in ("path", "width", "height", "frames"))
    if release != "0.1.0":
        assert error_of(firesim, stored, "made/scene.png").mean() < 0.5


@each_release
def test_its_journal_is_found_and_its_draws_are_the_same(firesim, stored, release, monkeypatch):
    moved = type("Moved", (type(Path()),), {"cwd": staticmethod(lambda: "/shots")})
    monkeypatch.setattr(manifest, "Path", moved)
    next(Path("state").rglob("*.jsonl")).touch()  # or its 30 days are over
    line = f"batch {SWEEPS[release]} --seeds 1-2 -o made/{{seed}}.png --resume"
    assert firesim.report(line)["skipped"] == 2


def test_a_manifest_of_the_first_release_replays_with_that_releases_presets(firesim):
    stored = restored("0.1.0")
    shutil.rmtree("made")
    err = firesim.ok("batch --from bundled.jsonl --manifest again.jsonl -j 1").err
    assert f"4 jobs were recorded by firesim 0.1.0, and this is {__version__}." in err
    assert "other inputs" not in err
    names = [record["preset"] for record in records("again.jsonl")]
    assert names == ["torch@0.1", "big.toml@0.1", "blue.toml@0.1", "burning-logo@0.1"]
    for name in ("torch", "big", "burning-logo"):
        assert error_of(firesim, stored, f"made/{name}.png").mean() < 0.5
    # Wind has carried smoke and embers along with the flame since 0.2.0, so only the flame is held.
    flame = firesim.read(stored / "made/blue.png")[..., 2] > 200
    assert error_of(firesim, stored, "made/blue.png")[flame].mean() < 2


def test_a_replay_says_what_differs_and_is_otherwise_silent(firesim):
    firesim.ok("batch dot.toml glow.toml --manifest manifest.jsonl -j 1")
    replay = "batch --from jobs.jsonl -j 1 -o again-{index}.png"
    dot, glow = records()
    write_jobs(dot, glow)
    assert firesim.ok(replay).err == ""

    write_jobs(dot, glow | {"versions": {"firesim": "9.0.0"}})
    Path("dot.toml").write_text(Path("dot.toml").read_text().replace("size = 12", "size = 20"))
    inputs, outputs, version = firesim.ok(replay).err.splitlines()
    assert "1 job was recorded with other inputs: dot.toml has changed" in inputs
    assert "1 job was recorded with other digests: again-0.png differs" in outputs
    assert "1 job was recorded by firesim 9.0.0" in version


def test_a_record_that_was_edited_still_replays(firesim):
    job = {"status": "done", "preset": "dot.toml", "options": {}}
    write_jobs(job, job | {"versions": 1, "inputs": [], "outputs": [None, {}]})
    assert firesim.ok("batch --from jobs.jsonl -j 1").err == ""
