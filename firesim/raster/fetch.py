"""Splats as the tiles read them: by row, in any order.

Neighbours in the list are mostly neighbours in the picture, and then share their columns' cache
lines. Where they are scattered, each splat's fields are first copied side by side.
"""

from typing import Annotated, NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record, layout
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import Floats, Words, gather
from firesim.backend.threads import Pool
from firesim.raster.splats import Splats

CENTRE, SHAPE, KIND, COLOR, ALPHA, ACROSS, DOWN = (field.offset for field in Splats.fields.values())
FIELDS = Splats.width
# Splats. Fewer stay in the cache as they are, and a copy of more would take too much memory.
WORTH_COPYING = range(1 << 14, 1 << 24)


class Steps(Record):
    row: int
    field: int


class Table(NamedTuple):
    entries: Columns  # one long row
    steps: Steps


@inline
def fetched(table: Table, field: int, rows: Words) -> Floats:
    return gather(table.entries, 0, rows * table.steps.row + field * table.steps.field)


@kernel
def interleave(
    columns: Columns, records: Annotated[np.ndarray, layout(np.float32, 2)], first: int, last: int
) -> None:
    for row in range(first, last):
        for field in range(FIELDS):
            records[np.uint64(row), field] = columns[field, np.uint64(row)]


class Fetcher:
    """Keeps the copy's memory from one picture to the next."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._records = pool, np.empty((0, FIELDS), np.float32)

    def table(self, splats: Splats, scattered: bool) -> Table:
        columns, count = splats.columns, len(splats)
        if scattered and count in WORTH_COPYING:
            if len(self._records) < count:
                self._records = np.empty((count * 5 // 4, FIELDS), np.float32)
            self._pool.rows(interleave, count, 8192, columns, self._records)
            return Table(self._records.reshape(1, -1), Steps(row=FIELDS, field=1))
        step = columns.strides[0] // columns.itemsize
        shape = 1, (FIELDS - 1) * step + count
        return Table(
            np.lib.stride_tricks.as_strided(columns, shape, columns.strides),
            Steps(row=1, field=step),
        )
