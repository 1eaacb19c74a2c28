"""Killed workers, killed batches, and going on from there."""

import os
import signal
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from batch.conftest import (
    PATIENCE,
    contents,
    hidden,
    is_alive,
    records,
    started,
    wait_for,
    write_jobs,
)
from PIL import Image

from firesim.batch import tasks
from firesim.batch.local import Allocation, LocalExecutor
from firesim.job.plan import make_plan
from firesim.job.request import Request
from firesim.output import scratch
from firesim.scene.loader import load

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
LONG = "batch glow.toml --seeds 1-3 --duration 200 -o out/{seed}.gif -o out/{seed}/{frame}.png"


def tally(firesim, line):
    report = firesim.report(line)
    return report["done"], report["skipped"]


def is_rendering():
    return any(Path("out").glob("*/.firesim-job-*/*/3.png"))


class Fatal:
    """Leaves a mark and kills the process that unpickles it."""

    def __reduce__(self):
        return exec, ("import os; print(file=open('tries', 'a'), flush=True); os._exit(9)",)


def test_a_job_that_kills_workers_is_given_up_while_the_others_go_on(firesim):
    plan = tasks.portable(make_plan(Request(load("dot.toml"), ("a.png",))))
    outcomes = {}
    with closing(LocalExecutor(Allocation(2, 1), quiet=True)) as executor:
        for job in range(4):
            executor.submit(
                tasks.Task(job, 0, Fatal() if job == 1 else plan, Path(f"{job}"), False)
            )
        while len(outcomes) < 4:
            outcomes |= {task.job: outcome for task, outcome in executor.collect(PATIENCE)}
    assert outcomes[1] == "its worker died 3 times, last with status 9."
    assert Path("tries").read_text() == "\n" * 3
    assert {path.parts[0] for path in Path().glob("*/0/a.png")} == {"0", "2", "3"}


def test_a_killed_workers_job_is_tried_again(firesim):
    line = "batch glow.toml --seeds 1-2 --duration 20 -o {}/{{seed}}/{{frame}}.png -q"
    with started(line.format("out")) as process:
        wait_for(lambda: any(Path("out").glob("*/.firesim-job-*/*/3.png")), process)
        for worker in psutil.Process(process.pid).children():
            worker.kill()
        assert process.communicate(timeout=PATIENCE) == (b"", b"")
    firesim.ok(line.format("calm"))
    assert (process.returncode, hidden()) == (0, [])
    assert contents("out") == contents("calm")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_no_worker_and_no_file(firesim, number, status, send):
    with started(f"{LONG} -q") as process:
        wait_for(is_rendering, process)
        workers = psutil.Process(process.pid).children()
        send(process.pid, number)
        assert process.wait(PATIENCE) == status
        assert workers
        assert not any(map(is_alive, workers))
        assert process.communicate() == (b"", b"")
    assert (contents("out"), hidden()) == ({}, [])


def test_workers_do_not_outlive_a_killed_batch(firesim):
    with started(LONG) as process:
        wait_for(is_rendering, process)
        workers = psutil.Process(process.pid).children()
        process.kill()
        wait_for(lambda: not any(map(is_alive, workers)))
    assert workers
    assert not any(Path("out").glob("*/.firesim-job-*/*/1999.png"))


@pytest.mark.parametrize("option", ["--manifest manifest.jsonl", ""])
def test_resume_finishes_exactly_what_a_killed_batch_left(firesim, journals, option):
    line = "batch glow.toml --seeds 1-40 --duration 1 -o {0}/{{seed}}.png -o {0}/{{seed}}.apng"
    with started(f"{line.format('out')} {option}") as process:
        wait_for(Path("out/5.apng").exists, process)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert hidden()
    manifest = Path("manifest.jsonl") if option else next(journals.rglob("*.jsonl"))
    manifest.write_bytes(manifest.read_bytes()[:-20])
    kept = manifest.read_bytes().count(b"\n")

    assert tally(firesim, f"{line.format('out')} {option} --resume") == (40 - kept, kept)
    assert 0 < kept < 39
    assert [record["seed"] for record in records(manifest)] == list(range(1, 41))
    assert hidden() == []
    firesim.ok(line.format("calm"))
    assert contents("out") == contents("calm")


