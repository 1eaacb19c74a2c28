import errno
import io
import json
import re
import subprocess
import sys
from pathlib import Path
from shlex import split

import pytest
from PIL import Image

from firesim import __version__
from firesim.cli import console
from firesim.cli.main import COMMANDS
from firesim.sim.simulation import Simulation

MISTAKES = {
    "rendr": '"render"',
    "render nowhere.toml": "nowhere.toml",
    "render glow.toml --set emitter.fir.rate=1": '"fire"',
    "render glow.toml --set seed": "KEY=VALUE",
    "render glow.toml --fps nan": "--fps",
    "render glow.toml --at inf": "--at",
    "render glow.toml --warmup -1": "at least 0",
    "render glow.toml --fps 0": "time.fps",
    "render glow.toml --seed 1.5": "whole number",
    "render glow.toml --threads 0": "--threads",
    "render glow.toml --size 800": "1920x1080",
    "render glow.toml --size 0x5": "above 0",
    "render glow.toml --size 16385x5": "16,384",
    "render glow.toml --size 16000x16000": "limit",
    "render glow.toml --size 16384x5 -o a.webp": "16,383",
    "render glow.toml --warmup 1 --warmup-frames 1": "only one",
    "render glow.toml --warmup-frames 1e9": "time.warmup",
    "render glow.toml --alpha straight --no-transparent": "cannot go with",
    "render glow.toml --transparent --background red": "cannot go with",
    "render glow.toml --transparent -o a.png -o a.mp4": "transparency",
    "render glow.toml --set image.transparent=true -o a.jpg": "transparency",
    "render glow.toml --bits 16 -o a.gif": "8 bits",
    "render glow.toml -o a.bmp": ".png",
    "render glow.toml -o -": "--format",
    "render glow.toml -o - --format png --json": "--json",
    "render glow.toml -o - -o - --format png": "standard output",
    "render glow.toml -o a.png --format gif": "extension",
    "render glow.toml -o a.png -o new/../a.png": "two outputs",
    "render glow.toml -o a.png --timeline a.png": "two outputs",
    "render glow.toml -o a2.png -o 'a{frame}.png'": "a2.png",
    "render glow.toml -o a.png -o a.smoke.png --pass smoke": "two outputs",
    "render glow.toml -o '{frame:x}.png'": "{frame:04}",
    "render glow.toml -o '{frame}.gif'": "one file",
    "render glow.toml -o a.png -o glow.toml/a.png": "cannot write",
    "render glow.toml -o a.gif --pass mask": "--pass",
    "render glow.toml -o a.png --panel 9x9": "--timeline",
    "render glow.toml --background photo.png -o photo.png": "input",
    "timeline glow.toml --size 9x9": "--panel",
    "timeline glow.toml --times 1,nan": "--times",
    "timeline glow.toml --times 1e9": "--times",
    "timeline glow.toml --times 1,2 --frames 3": "only one",
    "timeline glow.toml --frames 60000": "limit",
    "timeline glow.toml -o a.gif": "one still",
    "sheet glow.toml --size 9x9": "--cell",
    "sheet glow.toml --grid 100x100": "limit",
    "sheet glow.toml --grid 9999x9999 --cell 1x1": "cells",
    "sheet glow.toml --cell 8x8 --gutter 4": "at most 3",
    "sheet glow.toml --fps 10 --duration 1": "64 fps",
    "sheet glow.toml -o a.jpg": "--no-transparent",
    "sheet glow.toml -o a.png -o a.tga --meta godot": "a.tres",
    "sheet glow.toml -o - --format png --meta godot": "--meta",
    "sheet glow.toml -o - --format png-frames": "one still",
    "sheet dot.toml --warmup 2": "--warmup 0",
}


def imported_by(lines):
    """The statuses of these command lines, and the modules that a fresh process then holds."""
    script = (
        "import json, sys; from firesim.cli.main import run;"
        "print(json.dumps([[run(line) for line in json.load(sys.stdin)], list(sys.modules)]))"
    )
    arguments = json.dumps([split(line) for line in lines])
    done = subprocess.run(
        [sys.executable, "-c", script], input=arguments, capture_output=True, text=True, check=True
    )
    statuses, modules = json.loads(done.stdout.splitlines()[-1])
    return set(statuses), set(modules)


