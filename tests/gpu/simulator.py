"""Runs a module with numba-cuda's simulator as the GPU, and numpy in place of CuPy.

Its threads are plain Python, so it serves tiny scenes, in which a debugger can stop a kernel:

    NUMBA_ENABLE_CUDASIM=1 PYTHONPATH=tests python -m gpu.simulator firesim render --device cuda ...
"""

import runpy
import sys
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any

import numpy as np
from gpu import plain
from numba import cuda

from firesim.backend.arguments import Buffer, Layout, Parameter, members
from firesim.backend.cuda import pool, twins
from firesim.backend.cuda.kernel import add_atomically
from firesim.backend.kernel import Kernel

BLOCKS, THREADS = 2, 3  # few, because each is a thread of Python's; and so they stride


class Simulator:
    arrays: Any = np

    def __init__(self) -> None:
        vocabulary = plain.VOCABULARY | {add_atomically: twins.add_atomically}
        self._twins = twins.Twins(vocabulary, lambda twin: twin)

    def launch(self, kernel: Kernel[...], arguments: tuple[Any, ...], count: int) -> None:
        body = np.errstate(all="ignore")(self._twins.of(kernel.function))
        given = zip(kernel.parameters.values(), (*arguments, 0, count), strict=True)
        block = tuple(_argument(kind, argument) for kind, argument in given)
        cuda.jit(twins.over_the_grid(body, tuple))[BLOCKS, THREADS](block)

    def fetch(self, array: np.ndarray) -> np.ndarray:
        return array

    def in_use(self) -> AbstractContextManager[None]:
        return nullcontext()


def _argument(kind: Parameter, argument: Any) -> Any:
    if isinstance(kind, Layout):
        return argument
    if isinstance(argument, Buffer):
        return plain.View(argument)
    if members(kind):
        return kind._make(map(_argument, members(kind).values(), argument))
    if kind is int or kind is float:
        return int(argument) if kind is int else np.float32(argument)
    return _field(argument.array[0])


def _field(value: Any) -> Any:
    """As compiled code sees it. numpy's integers would widen the floats that they meet."""
    if isinstance(value, np.ndarray):
        return [*map(_field, value)]
    if isinstance(value, np.void):
        return SimpleNamespace(**{name: _field(value[name]) for name in value.dtype.names or ()})
    return value if isinstance(value, np.floating) else value.item()


if __name__ == "__main__":
    pool._device = Simulator
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
