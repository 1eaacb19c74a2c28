"""Smears the film as a camera does that moves while its shutter is open.

Each pass averages three taps that lie a third as far apart as in the pass before, so n passes give
an even streak of 3^n taps.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, lane_numbers, load, store
from firesim.backend.threads import Pool
from firesim.fields.filters import bilinear
from firesim.fields.planes import Warp, on_map, warp
from firesim.maths.elementary import clamp
from firesim.renderer.raster.film import COVERAGE, Film

SHORTEST, LONGEST = 0.5, 243  # pixels of streak: too little to see; the most that is drawn evenly


class Motion(NamedTuple):
    """While the shutter is open, the point p = x + iy moves by `turn` * p + `shift`."""

    turn: complex = 0
    shift: complex = 0

    def of(self, point: complex) -> complex:
        return self.turn * point + self.shift


@kernel
def average_taps(taps: Warp, old: Columns, new: Columns, first: int, last: int) -> None:
    """Averages each pixel with the two points that lie its warp before and after it.

    `old` has its planes end to end in one row, and `new` a row for each row of each plane.
    """
    width, height = taps.width, new.shape[0] // (COVERAGE + 1)
    right, bottom = floats(width - 1), floats(height - 1)
    for row in range(first, last):
        for column in range(0, width, LANES):
            x, y = floats(lane_numbers() + column), floats(row)
            across, down = on_map(taps, column, row)
            x0, y0 = clamp(x - across, 0.0, right), clamp(y - down, 0.0, bottom)
            x1, y1 = clamp(x + across, 0.0, right), clamp(y + down, 0.0, bottom)
            for plane in range(COVERAGE + 1):
                top = plane * height
                total = load(old, 0, (top + row) * width + column)
                total += bilinear(old, width, x0, y0 + floats(top))
                total += bilinear(old, width, x1, y1 + floats(top))
                store(new, top + row, column, total * (1.0 / 3.0))


def blur(film: Film, motion: Motion, pool: Pool) -> Film:
    """Smears the film in place. It must not have its bloom yet."""
    left, top, right, bottom = film.inked_box()
    length = max(abs(motion.of(complex(x, y))) for x in (left, right) for y in (top, bottom))
    if length < SHORTEST:
        return film
    shown = film.planes[:, top:bottom, left:right] != 0
    columns, rows = (pool.fetch(shown.any((0, axis))).nonzero()[0] for axis in (1, 2))
    if not rows.size:
        return film
    passes = max(math.ceil(math.log(min(length, LONGEST), 3)), 1)
    margin = math.ceil(length / 2) + passes
    right, bottom = left + columns[-1] + margin, top + rows[-1] + margin
    left, top = max(left + columns[0] - margin, 0), max(top + rows[0] - margin, 0)
    box = film.planes[:, top : min(bottom + 1, film.height), left : min(right + 1, film.width)]
    (_, height, width), start = box.shape, motion.of(complex(left + 0.5, top + 0.5))
    old, new = pool.fetch(box.copy()), np.empty(box.shape, np.float32)
    host = pool if pool.arrays is np else Pool()  # a plate's stages are the CPU's
    for number in range(1, passes + 1):
        taps = warp(motion.turn / 3**number, start / 3**number, width)
        host.rows(average_taps, height, 16, taps, old.reshape(1, -1), new.reshape(-1, width))
        old, new = new, old
    box[:] = pool.arrays.asarray(old)
    film.inked.fill(1)
    return film
