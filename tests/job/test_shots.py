"""Tests `camera.fit`."""

import numpy as np
import pytest

import firesim
from firesim.scene.loader import parse

# A ball that starts far outside the preset's own view, and crosses 900 units.
BALL = """
time = { warmup = 0, duration = 1, fps = 10 }
camera = { fit = true, margin = 0.1 }
[emitter.ball]
burst = 1
lifetime = 2
position = { x = 300, y = -200 }
velocity = { x = 900 }
size = 120
"""


@pytest.mark.parametrize("size", [(90, 160), (200, 50)])
def test_a_fit_holds_the_whole_clip_in_any_aspect(size):
    frames = np.array(list(firesim.frames(parse(BALL), size=size)))
    rows, columns = np.nonzero(frames.max(axis=(0, 3)) > 80)
    assert 0.05 < columns.min() / size[0] < 0.15
    assert 0.8 < columns.max() / size[0] < 0.95
    assert rows.mean() == pytest.approx(size[1] / 2, abs=2)
    still = firesim.render(parse(BALL, overrides={"time.at": 0.3}), size=size)
    assert np.array_equal(still, frames[3])
