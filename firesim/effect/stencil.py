"""Finds the pixels of a picture's ink, or traces closed outlines around them, in world units."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firesim.media.images import ImageFile
from firesim.media.ink import Ink, ink
from firesim.preset.values import Bitmap

# Marching squares. The corners of a cell count 1, 2, 4, 8 clockwise from the top left, and its
# sides 0 to 3 clockwise from the top. Each line runs from one side to another, with the inside
# on its left, so that a cell's exit is the next cell's entrance.
CROSSINGS = {
    1: [(3, 0)], 2: [(0, 1)], 3: [(3, 1)], 4: [(1, 2)], 5: [(3, 0), (1, 2)], 6: [(0, 2)],
    7: [(3, 2)], 8: [(2, 3)], 9: [(2, 0)], 10: [(0, 1), (2, 3)], 11: [(2, 1)], 12: [(1, 3)],
    13: [(1, 0)], 14: [(0, 3)],
}  # fmt: skip
SIDES = (0, 0, 0), (0, 1, 1), (1, 0, 0), (0, 0, 1)  # the first corner; whether the second is below


class Stencil(NamedTuple):
    ink: Ink
    pixel: float  # world units

    def places(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Converts pixels to world units, centred on the origin with y up."""
        width, height = self.ink.cover.size
        x, y = columns - (width + 1) / 2, (height + 1) / 2 - rows
        return np.stack([x * self.pixel, y * self.pixel, 0 * x], axis=1)

    def filled(self) -> np.ndarray:
        return self.places(*np.nonzero(_opacity(self.ink) > 0.5))

    def outlines(self) -> list[np.ndarray]:
        """Returns closed lines that run anticlockwise around the ink."""
        return [self.places(*line) for line in _contours(self.ink)]


def stencil(file: ImageFile | Bitmap, width: float) -> Stencil:
    """Loads a picture `width` units wide. With a width of 0, each pixel is one unit."""
    found = ink(file)
    return Stencil(found, (width or found.width) / found.cover.width)


def _opacity(found: Ink) -> np.ndarray:
    """Returns the ink's opacity from 0 to 1, padded with a clear border."""
    cover = np.asarray(found.cover) / 255
    return np.pad(cover / cover.max(), 1)


@lru_cache(maxsize=4)
def _contours(found: Ink) -> list[tuple[np.ndarray, np.ndarray]]:
    """Traces each outline's rows and columns. Cached, since emitters may share a picture."""
    opacity = _opacity(found)
    inside, shape = (opacity > 0.5).astype(np.uint8), (*opacity.shape, 2)
    cases = inside[:-1, :-1] + 2 * inside[:-1, 1:] + 4 * inside[1:, 1:] + 8 * inside[1:, :-1]
    rows, columns = np.nonzero((cases > 0) & (cases < 15))
    cells = np.ravel_multi_index((rows, columns, 0), shape).tolist()
    sides = [int(np.ravel_multi_index(side, shape)) for side in SIDES]
    following = {
        cell + sides[entrance]: cell + sides[exit]
        for cell, case in zip(cells, cases[rows, columns].tolist(), strict=True)
        for entrance, exit in CROSSINGS[case]
    }
    lines = []
    while following:
        line = list(following.popitem())
        while line[-1] != line[0]:
            line.append(following.pop(line[-1]))
        rows, columns, down = np.unravel_index(line, shape)
        near, far = opacity[rows, columns], opacity[rows + down, columns + 1 - down]
        share = (0.5 - near) / (far - near)
        lines.append((rows + down * share, columns + (1 - down) * share))
    return lines
