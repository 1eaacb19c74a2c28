"""Tests killed workers, killed batches, and resuming after them."""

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
from firesim.output import files
from firesim.scene.loader import load

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
# No test outlasts one of these jobs, however slow the machine.
LONG = "batch dot.toml --seeds 1-2 --duration 9000 -o out/{seed}.apng -q"


def tally(firesim, line):
    report = firesim.report(line)
    return report["done"], report["skipped"]


def is_rendering():
    return any(Path("out").glob(".firesim-job-*/*/*.part"))


class Fatal:
    """Leaves a mark and kills the process that unpickles it."""

    def __reduce__(self):
        return exec, ("import os; print(file=open('tries', 'a'), flush=True); os._exit(9)",)


def test_a_job_that_kills_workers_is_given_up_while_the_others_go_on(firesim, real_workers):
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


class FatalOnce:
    """Unpickles as 0, but the first time leaves half a file and kills the process."""

    def __init__(self, half):
        self.half = half

    def __reduce__(self):
        kill = "__import__('signal').raise_signal(9)"
        crash = f"[half.parent.mkdir(), half.write_text('half'), {kill}]"
        return eval, (f"0 if half.exists() else {crash}", {"half": self.half})


def test_a_killed_workers_job_is_tried_again(firesim, real_workers, monkeypatch):
    def submit(self, task, submit=LocalExecutor.submit):
        submit(self, task._replace(job=FatalOnce(task.folder / "0" / "1.png")))

    def collect(self, timeout, collect=LocalExecutor.collect):
        return [(task._replace(job=0), outcome) for task, outcome in collect(self, timeout)]

    monkeypatch.setattr(LocalExecutor, "submit", submit)
    monkeypatch.setattr(LocalExecutor, "collect", collect)
    assert firesim.ok("batch glow.toml -o out/{frame}.png -q").err == ""
    firesim.ok("render glow.toml -o calm/{frame}.png")
    assert (contents("out"), hidden()) == (contents("calm"), [])


def test_a_task_that_cannot_be_sent_fails_and_is_not_waited_for(real_workers):
    with closing(LocalExecutor(Allocation(1, 1), quiet=True)) as executor:
        executor.submit(tasks.Task(0, 0, lambda: None, Path(), False))
        ((_, outcome),) = executor.collect(PATIENCE)
    assert "pickle" in outcome.lower()


@pytest.mark.parametrize(
    ("number", "status", "send"), [(signal.SIGINT, 130, os.killpg), (signal.SIGTERM, 143, os.kill)]
)
def test_a_signal_leaves_no_worker_and_no_file(firesim, number, status, send):
    with started(LONG) as process:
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
    assert not any(Path("out").glob(".firesim-job-*/*/*.apng"))


@pytest.mark.parametrize("option", ["--manifest manifest.jsonl", ""])
def test_resume_finishes_exactly_what_a_killed_batch_left(firesim, journals, option):
    jobs = [{"preset": "glow.toml", "seed": n, "output": f"out/{n}.apng"} for n in range(4)]
    write_jobs(*jobs[:3], jobs[3] | {"duration": 9000})
    line = f"batch --from jobs.jsonl -j 1 -q {option}"

    def manifest():
        return next(Path().glob("manifest.jsonl") if option else journals.rglob("*.jsonl"), None)

    with started(line) as process:
        wait_for(lambda: manifest() and manifest().read_bytes().count(b"\n") == 3, process)
        wait_for(is_rendering, process)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert hidden()
    manifest().write_bytes(manifest().read_bytes()[:-20])
    made = contents("out")["2.apng"]

    write_jobs(*jobs)
    assert tally(firesim, f"{line} --resume") == (2, 2)
    assert [record["seed"] for record in records(manifest())] == [0, 1, 2, 3]
    assert (hidden(), len(contents("out")), contents("out")["2.apng"]) == ([], 4, made)


def test_resume_redoes_what_is_outdated_and_nothing_else(firesim):
    Image.new("RGB", (4, 4), "red").save("wall.png")
    Path("child.toml").write_text('extends = "dot.toml"')
    jobs = {name: {"preset": "glow.toml", "output": f"{name}.png"} for name in "abcdefg"}
    jobs["b"] |= {"preset": "child.toml"}
    jobs["c"] |= {"background": "wall.png"}
    jobs["g"] |= {"output": "g{frame}.png"}
    write_jobs(*jobs.values())
    line = "batch --from jobs.jsonl --manifest manifest.jsonl --resume -j 1"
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
    line = "batch --from jobs.jsonl --manifest manifest.jsonl --resume -j 1"
    assert firesim(line).status == 1
    write_jobs(good, good)
    assert tally(firesim, line) == (1, 1)
    assert [record["status"] for record in records()] == ["done", "done"]


def test_shards_may_share_a_folder_and_a_manifest(firesim):
    line = "batch dot.toml --seeds 1-12 -o out/{seed}.png --manifest manifest.jsonl -j 1 --shard"
    with started(f"{line} 1/2") as one, started(f"{line} 2/2") as other:
        assert (one.wait(PATIENCE), other.wait(PATIENCE)) == (0, 0)
    assert [record["seed"] for record in records()] == list(range(1, 13))
    assert len(contents("out")) == 12


def test_a_living_batchs_files_are_not_cleared_away(tmp_path):
    with files.job_folder(tmp_path) as living:
        (tmp_path / ".firesim-job-0123456789abcdef" / "0").mkdir(parents=True)
        (tmp_path / ".firesim-job-0123456789abcdef.lock").touch()
        (tmp_path / ".firesim-job-notes").touch()
        files.clear_abandoned(tmp_path)
        left = {path.name for path in tmp_path.iterdir()}
    assert left == {living.name, f"{living.name}.lock", ".firesim-job-notes"}


def test_a_batch_runs_where_no_journal_can_be_kept(firesim, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("dot.toml").absolute()))
    assert "cannot be resumed" in firesim.ok("batch dot.toml").err
    assert firesim.written() == {"dot-0.png"}
