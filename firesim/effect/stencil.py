"""A picture in; the pixels of its ink, or the closed lines around them, out, in world units."""

from typing import NamedTuple

import numpy as np

from firesim.preset.images import ImageFile
from firesim.preset.ink import ink

# Marching squares. The corners of a cell count 1, 2, 4, 8 clockwise from the top left, and its
# sides 0 to 3 clockwise from the top. Each line runs from one side to another, with the inside
# on its left, so that a cell's exit is the next cell's entrance.
CROSSINGS = {
    1: [(3, 0)], 2: [(0, 1)], 3: [(3, 1)], 4: [(1, 2)], 5: [(3, 0), (1, 2)], 6: [(0, 2)],
    7: [(3, 2)], 8: [(2, 3)], 9: [(2, 0)], 10: [(0, 1), (2, 3)], 11: [(2, 1)], 12: [(1, 3)],
    13: [(1, 0)], 14: [(0, 3)],
}  # fmt: skip
SIDES = (0, 0, 0, 1), (0, 1, 1, 0), (1, 0, 0, 1), (0, 0, 1, 0)  # first corner; way to the second


class Stencil(NamedTuple):
    opacity: np.ndarray  # from 0 to 1, with a clear border
    pixel: float  # world units

    def places(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Centred on the origin, with y up."""
        height, width = self.opacity.shape
        x, y = columns - (width - 1) / 2, (height - 1) / 2 - rows
        return np.stack([x * self.pixel, y * self.pixel, 0 * x], axis=1)

    def filled(self) -> np.ndarray:
        return self.places(*np.nonzero(self.opacity > 0.5))

    def outlines(self) -> list[np.ndarray]:
        """Each ends where it starts, and runs anticlockwise around what is opaque."""
        inside = (self.opacity > 0.5).astype(np.uint8)
        cases = inside[:-1, :-1] + 2 * inside[:-1, 1:] + 4 * inside[1:, 1:] + 8 * inside[1:, :-1]
        following = {}
        for row, column in np.argwhere((cases > 0) & (cases < 15)).tolist():
            for crossing in CROSSINGS[cases[row, column]]:
                entrance, exit = (
                    (row + SIDES[side][0], column + SIDES[side][1], *SIDES[side][2:])
                    for side in crossing
                )
                following[entrance] = exit
        lines = []
        while following:
            line = list(following.popitem())
            while line[-1] != line[0]:
                line.append(following.pop(line[-1]))
            rows, columns, down, right = np.array(line).T
            near, far = self.opacity[rows, columns], self.opacity[rows + down, columns + right]
            share = (0.5 - near) / (far - near)
            lines.append(self.places(rows + down * share, columns + right * share))
        return lines


def stencil(file: ImageFile, width: float) -> Stencil:
    """With a `width` of 0, each of the file's pixels is a unit."""
    found = ink(file)
    cover = np.asarray(found.cover) / 255
    return Stencil(np.pad(cover / cover.max(), 1), (width or found.width) / found.cover.width)
