"""Smooths the colour of straight RGBA where it is nearly clear.

Dividing by a small alpha turns half a level of rounding into a large swing of colour. Nobody
sees that, but a lossy encoder would spend most of its bits on it.
"""

from typing import Annotated

import numpy as np

from firesim.backend.arguments import ByteArray, Bytes, layout
from firesim.backend.kernel import kernel

BLOCK = 16  # pixels a side; the encoders' own blocks line up with these
LEVELS = 1  # the most that a pixel changes, laid over any background

Sums = Annotated[np.ndarray, layout(np.int32, 3)]


def calmed(pixels: np.ndarray) -> np.ndarray:
    if pixels.itemsize > 1:  # with 16 bits there is little rounding to calm
        return pixels
    height, width, _ = pixels.shape
    sums = np.zeros((-(-height // BLOCK), -(-width // BLOCK), 4), np.int32)
    sum_blocks(pixels, sums)
    means = (sums // np.maximum(sums[..., 3:], 1)).astype(np.uint8)
    slack = np.minimum(255 * LEVELS // np.maximum(np.arange(256), 1), 255).astype(np.uint8)
    result = pixels.copy()
    approach(means, slack, result)
    return result


@kernel
def sum_blocks(pixels: Bytes, sums: Sums) -> None:
    """Each block's red, green and blue weighted by alpha, and then the weight."""
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            row, column, alpha = y // BLOCK, x // BLOCK, np.int64(pixels[y, x, 3])
            for channel in range(3):
                sums[row, column, channel] += alpha * pixels[y, x, channel]
            sums[row, column, 3] += alpha


@kernel
def approach(means: Bytes, slack: ByteArray, pixels: Bytes) -> None:
    """Move each colour towards its block's mean, by at most the slack of its alpha."""
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            reach = np.int64(slack[pixels[y, x, 3]])
            for channel in range(3):
                own = np.int64(pixels[y, x, channel])
                mean = np.int64(means[y // BLOCK, x // BLOCK, channel])
                pixels[y, x, channel] = min(max(mean, own - reach), own + reach)
