"""Tests batches on a real Dask cluster on loopback, whose workers share no folder."""

import hashlib
import json
import math
import os
import shutil
import signal
import socket
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from batch.conftest import PATIENCE, contents, hidden, records, started, wait_for, write_jobs
from PIL import Image

from firesim.batch import cluster as module
from firesim.media.fonts import default_font

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends signals")]
LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
FATAL_SEED = 666
PRELOAD = f"""
import os, sys

def guard(event, arguments):
    if event == "open" and str(arguments[0]).startswith(os.environ["FORBIDDEN"]):
        raise PermissionError("this worker has no shared disk")

sys.addaudithook(guard)

from firesim.batch import worker

def execute(task, threads, execute=worker.execute):
    if task.plan.preset.seed == {FATAL_SEED}:
        os._exit(1)
    return execute(task, threads)

worker.execute = execute
"""


@contextmanager
def running(folder, *, workers):
    """Yields the scheduler's address and process."""
    (folder / "preload.py").write_text(PRELOAD)
    environment = os.environ | {
        "FORBIDDEN": str(folder.parent / "test_"),
        "PYTHONPATH": str(Path(module.__file__).parents[2]),
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0",  # each failure costs a restart
        "DASK_TEMPORARY_DIRECTORY": str(folder),
    }
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))

        def start(line):
            keywords = {"cwd": folder, "env": environment, "stdout": log, "stderr": log}
            return stack.enter_context(started(f"{line} {LOOPBACK}", "dask", **keywords))

        card = folder / "scheduler.json"
        scheduler = start("scheduler --port 0 --scheduler-file scheduler.json")
        wait_for(lambda: card.exists() and card.read_text().strip().endswith("}"), scheduler)
        address = json.loads(card.read_text())["address"]
        if workers:
            start(f"worker {address} --nworkers {workers} --nthreads 1 --preload preload.py")
        yield address, scheduler


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    import distributed  # here, so that a run without the slow tests never pays for it

    with (
        running(tmp_path_factory.mktemp("cluster"), workers=2) as (address, _),
        distributed.Client(address, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def cluster(client):
    client.wait_for_workers(2, PATIENCE)
    return f"--scheduler {client.scheduler.address}"


@contextmanager
def of_another_version(client):
    def swap(version):
        from firesim import version as module

        module.__version__, version = version, module.__version__
        return version

    one = sorted(client.nthreads())[:1]
    (version,) = client.run(swap, "0.0.1", workers=one).values()
    try:
        yield
    finally:
        client.run(swap, version, workers=one)


def test_presets_and_images_travel_and_the_same_bytes_come_back(firesim, cluster):
    Image.effect_noise((8, 8), 60).save("spark.png")
    Path("photos").mkdir()
    for color in ("teal", "navy"):
        Image.new("RGB", (8, 8), color).save(f"photos/{color}.png")
    Path("part.toml").write_text('extends = "glow.toml"\nemitter.fire.sprite = "spark.png"')
    Path("mine.toml").write_text('extends = "glow.toml"\neffect.part.preset = "part.toml"')
    line = "batch mine.toml --backgrounds photos --seeds 1-3 --pass mask -o out/{index}.png"
    firesim.ok(f"{line} --manifest local.jsonl")
    Path("out").rename("local")
    firesim.ok(f"{line} --manifest manifest.jsonl {cluster}")
    assert contents("out") == contents("local")
    assert len(set(contents("out").values())) >= 6
    for there, here in zip(records(), records("local.jsonl"), strict=True):
        assert there | {"seconds": 0} == here | {"seconds": 0}


def test_a_font_and_a_logo_are_hashed_and_travel(firesim, cluster):
    shutil.copy(default_font(), "mine.otf")
    Image.radial_gradient("L").save("logo.png")
    ink = "--set emitter.fire.shape=outline --set emitter.fire.image=logo.png"
    line = f"batch glow.toml {ink} --text A --font mine.otf --logo logo.png -o out/a.png"
    firesim.ok(f"{line} --manifest local.jsonl")
    Path("out").rename("local")
    firesim.ok(f"{line} --manifest manifest.jsonl {cluster}")
    assert contents("out") == contents("local")
    digest = hashlib.sha256(Path("mine.otf").read_bytes()).hexdigest()
    assert digest in Path("manifest.jsonl").read_text()


def test_a_split_animation_is_that_of_one_run(firesim, cluster):
    outputs = "--duration 1.1 -o {0}/a.mp4 -o {0}/a.gif -o {0}/{{frame}}.png"
    firesim.ok(f"render glow.toml {outputs.format('single')}")
    firesim.ok(f"batch glow.toml --split 3 {cluster} {outputs.format('out')}")
    assert len(contents("out")) == 13
    assert contents("out") == contents("single")


def test_a_worker_of_another_version_is_refused(firesim, client, cluster):
    with of_another_version(client):
        status, _, err = firesim(f"batch dot.toml {cluster}")
    assert (status, err.count("\n"), firesim.written()) == (1, 1, set())
    assert err.count("has firesim 0.0.1") == 1


def test_it_is_refused_too_if_it_joins_later(firesim, client, cluster, monkeypatch):
    monkeypatch.setattr(module.DaskExecutor, "_check_workers", lambda self: None)
    with of_another_version(client):
        status, _, err = firesim(f"batch dot.toml --seeds 1-20 {cluster}")
    assert (status, hidden()) == (1, [])
    assert "has firesim 0.0.1" in err


def test_a_job_that_kills_workers_fails_alone(firesim, cluster):
    write_jobs(*({"preset": "dot.toml", "seed": seed} for seed in (1, 2, FATAL_SEED, 3, 4, 5)))
    status, _, err = firesim(f"batch --from jobs.jsonl -o out/{{seed}}.png {cluster}")
    assert status == 1
    # If both workers are restarting just as they are counted, a note says so.
    errors = [line for line in err.splitlines() if "has lost all its workers" not in line]
    assert errors[0].startswith("jobs.jsonl:3: it ended every worker")
    assert contents("out").keys() == {f"{seed}.png" for seed in range(1, 6)}


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer_is_one_line(firesim, monkeypatch, listens):
    monkeypatch.setattr(module, "TIMEOUT", 0.3)
    with closing(socket.socket()) as mute:
        mute.bind(("127.0.0.1", 0))
        if listens:
            mute.listen()
        status, _, err = firesim(f"batch dot.toml --scheduler 127.0.0.1:{mute.getsockname()[1]}")
    assert (status, err.count("\n"), firesim.written()) == (1, 1, set())
    assert "no Dask scheduler answered" in err


def test_losing_the_scheduler_ends_the_batch(firesim, tmp_path_factory):
    with (
        running(tmp_path_factory.mktemp("empty"), workers=0) as (address, scheduler),
        started(f"batch dot.toml --seeds 1-3 --scheduler {address}") as process,
    ):
        assert b"no workers yet" in process.stderr.readline()
        wait_for(hidden, process)
        scheduler.send_signal(signal.SIGKILL)
        _, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err.count(b"\n"), firesim.written()) == (1, 1, set())
    assert b"lost the scheduler" in err


def test_losing_every_worker_is_said_once():
    executor, notes = object.__new__(module.DaskExecutor), []
    counts = iter([{"a": 1}, {}, {}])
    vars(executor).update(_address="there", _note=notes.append, _slots=0)
    executor._client = SimpleNamespace(nthreads=counts.__next__)
    for _ in range(3):
        executor._counted_at = -math.inf
        executor.capacity()
    assert [note.partition(".")[0] for note in notes] == ["there has lost all its workers"]


def test_the_extra_is_named_when_it_is_missing(firesim, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = firesim("batch dot.toml --scheduler unused")
    assert status == 2
    assert "firesim[cluster]" in err
