"""A sprite's image in, its cells in the space that the film blends in out."""

import numpy as np

from firesim.media.images import open_rgba
from firesim.preset.color import to_linear
from firesim.preset.emitter import Sprite


def decoded(levels: np.ndarray, display: bool) -> np.ndarray:
    """Eight-bit sRGB as float32, in the space that the film blends in."""
    table = [level / 255 if display else to_linear(level / 255) for level in range(256)]
    return np.array(table, np.float32).take(levels)


def atlas(sprite: Sprite, display: bool) -> np.ndarray:
    """(cells, height, width, 4), premultiplied, in rows from the top left."""
    levels = np.asarray(open_rgba(sprite.image))
    pixels = decoded(levels, display)
    pixels[..., 3] = levels[..., 3] / np.float32(255)
    pixels[..., :3] *= pixels[..., 3:]
    height, width = len(pixels) // sprite.rows, pixels.shape[1] // sprite.columns
    grid = pixels.reshape(sprite.rows, height, sprite.columns, width, 4)
    return grid.swapaxes(1, 2).reshape(-1, height, width, 4)
