"""Wraps a kernel in the loop that shares its rows among a GPU's threads."""

from collections.abc import Callable
from typing import Any

from numba import cuda


def over_the_grid(body: Callable[..., None], unpack: Callable[[Any], Any]) -> Callable[[Any], None]:
    """`unpack` gives the arguments of `body`, whose last two are the range of all rows."""

    def entry(block: Any) -> None:
        values = unpack(block)
        for row in range(values[-2] + cuda.grid(1), values[-1], cuda.gridsize(1)):
            body(*(values[:-2] + (row, row + 1)))  # noqa: RUF005 (numba joins tuples only so)

    return entry


def add_atomically(array: Any, index: int, amount: int) -> None:
    cuda.atomic.add(array, index, amount)
