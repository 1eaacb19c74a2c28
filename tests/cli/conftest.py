"""Runs the real command in an empty folder that holds two small presets."""

import json
from pathlib import Path
from shlex import split
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from firesim.cli.main import run

PRESETS = {
    "glow.toml": """
        [image]
        width = 64
        height = 48
        [time]
        warmup = 1
        duration = 0.4
        fps = 10
        [emitter.fume]
        rate = 20
        position = { x = [-6, 6], y = -4 }
        speed = 12
        size = 14
        color = "gray"
        alpha = 0.3
        alpha_over_life = [0, 1, 0]
        blend = "alpha"
        [emitter.fire]
        rate = 40
        lifetime = [0.5, 0.9]
        position = { x = [-4, 4], y = -12 }
        speed = [15, 25]
        spread = 30
        size = 10
        color = "orange"
        intensity_over_life = [0.6, 0]
    """,
    # One dot, which moves 20 pixels a second to the right and dies at 0.8 s.
    "dot.toml": """
        [image]
        width = 64
        height = 48
        [time]
        warmup = 0
        at = 0.5
        fps = 10
        [emitter.dot]
        burst = 1
        lifetime = 0.8
        position = { x = -8 }
        velocity = { x = 20 }
        size = 12
    """,
}


class Outcome(NamedTuple):
    status: int
    out: bytes
    err: str


class Shell:
    def __init__(self, capture):
        self.capture = capture

    def __call__(self, line):
        status = run(split(line))
        out, err = self.capture.readouterr()
        return Outcome(status, out, err.decode())

    def ok(self, line):
        outcome = self(line)
        assert outcome.status == 0, outcome.err
        return outcome

    def report(self, line):
        return json.loads(self.ok(f"{line} --json").out)

    def picture(self, line):
        self.ok(f"{line} -o scratch.png")
        pixels = self.read("scratch.png")
        Path("scratch.png").unlink()
        return pixels

    @staticmethod
    def read(name):
        with Image.open(name) as image:
            return np.asarray(image)

    @staticmethod
    def written():
        """Every file and folder that was not there at the start, hidden ones too."""
        return {path.as_posix() for path in Path().rglob("*")} - set(PRESETS)


@pytest.fixture
def firesim(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    for name, text in PRESETS.items():
        Path(name).write_text(text)
    return Shell(capsysbinary)
