"""The film: what painting leaves, as named planes of float32."""

from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import FloatArray, layout
from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.raster.tiles import COVERAGE, TILE

Planes = Annotated[np.ndarray, layout(np.float32, 3)]
"""(plane, row, column), padded to whole tiles."""


class Film(NamedTuple):
    planes: Planes
    width: int
    height: int
    inked: np.ndarray  # for each tile, 0 if it is known to be blank, so that it can be passed over

    @staticmethod
    def blank(width: int, height: int, pool: Pool) -> "Film":
        shape = COVERAGE + 1, height + -height % TILE, width + -width % TILE
        inked = np.zeros((shape[1] // TILE, shape[2] // TILE), np.uint8)
        return Film(pool.variant(aligned_zeros)(*shape), width, height, inked)

    @property
    def light(self) -> np.ndarray:
        """A view of red, green and blue, premultiplied and before exposure: (3, height, width)."""
        self.inked.fill(1)  # the caller may write anywhere
        return self.planes[:COVERAGE, : self.height, : self.width]

    @property
    def coverage(self) -> np.ndarray:
        """A view of how much of the background is hidden, from 0 to 1: (height, width)."""
        self.inked.fill(1)
        return self.planes[COVERAGE, : self.height, : self.width]


def aligned_zeros(*shape: int) -> FloatArray:
    """Lanes that straddle two cache lines take twice as long to store."""
    count = int(np.prod(shape))
    spare = np.zeros(count + LANES, np.float32)
    return spare[-spare.ctypes.data // 4 % LANES :][:count].reshape(shape)
