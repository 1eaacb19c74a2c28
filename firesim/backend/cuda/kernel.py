"""Marks a kernel that only a GPU runs, and adds to `lanes` two operations that only those need."""

from collections.abc import Callable
from typing import Any

import numpy as np

from firesim.backend.kernel import KERNELS, Kernel

DEVICE_KERNELS: dict[str, Kernel[...]] = {}
ENTRY = "firesim_entry"  # the one function that a compiled kernel exports
OLDEST = 75  # the lowest compute capability that CUDA 13 compiles for, in tenths


def device_kernel(function: Callable[..., None]) -> Kernel[...]:
    """It takes `(..., first, last)`, and may count on lanes that are one wide."""
    made = Kernel(function)
    DEVICE_KERNELS[made.name] = KERNELS.pop(made.name)
    return made


def private_pixel() -> np.ndarray:
    """Four floats that belong to the calling thread, and at first hold anything."""
    return np.full(4, np.nan, np.float32)


def add_atomically(array: np.ndarray, index: Any, amount: Any) -> None:
    """For integers, whose sum is the same in whatever order the threads arrive."""
    array[index] += amount
