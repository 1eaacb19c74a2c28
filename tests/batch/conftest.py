"""Provides small presets, a private folder for journals, and batches run as processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from shlex import split

import psutil
import pytest
from cli.conftest import firesim  # noqa: F401

PATIENCE = 60  # seconds; only a hang takes this long


@pytest.fixture(autouse=True)
def journals(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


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
