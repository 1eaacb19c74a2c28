"""Smears the film as a camera does that moves while its shutter is open.

Each pass averages three taps that lie a third as far apart as in the pass before, so n passes give
an even streak of 3^n taps.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, lane_numbers, load, store
from firesim.backend.threads import Pool
from firesim.fields.filters import bilinear
from firesim.maths.elementary import clamp
from firesim.renderer.raster.film import Film
from firesim.renderer.raster.tiles import COVERAGE

SHORTEST, LONGEST = 0.5, 243  # pixels of streak: too little to see; the most that is drawn evenly


class Motion(NamedTuple):
    """While the shutter is open, the point p = x + iy moves by `turn` * p + `shift`."""

    turn: complex = 0
    shift: complex = 0

    def of(self, point: complex) -> complex:
        return self.turn * point + self.shift


class Taps(Record):
    """The pixel p = x + iy has its taps `across` + i `down` + (`zoom` + i `roll`) p away."""

    width: int
    height: int
    across: float
    down: float
    zoom: float
    roll: float


@kernel
def average_taps(taps: Taps, old: Columns, new: Columns, first: int, last: int) -> None:
    """`old` has its planes end to end in one row, and `new` a row for each row of each plane."""
    width, right, bottom = taps.width, floats(taps.width - 1), floats(taps.height - 1)
    for row in range(first, last):
        for column in range(0, width, LANES):
            x, y = floats(lane_numbers() + column), floats(row)
            across = x * taps.zoom - y * taps.roll + taps.across
            down = x * taps.roll + y * taps.zoom + taps.down
            x0, y0 = clamp(x - across, 0.0, right), clamp(y - down, 0.0, bottom)
            x1, y1 = clamp(x + across, 0.0, right), clamp(y + down, 0.0, bottom)
            for plane in range(COVERAGE + 1):
                top = plane * taps.height
                total = load(old, 0, (top + row) * width + column)
                total += bilinear(old, width, x0, y0 + floats(top))
                total += bilinear(old, width, x1, y1 + floats(top))
                store(new, top + row, column, total * (1.0 / 3.0))


def blur(film: Film, motion: Motion, pool: Pool) -> Film:
    """In place, and before bloom."""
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
        shift, turn = start / 3**number, motion.turn / 3**number
        taps = Taps(
            width=width,
            height=height,
            across=shift.real,
            down=shift.imag,
            zoom=turn.real,
            roll=turn.imag,
        )
        host.rows(average_taps, height, 16, taps, old.reshape(1, -1), new.reshape(-1, width))
        old, new = new, old
    box[:] = pool.arrays.asarray(old)
    film.inked.fill(1)
    return film
