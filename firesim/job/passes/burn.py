"""Shows how far a burning picture has burnt: 0 where it is whole, 1 where it is charred or gone."""

import numpy as np

from firesim.job.pixel_values import stored
from firesim.job.products import Encoding
from firesim.renderer.frame import FrameRenderer


def pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    plate, burner = renderer.plate, renderer.setup.burner
    assert plate and burner
    shares = burner.matte(plate.framing, renderer.time)
    if plate.matte is not None:
        shares *= 1 - plate.matte
    return stored(shares, encoding)
