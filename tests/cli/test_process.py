"""Tests the command as a process: signals, pipes and the cache."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from shlex import split

import pytest

from firesim.backend.kernel import KERNELS
from firesim.backend.loader import symbol_of
from firesim.backend.precompile import all_kernels

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
PATIENCE = 60  # seconds; only a hang takes this long


@contextmanager
def started(line, *, program=("-m", "firesim"), stdout=subprocess.PIPE, **environment):
    with subprocess.Popen(
        [sys.executable, *program, *split(line)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_leaves_earlier_files_whole_and_no_others(firesim, name, status):
    Path("a.gif").write_text("earlier")
    line = "render glow.toml -q --duration 9000 -o a.gif -o b.mp4 -o 'frames/{frame}.png'"
    with started(line) as process:
        wait_for(Path("frames/3.png").exists, process)
        process.send_signal(getattr(signal, name))
        assert process.communicate(timeout=PATIENCE) == (b"", b"")
    assert process.returncode == status
    assert Path("a.gif").read_text() == "earlier"
    frames = firesim.written() - {"a.gif", "frames"}
    assert frames == {f"frames/{k}.png" for k in range(len(frames))}
    assert all(firesim.read(frame).shape == (48, 64, 3) for frame in frames)


def test_the_next_render_clears_what_a_killed_one_left(firesim):
    with started("render glow.toml -q --duration 9000 -o a.mp4 -o 'frames/{frame}.png'") as process:
        wait_for(Path("frames/3.png").exists, process)
    assert any(Path().glob(".firesim-*.part"))
    firesim.ok("render dot.toml -o b.png")
    assert not any(Path().glob(".*"))


def test_under_nohup_a_hangup_is_ignored(firesim):
    script = (
        "import os, signal, time; from firesim.cli.process import supervise;"
        "signal.signal(signal.SIGHUP, signal.SIG_IGN);"
        "supervise(lambda: os.kill(os.getpid(), signal.SIGHUP) or time.sleep(0.3) or 7)"
    )
    with started("", program=("-c", script)) as process:
        assert process.wait(PATIENCE) == 7


def test_a_signal_does_not_wait_for_a_call_into_c(firesim):
    script = (
        "import hashlib; from firesim.cli.process import supervise;"
        "supervise(lambda: print(flush=True) or hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1))"
    )
    with started("", program=("-c", script)) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130


@pytest.mark.parametrize(("option", "lines"), [("", 1), ("--quiet", 0)])
def test_the_first_run_says_why_it_is_slow_and_can_be_stopped(firesim, option, lines):
    cache = Path("cache").absolute()
    with started(f"render glow.toml -o a.png {option}", FIRESIM_CACHE_DIR=str(cache)) as process:
        wait_for(lambda: any(cache.glob("kernels/cpu_*[0-9a-f]")), process)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err.count(b"compiling"), err.count(b"\n")) == (130, lines, lines)
    assert not Path("a.png").exists()


@pytest.mark.parametrize("options", ["-o - --format png", "-o - --format gif", "-o a.png --json"])
def test_a_closed_pipe_is_one_line(firesim, options):
    reader, writer = os.pipe()
    os.close(reader)
    with started(f"render glow.toml -q {options}", stdout=writer) as process:
        os.close(writer)
        _, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err.count(b"\n")) == (1, 1)
    assert b"closed the pipe" in err


def test_compile_prints_the_folder_that_holds_the_kernels(firesim):
    folder = Path(firesim.ok("compile").out.decode().strip())
    assert all((folder / symbol_of(KERNELS[name].function)).is_file() for name in all_kernels())


def test_compile_fails_where_nothing_is_kept(firesim):
    with started("compile", FIRESIM_JIT="1") as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out, err.count(b"\n")) == (1, b"", 1)