def test_resume_redoes_what_is_outdated_and_nothing_else(firesim):
    Image.new("RGB", (4, 4), "red").save("wall.png")
    Path("child.toml").write_text('extends = "dot.toml"')
    jobs = {name: {"preset": "glow.toml", "output": f"{name}.png"} for name in "abcdefg"}
    jobs["b"] |= {"preset": "child.toml"}
    jobs["c"] |= {"background": "wall.png"}
    jobs["g"] |= {"output": "g{frame}.png"}
    write_jobs(*jobs.values())
    line = "batch --from jobs.jsonl --manifest manifest.jsonl --resume"
    assert tally(firesim, line) == (7, 0)
    assert tally(firesim, line) == (0, 7)

    untouched = Path("a.png").stat()
    Path("dot.toml").write_text(Path("dot.toml").read_text().replace("size = 12", "size = 20"))
    Image.new("RGB", (5, 5), "blue").save("wall.png")
    write_jobs(*(jobs | {"d": jobs["d"] | {"seed": 1}}).values())
    Path("e.png").unlink()
    Path("f.png").write_bytes(b"")
    Path("g2.png").unlink()
    assert firesim.ok(f"{line} --dry-run").out.count(b"\n") == 6
    assert tally(firesim, line) == (6, 1)
    assert os.path.samestat(Path("a.png").stat(), untouched)
    assert (firesim.read("b.png") == firesim.picture("render dot.toml")).all()
    assert [record["index"] for record in records()] == list(range(7))


def test_a_job_whose_image_changes_meanwhile_is_not_recorded_as_done(firesim, monkeypatch):
    def submit(self, task, submit=LocalExecutor.submit):
        Image.new("RGB", (4, 4), "blue").save("wall.png")
        submit(self, task)

    Image.new("RGB", (4, 4), "red").save("wall.png")
    monkeypatch.setattr(LocalExecutor, "submit", submit)
    status, _, err = firesim("batch dot.toml --background wall.png --manifest manifest.jsonl")
    assert (status, [record["status"] for record in records()]) == (1, ["failed"])
    assert "wall.png changed while the job ran" in err
    assert firesim.written() == {"wall.png", "manifest.jsonl"}


def test_a_mended_job_loses_its_failure(firesim):
    good = {"preset": "dot.toml"}
    write_jobs(good, {"preset": "dto.toml"})
    line = "batch --from jobs.jsonl --manifest manifest.jsonl --resume"
    assert firesim(line).status == 1
    write_jobs(good, good)
    assert tally(firesim, line) == (1, 1)
    assert [record["status"] for record in records()] == ["done", "done"]


def test_shards_may_share_a_folder_and_a_manifest(firesim):
    line = "batch dot.toml --seeds 1-60 -o out/{seed}.png --manifest manifest.jsonl -j 1 --shard"
    with started(f"{line} 1/2") as one, started(f"{line} 2/2") as other:
        assert (one.wait(PATIENCE), other.wait(PATIENCE)) == (0, 0)
    assert [record["seed"] for record in records()] == list(range(1, 61))
    assert len(contents("out")) == 60


def test_a_living_batchs_files_are_not_cleared_away(tmp_path):
    with scratch.job_folder(tmp_path) as living:
        (tmp_path / ".firesim-job-0123456789abcdef" / "0").mkdir(parents=True)
        (tmp_path / ".firesim-job-0123456789abcdef.lock").touch()
        (tmp_path / ".firesim-job-notes").touch()
        scratch.clear_abandoned(tmp_path)
        left = {path.name for path in tmp_path.iterdir()}
    assert left == {living.name, f"{living.name}.lock", ".firesim-job-notes"}


def test_a_batch_runs_where_no_journal_can_be_kept(firesim, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("dot.toml").absolute()))
    assert "cannot be resumed" in firesim.ok("batch dot.toml").err
    assert firesim.written() == {"dot-0.png"}
