"""Gives each pixel of pixel art an index into a table of its colours."""

from collections.abc import Sequence

import numpy as np


def indexed(
    pixels: np.ndarray, palette: Sequence[tuple[int, int, int]]
) -> tuple[np.ndarray, np.ndarray] | None:
    """The table's rows are RGBA: the palette in its order, and then the picture's other colours.

    None if the picture is deep, or has more than 256. A full palette gives up what is not used.
    """
    if pixels.itemsize > 1:
        return None
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., : pixels.shape[2]] = pixels
    rgba[rgba[..., 3] == 0] = 0
    used, places = np.unique(rgba.view("<u4")[..., 0], return_inverse=True)
    if len(present := dict.fromkeys(used.tolist())) > 256:
        return None
    listed = dict.fromkeys(int.from_bytes(bytes((*color, 255)), "little") for color in palette)
    table = list(listed | present)
    if len(table) > 256:
        table = [color for color in table if color in present]
    numbers = np.array([table.index(color) for color in present], np.uint8)
    colors = np.array(table, "<u4").view(np.uint8).reshape(-1, 4)
    return numbers[places].reshape(pixels.shape[:2]), colors
