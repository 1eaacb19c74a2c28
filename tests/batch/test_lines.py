"""Tests job files as people really write and save them."""

import codecs
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from batch.conftest import PATIENCE, records, started, wait_for, write_jobs
from PIL import Image

JOBS = [
    {"preset": "dot.toml", "seed": 1, "output": ["café noir.png"]},
    {"preset": "glow.toml", "seed": 2, "output": ["b.png"], "set": {"image.bloom": 0.5}},
]
TEXT = "".join(json.dumps(job, ensure_ascii=False) + "\n" for job in JOBS)
SAVED = {
    "marked": codecs.BOM_UTF8 + TEXT.encode(),
    "joined": b"".join(codecs.BOM_UTF8 + line for line in TEXT.encode().splitlines(True)),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "blank lines": ("\n# a remark\n" + TEXT.replace("\n", "  \n \t\n")).encode(),
    "pasted": f"```json\n{TEXT}```\n".encode(),
    "no last newline": TEXT.strip().encode(),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": TEXT.encode("utf-16-be"),
    "windows-1252": TEXT.encode("cp1252"),
}
BAD = {
    "{": "not JSON",
    "[1]": "an object",
    "render dot.toml": "not JSON",
    '{"seed": NaN}': "finite",
    '{"at": 1e999}': "finite",
    '{"seed": 1, "seed": 2}': "twice",
    '{"seed": ' + "9" * 5000 + "}": "too long",
    "[" * 5000: "nested",
    '{"sede": 1}': '"seed"',
    '{"image.bloom": 1}': '"set"',
    '{"threads": 1}': "--threads",
    '{"seed": "x"}': "whole number",
    '{"seed": true}': "whole number",
    '{"seed": [1, 2]}': "one value",
    '{"preset": "dot.toml", "seed": 1e30}': "seed",
    '{"loop": "perhaps"}': "loop",
    '{"size": 64}': "1920x1080",
    '{"set": ["a=1"]}': "an object",
    '{"output": 5}': "text",
    '{"output": "a\\u0000.png"}': "character",
    '{"output": "\\ud800.png"}': "character",
    '{"preset": "nowhere.toml"}': "nowhere.toml",
    '{"preset": "dot.toml", "set": {"emitter.fire.rate": 1}}': '"fire"',
    '{"preset": "dot.toml", "set": {"emitter.dot.rate": null}}': "rate",
    '{"preset": "dot.toml", "output": "{sede}.png"}': "{seed}",
    '{"preset": "dot.toml", "output": "./first.png"}': "already an output of jobs.jsonl:1",
    '{"preset": "dot.toml", "output": "glow.toml/a.png"}': "cannot write",
    '{"preset": "dot.toml", "output": "folder.png"}': "folder",
    '{"preset": "dot.toml", "output": "' + "x" * 300 + '.png"}': "cannot write",
    '{"preset": "dot.toml", "device": "cuda"}': "--device cpu",
    '{"status": "failed", "preset": null}': "holds no job",
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(firesim, saved):
    Path("jobs.jsonl").write_bytes(SAVED[saved])
    out = firesim.ok("batch --from jobs.jsonl --dry-run").out
    assert [json.loads(line) for line in out.splitlines()] == JOBS


def test_each_bad_line_fails_alone_and_is_named_by_number(firesim, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    Path("folder.png").mkdir()
    first, last = ({"preset": "dot.toml", "output": f"{name}.png"} for name in ("first", "last"))
    write_jobs(first, "", *BAD, last)
    status, out, err = firesim("batch --from jobs.jsonl --manifest manifest.jsonl --json")
    assert (status, json.loads(out)["done"]) == (1, 2)
    *listed, tally = err.splitlines()
    assert tally == f"firesim: {len(BAD)} jobs failed."
    by_place = dict(line.split(": ", 1) for line in listed)
    for number, hint in enumerate(BAD.values(), start=3):
        assert hint in by_place[f"jobs.jsonl:{number}"]
    assert [record["status"] for record in records()] == ["done", *["failed"] * len(BAD), "done"]
    assert firesim.written() == {
        *("first.png", "last.png", "folder.png", "jobs.jsonl", "manifest.jsonl")
    }


def test_a_line_with_no_name_for_its_output_fails_alone_when_files_exist(firesim):
    Path("old.png").touch()
    write_jobs({"preset": "dot.toml", "output": "old.png"}, {"output": 5}, {"timeline": [{}]})
    status, out, _ = firesim("batch --from jobs.jsonl --json")
    assert (status, json.loads(out)["done"], json.loads(out)["failed"]) == (1, 1, 2)


@pytest.mark.parametrize("key", ["save-track", "save_track"])
def test_a_saved_track_is_recorded_once_and_by_its_name(firesim, key):
    for frame in range(2):
        Image.new("RGB", (8, 8)).save(f"f{frame}.png")
    Path("track.csv").write_text("frame,x,y\n0,4,4\n1,5,4\n")
    write_jobs({"preset": "dot.toml", "plate": "f%d.png", "track": "track.csv", key: "{seed}.csv"})
    job = json.loads(firesim.ok("batch --from jobs.jsonl --dry-run").out)
    assert {name: job[name] for name in job if name.startswith("save")} == {"save-track": "42.csv"}


def test_the_command_line_is_laid_over_every_line(firesim):
    write_jobs({"preset": "dot.toml", "bits": 16, "set": {"image.bloom": 1, "time.at": 0.1}})
    line = "batch --from jobs.jsonl --dry-run --bits 8 --set image.bloom=2 -o {time.at}.png"
    assert json.loads(firesim.ok(line).out) == {
        "preset": "dot.toml",
        "seed": 42,
        "bits": "8",
        "set": {"time.at": 0.1, "image.bloom": 2},
        "output": ["0.1.png"],
    }


def test_a_piped_job_is_done_before_the_next_is_sent(firesim):
    with started("batch --from - --manifest -", stdin=subprocess.PIPE) as process:
        for seed in (1, 2):
            process.stdin.write(b'{"preset": "dot.toml", "seed": %d}\r\n' % seed)
            process.stdin.flush()
            wait_for(Path(f"dot-{seed - 1}.png").exists, process)
            assert json.loads(process.stdout.readline())["seed"] == seed
        assert process.communicate(timeout=PATIENCE)[0] == b""
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere names are always Unicode")
def test_a_name_that_the_locale_lacks_fails_alone(firesim):
    write_jobs(*JOBS)
    narrow = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    with started("batch --from jobs.jsonl --dry-run", env=narrow) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, json.loads(out)) == (1, JOBS[1])
    assert err.startswith(b"jobs.jsonl:1: ")
    assert b"UTF-8" in err


def test_no_jobs_is_said_and_is_no_failure(firesim):
    write_jobs()
    assert "no jobs" in firesim.ok("batch --from jobs.jsonl --contact-sheet c.png").err


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(JOBS),
        json.dumps(JOBS, indent=2),
        "\n".join(json.dumps(job, indent=2) for job in JOBS),
        f"```json\n// Two jobs\n{json.dumps(JOBS, indent=2)}\n```",
    ],
    ids=["array", "indented array", "indented objects", "pasted"],
)
def test_plain_json_serves_too(firesim, text):
    Path("jobs.json").write_text(text)
    out = firesim.ok("batch --from jobs.json --dry-run").out
    assert [json.loads(line) for line in out.splitlines()] == JOBS


def test_a_fault_in_an_array_is_named_once_by_its_line(firesim):
    Path("jobs.json").write_text('[\n\n{"preset": "dot.toml"},\n{\n"seed": 1\n"output": "a"}\n]')
    status, _, err = firesim("batch --from jobs.json")
    assert (status, err.count("\n"), firesim.written()) == (2, 1, {"jobs.json"})
    assert "jobs.json:6: not JSON" in err
    Path("jobs.json").write_text('[\n{\n"preset": "dot.toml"},\n\n{\n"sead": 1}]')
    assert firesim("batch --from jobs.json --dry-run").err.startswith("jobs.json:5: ")
