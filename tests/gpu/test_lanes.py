"""Compares one-lane operations that no tiny scene checks closely with numpy."""

import numpy as np
from gpu import trials

from firesim.backend.arguments import Columns, FloatArray
from firesim.backend.cuda.kernel import DEVICE_KERNELS, device_kernel
from firesim.backend.lanes import LANES, blend_eights, lane_numbers, read, store


def blend(given: FloatArray, found: Columns, first: int, last: int) -> None:
    for row in range(first, last, LANES):
        x, y = read(given, row), read(given, row + 20)
        runs = blend_eights(given, (lane_numbers() + row) * 7, found.shape, x, y)
        for entry in range(8):
            store(found, entry, row, runs[entry])


def test_blend_eights(pool, monkeypatch):
    kernel = device_kernel(blend)
    monkeypatch.setattr(trials, "DEVICE_KERNELS", {kernel.name: DEVICE_KERNELS.pop(kernel.name)})
    given = np.random.default_rng(0).integers(64, size=300).astype(np.float32) / 64  # exact sums
    found, meant = pool.arrays.zeros((8, LANES), np.float32), np.zeros((8, LANES), np.float32)
    pool.rows(kernel, LANES, 1, given, found)
    blend(given, meant, 0, LANES)
    np.testing.assert_array_equal(pool.fetch(found), meant)
