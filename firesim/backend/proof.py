"""Checks a small kernel with a known result, which each builder runs before it makes any other.

It has what fails on a new system if anything does: vectors, constants in memory, and calls to
the C library's `memmove` and `memset`.
"""

import struct

import numpy as np

from firesim.backend import arguments
from firesim.backend.arguments import Columns, Entry, FloatArray
from firesim.backend.lanes import LANES, floats, fma, lane_numbers, move_rows, store


def probe(columns: Columns, cleared: FloatArray) -> None:
    store(columns, 0, 0, fma(floats(lane_numbers()), 0.5, 3.0))
    move_rows(columns, 0, 0, 1, columns.shape[1] - 1)
    for index in range(len(cleared)):
        cleared[index] = 0.0


def verify(entry: Entry) -> None:
    kinds = arguments.parameters(probe)
    found, wanted = ((np.ones((1, LANES + 3), "f"), np.ones(99, "f")) for _ in range(2))
    entry(struct.pack(arguments.block_format(kinds), *arguments.slots(kinds, found)))
    probe(*wanted)
    if not all(map(np.array_equal, found, wanted)):
        raise RuntimeError("linked code gives wrong results on this machine")
