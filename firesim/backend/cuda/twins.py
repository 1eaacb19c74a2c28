"""Makes a kernel's twin for lanes one wide, which has the same bytecode and other globals.

So there is one source for each piece of physics, and the CPU's functions are left as they are.
"""

import dis
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from numba import cuda

from firesim.backend.helpers import HELPERS, narrowed

Function = Callable[..., Any]


class Twins:
    """`vocabulary` replaces the operations of `lanes`, and `finish` wraps each twin."""

    def __init__(
        self, vocabulary: Mapping[Function, Function], finish: Callable[[Function], Function]
    ) -> None:
        self._made, self._finish = dict(vocabulary), finish

    def of(self, function: Function) -> Function:
        if function not in self._made:
            code, scope = function.__code__, function.__globals__
            names = {one.argval for one in dis.get_instructions(code) if "GLOBAL" in one.opname}
            used = {name: self._value(name, scope[name]) for name in names & scope.keys()}
            twin = FunctionType(
                code.replace(co_consts=narrowed(code.co_consts)),
                used | {"__name__": function.__module__},
            )
            self._made[function] = self._finish(twin)
        return self._made[function]

    def _value(self, name: str, value: Any) -> Any:
        if not isinstance(value, FunctionType):
            return 1 if name == "LANES" else narrowed(value)
        if value in self._made or value in HELPERS:
            return self.of(value)
        raise TypeError(f"a GPU cannot run {name}: it is no helper, or it needs a whole packet")


def over_the_grid(body: Callable[..., None], unpack: Callable[[Any], Any]) -> Callable[[Any], None]:
    """Shares rows among a GPU's threads. `unpack` gives the arguments, ending with all rows."""

    def entry(block: Any) -> None:
        values = unpack(block)
        for row in range(values[-2] + cuda.grid(1), values[-1], cuda.gridsize(1)):
            body(*(values[:-2] + (row, row + 1)))  # noqa: RUF005 (numba joins tuples only so)

    return entry


def add_atomically(array: Any, index: int, amount: int) -> None:
    cuda.atomic.add(array, index, amount)