@pytest.mark.parametrize(("line", "hint"), MISTAKES.items())
def test_a_mistake_is_named_and_nothing_is_written(firesim, line, hint):
    Image.new("RGB", (4, 4)).save("photo.png")
    status, out, err = firesim(line)
    assert (status, out) == (2, b"")
    assert hint in err
    assert firesim.written() == {"photo.png"}


def test_mistakes_are_found_without_numpy(firesim):
    statuses, modules = imported_by(line for line in MISTAKES if "photo" not in line)
    assert statuses == {2}
    assert not modules & {"numpy", "numba", "llvmlite"}


def test_help_imports_no_command(firesim):
    statuses, modules = imported_by(["--help", "--version"])
    assert statuses == {0}
    assert not modules & {"numpy", "firesim.preset", "firesim.cli.render"}


def test_a_warm_still_imports_nothing_heavy(firesim):
    firesim.ok("compile")
    statuses, modules = imported_by(["render glow.toml -o a.png"])
    assert statuses == {0}
    assert not modules & {"numba", "PIL", "imageio", "av", "concurrent.futures", "fractions"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(firesim, name):
    assert f"Usage: firesim {name}" in firesim.ok(f"{name} --help").out.decode()


def test_version(firesim):
    assert firesim.ok("--version").out.decode() == f"firesim {__version__}\n"


def test_a_mistake_in_a_file_begins_with_its_place(firesim):
    Path("bad.toml").write_text("[emitter.a]\nlifetme = 1\n")
    assert firesim("render bad.toml").err.startswith("bad.toml:2: ")


def test_an_input_is_safe_behind_a_link(firesim):
    Path("alias.png").symlink_to("glow.toml")
    assert "input" in firesim("render glow.toml -o alias.png").err


def test_cuda_without_a_gpu_is_declined_in_one_line(firesim, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    status, out, err = firesim("render glow.toml --device cuda --json")
    assert (status, out, err.count("\n"), firesim.written()) == (1, b"", 1, set())
    assert "--device cpu" in err


@pytest.mark.parametrize("failure", [MemoryError(), OSError(errno.EIO, "Input/output error")])
def test_a_failure_midway_is_one_line_and_keeps_earlier_files(firesim, monkeypatch, failure):
    advance, steps = Simulation.advance, []

    def failing(simulation, *given):
        if len(steps) == 2:
            raise failure
        steps.append(advance(simulation, *given))

    monkeypatch.setattr(Simulation, "advance", failing)
    Path("a.gif").write_text("earlier")
    status, out, err = firesim("render glow.toml -o a.gif -o b.webp --json")
    assert (status, out, err.count("\n")) == (1, b"", 1)
    assert (firesim.written(), Path("a.gif").read_text()) == ({"a.gif"}, "earlier")


@pytest.mark.parametrize(
    ("terminal", "option", "shown"), [(True, "", True), (True, "-q", False), (False, "", False)]
)
def test_progress_is_for_terminals(firesim, monkeypatch, terminal, option, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with monkeypatch.context() as patch:
        patch.setattr(console, "PATIENCE", 0)
        patch.setattr("sys.stderr", stream)
        firesim.ok(f"render glow.toml -o a.gif {option}")
    assert ("100%" in stream.getvalue()) == shown
    assert stream.getvalue().endswith(console.ERASE_LINE) == shown


@pytest.mark.parametrize("child", ["", 'emitter.b = { parent = "a", rate = 0.1 }'])
def test_a_long_warm_up_shows_progress(firesim, monkeypatch, child):
    Path("slow.toml").write_text(f'emitter.a = {{ burst = 1, lifetime = "forever" }}\n{child}')
    stream = io.StringIO()
    stream.isatty = lambda: True
    with monkeypatch.context() as patch:
        patch.setattr(console, "PATIENCE", 0)
        patch.setattr("sys.stderr", stream)
        firesim.ok("render slow.toml --warmup 17.05 --size 8x8 -o a.png")
    shares = [int(share) for share in re.findall(r"(\d+)%, warming up", stream.getvalue())]
    assert shares == sorted(shares)
    assert {25, 50, 75} <= set(shares)
