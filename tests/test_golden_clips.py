"""Presets keep their looks in motion, at another seed, and at 1080p, where painting is coarser.

`ACCEPT_GOLDEN=1 pytest` takes new looks as right.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import firesim

GOLDEN = Path(__file__).parent / "golden-clips"
# Between them they have every system, props, a title and a style.
PRESETS = "campfire", "explosion", "fire-pit", "fireworks", "smoke-plume", "title", "toon-blast"
HEIGHT, SHRINK, FRAMES = 1080, 9, 4
# Levels by which another CPU may differ: on average, and at all but one pixel in a thousand.
MEAN_TOLERANCE, PEAK_TOLERANCE = 0.1, 4


def strip_of(name):
    """Three moments, shrunk, and then part of the second at full size."""
    preset = firesim.load(name)
    preset = firesim.load(name, {"seed": 7, "time.fps": FRAMES / preset.time.duration})
    size = HEIGHT * preset.image.width // preset.image.height, HEIGHT
    _, *frames = (Image.fromarray(frame.copy()) for frame in firesim.frames(preset, size=size))
    left, top, side = size[0] // 2, HEIGHT * 5 // 9, HEIGHT // SHRINK
    detail = frames[1].crop((left, top, left + side, top + side))
    return np.hstack([*(frame.reduce(SHRINK) for frame in frames), detail])


@pytest.mark.slow
@pytest.mark.parametrize("name", PRESETS)
def test_a_clip_looks_as_it_did(name, tmp_path):
    pixels = strip_of(name)
    if os.environ.get("ACCEPT_GOLDEN"):
        Image.fromarray(pixels).save(GOLDEN / f"{name}.png", optimize=True)
    Image.fromarray(pixels).save(new := tmp_path / f"{name}.png")
    error = np.abs(pixels.astype(int) - np.array(Image.open(GOLDEN / f"{name}.png")))
    advice = f"Look at {new}. If it is better, run again with ACCEPT_GOLDEN=1."
    assert error.mean() <= MEAN_TOLERANCE, advice
    assert np.quantile(error, 0.999) <= PEAK_TOLERANCE, advice
