"""Follows docs/tutorial.md as a reader would."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
from PIL import Image

from firesim.cli.main import run

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def first_clip(words):
    command = [sys.executable, "-m", "firesim", *words, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            with build_opener(ProxyHandler({})).open(f"{url}states", timeout=120) as lines:
                states = (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))
                return next(state for state in states if state["clip"] or state["mistake"])["clip"]
        finally:
            process.terminate()


def test_it_leads_to_a_looping_sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = TUTORIAL.read_text(encoding="utf-8")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        if language == "toml":  # a whole file names its schema; anything else is added
            with Path("my-fire.toml").open("w" if block.startswith("#:") else "a") as preset:
                preset.write(block)
            continue
        for program, *words in map(shlex.split, block.splitlines()):
            assert program == "firesim"
            assert first_clip(words) if words[0] == "preview" else run(words) == 0

    with Image.open("sheet.png") as sheet:
        assert (sheet.size, sheet.mode) == ((1024, 768), "RGBA")
        pixels = np.asarray(sheet.convert("RGBa"), float)
    assert pixels[..., :3].sum((0, 1)).argmax() == 1  # green
    assert len(json.loads(Path("sheet.json").read_text())["frames"]) == 32
    cells = pixels.reshape(4, 192, 8, 128, 4).swapaxes(1, 2).reshape(32, -1)
    *steps, seam = np.abs(np.roll(cells, -1, 0) - cells).mean(1)
    assert 0 < seam < 1.1 * max(steps)
