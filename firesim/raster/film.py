"""The film: what painting leaves, as named planes of float32."""

from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import FloatArray, layout
from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.raster.bins import TILE

Planes = Annotated[np.ndarray, layout(np.float32, 3)]
"""(plane, row, column), padded to whole tiles."""

RED, GREEN, BLUE, COVERAGE = range(4)


class Film(NamedTuple):
    planes: Planes
    width: int
    height: int

    @staticmethod
    def blank(width: int, height: int, pool: Pool) -> "Film":
        shape = COVERAGE + 1, height + -height % TILE, width + -width % TILE
        return Film(pool.variant(aligned_zeros)(*shape), width, height)

    @property
    def light(self) -> np.ndarray:
        """A view of red, green and blue, premultiplied and before exposure: (3, height, width)."""
        return self.planes[RED:COVERAGE, : self.height, : self.width]

    @property
    def coverage(self) -> np.ndarray:
        """A view of how much of the background is hidden, from 0 to 1: (height, width)."""
        return self.planes[COVERAGE, : self.height, : self.width]


def aligned_zeros(*shape: int) -> FloatArray:
    """Lanes that straddle two cache lines take twice as long to store."""
    count = int(np.prod(shape))
    spare = np.zeros(count + LANES, np.float32)
    return spare[-spare.ctypes.data // 4 % LANES :][:count].reshape(shape)
