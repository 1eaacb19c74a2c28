"""Provides small presets, a private folder for journals, and batches run as processes."""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from shlex import split

import psutil
import pytest
from cli.conftest import firesim  # noqa: F401

from firesim.backend import loader
from firesim.batch.local import LocalExecutor
from firesim.batch.worker import execute
from firesim.notes import Notes

PATIENCE = 60  # seconds; only a hang takes this long
ONE_AT_A_TIME = threading.Lock()


@pytest.fixture(autouse=True)
def journals(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def workers(request, monkeypatch):
    """Tasks run in this process, since a new worker's start costs far more than a small job."""
    if "real_workers" in request.fixturenames:
        return

    def run(_executor, task):
        with ONE_AT_A_TIME, loader.noting(Notes()):
            return execute(pickle.loads(pickle.dumps(task)), 1)

    monkeypatch.setattr(LocalExecutor, "_run_with_retries", run)


@pytest.fixture
def real_workers():
    """Asking for it leaves the worker processes in place."""


def records(name="manifest.jsonl"):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def write_jobs(*jobs, name="jobs.jsonl"):
    lines = (job if isinstance(job, str) else json.dumps(job) for job in jobs)
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def contents(folder):
    """Every file's bytes, hidden ones too, by its path within the folder."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def hidden():
    return list(Path().rglob(".*"))


@contextmanager
def started(line, module="firesim", **keywords):
    """A process in a group of its own, which ends with the block."""
    keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | keywords
    command = [sys.executable, "-m", module, *split(line)]
    with subprocess.Popen(command, start_new_session=True, **keywords) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)


def wait_for(condition, process=None):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert not process or process.poll() is None, process.stderr and process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
