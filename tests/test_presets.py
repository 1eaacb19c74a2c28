"""The bundled presets keep their looks. `ACCEPT_GOLDEN=1 pytest` takes new ones as right."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import firesim
from firesim.preset import bundled
from firesim.scene import resolve

GOLDEN = Path(__file__).parent / "golden"
HEIGHT = 120
# Levels by which another CPU may differ: on average, and at all but one pixel in a thousand.
MEAN_TOLERANCE, PEAK_TOLERANCE = 0.1, 4


@pytest.mark.parametrize("name", bundled())
def test_a_preset_looks_as_it_did(name, tmp_path):
    preset = firesim.load(name)
    if resolve(preset).fluids:  # a coarse grid shows any change as well, and far sooner
        preset = firesim.load(name, {"fluid.cells": 48})
    image = preset.image
    pixels = firesim.render(preset, size=(HEIGHT * image.width // image.height, HEIGHT))
    if os.environ.get("ACCEPT_GOLDEN"):
        Image.fromarray(pixels).save(GOLDEN / f"{name}.png", optimize=True)
    Image.fromarray(pixels).save(new := tmp_path / f"{name}.png")
    error = np.abs(pixels.astype(int) - np.array(Image.open(GOLDEN / f"{name}.png")))
    advice = f"Look at {new}. If it is better, run again with ACCEPT_GOLDEN=1."
    assert error.mean() <= MEAN_TOLERANCE, advice
    assert np.quantile(error, 0.999) <= PEAK_TOLERANCE, advice


def test_every_golden_picture_has_its_preset():
    assert {file.stem for file in GOLDEN.iterdir()} == set(bundled())


@pytest.mark.parametrize("seed", range(3))
def test_the_campfire_is_orange_with_a_white_core_and_inside_its_frame(seed):
    preset = firesim.load("campfire", {"seed": seed, "time.at": seed * 0.7, "quality": "draft"})
    red, green, blue = firesim.render(preset, size=(400, 300)).transpose(2, 0, 1) / 255
    flame = red > 0.7
    assert 0.05 < flame.mean() < 0.12
    white = blue > 0.85
    assert 0.01 < white[flame].mean() < 0.1  # photographs have about 4%
    assert (green >= red)[flame & ~white].mean() < 0.01
    assert ((green / red.clip(0.7))[flame] < 0.8).mean() > 0.35
    assert flame[5:-5, 5:-5].sum() > 0.999 * flame.sum()


def test_thin_flame_is_as_red_as_in_photographs():
    """Where green is 90, five night photographs of fires have a red of 211 to 238."""
    red, green, _ = firesim.render("campfire", size=(400, 300)).transpose(2, 0, 1).astype(int)
    assert 205 <= np.median(red[(abs(green - 90) < 4) & (red > 120)]) <= 238


def test_a_long_campfire_does_not_repeat():
    """No two moments of 20 seconds are much more alike than any others."""
    preset = firesim.load("campfire", {"time.duration": 20, "time.fps": 10, "quality": "draft"})
    clip = np.array([frame[..., 0].ravel() for frame in firesim.frames(preset, size=(120, 90))])
    likeness = np.corrcoef(clip - clip.mean(axis=0))
    by_lag = [np.diagonal(likeness, lag).mean() for lag in range(5, 150)]
    assert max(by_lag) < 0.3


def test_the_campfire_flickers_as_wood_fires_do():
    tool = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "flame_motion.py"))
    frames = tool["clip"]("campfire", {"quality": "draft", "time.duration": 6})
    assert 0.15 < tool["flicker"](frames) < 0.55
