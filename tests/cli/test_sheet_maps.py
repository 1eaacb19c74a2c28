"""A sheet's passes, used as a game's shader uses them."""

import json
from pathlib import Path

import numpy as np
import pytest


def premultiplied(sheet):
    colors = sheet / 255
    colors[..., :3] *= colors[..., 3:]
    return colors


def sampled(texture, u, v):
    """Bilinear, as a GPU's sampler is."""
    height, width = texture.shape[:2]
    x, y = (u * width - 0.5).clip(0, width - 1.001), (v * height - 0.5).clip(0, height - 1.001)
    left, top = x.astype(int), y.astype(int)
    across, down = (x - left)[..., None], (y - top)[..., None]
    upper = texture[top, left] * (1 - across) + texture[top, left + 1] * across
    lower = texture[top + 1, left] * (1 - across) + texture[top + 1, left + 1] * across
    return upper * (1 - down) + lower * down


def halfway(colors, motion, scale_uv, cells):
    """In one row: each cell pushed on by its vectors, and the next pulled back by its own."""
    height, width = colors.shape[:2]
    v, u = (np.indices((height, width - width // cells)) + 0.5) / [[[height]], [[width]]]
    halves = []
    for start, way in ((u, -0.5), (u + 1 / cells, 0.5)):
        shift = (sampled(motion, start, v)[..., :2] / 255 * 2 - 1) * scale_uv * way
        halves.append(sampled(colors, start + shift[..., 0], v + shift[..., 1]))
    return np.mean(halves, axis=0)


def decibels(picture, truth):
    return -10 * np.log10(np.mean((picture - truth) ** 2))


@pytest.mark.parametrize(("preset", "start", "fps"), [("torch", 3, 30), ("explosion", 0.3, 24)])
def test_motion_vectors_blend_cells_far_better_than_a_cross_fade(firesim, preset, start, fps):
    line = f"sheet {preset} --quality draft --warmup {start} --cell 128x128"
    (finer,) = firesim.report(f"{line} --grid 8x1 --fps {2 * fps} -o finer.png")["outputs"]
    line += f" --grid 5x1 --fps {fps} --fit '{finer['camera']}' --pass motion --motion-scale auto"
    truth = premultiplied(np.hstack(np.split(firesim.read("finer.png"), 8, axis=1)[1::2]))
    for green, rows in (("down", 1), ("up", -1)):  # in Unity, v counts from the bottom row
        colors = premultiplied(firesim.picture(f"{line} --motion-y {green}"))[::rows]
        motion = firesim.read("scratch.motion.png")[::rows]
        facts = json.loads(Path("scratch.motion.json").read_text())
        blended, faded = (
            decibels(halfway(colors, motion, scale, 5), truth[::rows])
            for scale in (facts["scale_uv"], 0)
        )
        assert blended > faded + 4
        assert (facts["green"], np.abs(motion[..., :2] - 128.0).max()) == (green, 127)
