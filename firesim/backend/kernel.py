"""Marks code for compiling, with decorators that do not import numba.

A kernel is a module-level function with one signature, given by its annotations. It returns
nothing, and neither allocates nor raises. In kernels and their helpers a literal such as `0.5`
is a float32; an int64 mixed with a float32 still makes a float64, so write `1.0 - x`.
"""

import struct
from collections.abc import Callable
from typing import Any, Generic, ParamSpec

from firesim.backend import arguments
from firesim.backend.helpers import inline, subroutine

__all__ = ["KERNELS", "Kernel", "inline", "kernel", "subroutine"]

P = ParamSpec("P")

KERNELS: dict[str, "Kernel[...]"] = {}


class Kernel(Generic[P]):
    """A function that runs as machine code, without the GIL."""

    def __init__(self, function: Callable[P, None]) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__name__}"
        self.parameters = arguments.parameters(function)
        self.block = struct.Struct(arguments.block_format(self.parameters))
        self.entry: arguments.Entry | None = None
        self.__doc__ = function.__doc__
        KERNELS[self.name] = self

    def __call__(self, *values: P.args, **_: P.kwargs) -> None:
        self._loaded()(self.block.pack(*arguments.slots(self.parameters, values)))

    def over_rows(self, *values: Any) -> Callable[[int, int], None]:
        """Checks and packs all but `first` and `last` once. The caller keeps the arrays alive."""
        fixed = arguments.slots(self.parameters, (*values, 0, 0))[:-2]
        entry, pack = self._loaded(), self.block.pack
        return lambda first, last: entry(pack(*fixed, first, last))

    def _loaded(self) -> arguments.Entry:
        if self.entry is None:
            from firesim.backend import loader

            self.entry = loader.entry(self.function)
        return self.entry


kernel = Kernel
