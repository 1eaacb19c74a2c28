"""Defines the film, which holds the painted light and coverage as planes of float32."""

from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import FloatArray, layout
from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.renderer.raster.tiles import BLOCKS, COVERAGE, TILE

Planes = Annotated[np.ndarray, layout(np.float32, 3)]
"""(plane, row, column), padded to whole tiles."""


class Film(NamedTuple):
    planes: Planes
    width: int
    height: int
    # For each tile: 0 if it is known to be blank, so that it can be passed over, and 1 if it may
    # hold anything. Each higher bit vouches that one of its rows of blocks has no fine detail.
    inked: np.ndarray
    # After bloom, the light that is seen is `gain` times the planes' own, plus the glow.
    gain: float = 1.0
    glow: np.ndarray | None = None
    glow_level: int = 1  # how many times its size has been halved

    @staticmethod
    def blank(width: int, height: int, pool: Pool) -> "Film":
        shape = COVERAGE + 1, height + -height % TILE, width + -width % TILE
        inked = np.zeros((shape[1] // TILE, shape[2] // TILE), np.int64)
        return Film(pool.variant(aligned_zeros)(*shape), width, height, inked)

    def inked_box(self) -> tuple[int, int, int, int]:
        """Left, top, and one past the right and the bottom, of all that may not be blank."""
        rows, columns = np.nonzero(self.inked)
        if not len(rows):
            return 0, 0, 0, 0
        right, bottom = int(columns.max() + 1) * TILE, int(rows.max() + 1) * TILE
        left, top = int(columns.min()) * TILE, int(rows.min()) * TILE
        return left, top, min(right, self.width), min(bottom, self.height)

    def smooth_rows(self) -> np.ndarray:
        """Says which rows of blocks, in each column of tiles, are known to have no fine detail."""
        bits = np.where(self.inked, self.inked, -1)[:, None] >> np.arange(1, BLOCKS + 1)[:, None]
        return (bits & 1).astype(bool).reshape(-1, self.inked.shape[1])

    @property
    def light(self) -> np.ndarray:
        """A view of red, green and blue, premultiplied and without bloom: (3, height, width)."""
        self.inked.fill(1)  # the caller may write anywhere
        return self.planes[:COVERAGE, : self.height, : self.width]

    @property
    def coverage(self) -> np.ndarray:
        """A view of how much of the background is hidden, from 0 to 1: (height, width)."""
        self.inked.fill(1)
        return self.planes[COVERAGE, : self.height, : self.width]


def aligned_zeros(*shape: int) -> FloatArray:
    """Allocates zeros on a cache line. Lanes that straddle two take twice as long to store."""
    count = int(np.prod(shape))
    spare = np.zeros(count + LANES, np.float32)
    return spare[-spare.ctypes.data // 4 % LANES :][:count].reshape(shape)
