"""Cuts a sprite's image into cells, in the space that the film blends in."""

import numpy as np

from firesim.fields.levels import levels_of, light_of, shares_of
from firesim.media.image_footage import still
from firesim.preset.emitter import Sprite


def atlas(sprite: Sprite, display: bool) -> np.ndarray:
    """(cells, height, width, 4), premultiplied, in rows from the top left."""
    stored = still(sprite.image)
    pixels = (levels_of(stored) if display else light_of(stored)).clip(0, 1)
    pixels[..., 3] = shares_of(stored[..., 3]).clip(0, 1)
    if stored.dtype != np.float32:
        pixels[..., :3] *= pixels[..., 3:]
    height, width = len(pixels) // sprite.rows, pixels.shape[1] // sprite.columns
    grid = pixels.reshape(sprite.rows, height, sprite.columns, width, 4)
    return grid.swapaxes(1, 2).reshape(-1, height, width, 4)
