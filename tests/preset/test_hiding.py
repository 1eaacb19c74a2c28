import numpy as np
from PIL import Image

import firesim

TWO = """\
image = { width = 64, height = 48 }
plate = { file = "night.png", height = "70%", light = 0, haze = 0, match = 0, opacity = 0 }
emitter.tall = { rate = 60, position = { x = -16 }, speed = 30, size = 4, color = "red" }
emitter.low = { rate = 60, position = { x = 16 }, speed = 6, size = 4, color = "blue" }
"""


def test_hiding_an_emitter_leaves_the_others_as_they_were_on_a_plate(tmp_path):
    Image.new("RGB", (128, 96)).save(tmp_path / "night.png")
    (file := tmp_path / "two.toml").write_text(TWO)
    both = firesim.render(firesim.load(file))
    one = firesim.render(firesim.load(file, {"emitter.tall.visible": False}))
    assert min(both[..., 0].max(), both[..., 2].max()) > 100
    assert one[..., 0].max() == 0
    assert np.array_equal(one[..., 2], both[..., 2])
