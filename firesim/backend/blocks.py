"""Gives numba the types of a kernel's parameters, and the code that unpacks them from a block."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from firesim.backend.arguments import Layout, Parameter, members
from firesim.backend.buffer_types import SLOTS, View
from firesim.backend.buffers import Buffer


def numba_type(kind: Parameter) -> Any:
    if isinstance(kind, Layout):
        return types.Array(
            numba.from_dtype(kind.dtype), kind.dimensions, "A" if kind.strided else "C"
        )
    if kind is int or kind is float:
        return types.int64 if kind is int else types.float32
    if issubclass(kind, Buffer):
        return View(kind)
    if arrays := members(kind):
        return types.BaseTuple.from_types([numba_type(array) for array in arrays.values()], kind)
    return numba.from_dtype(kind.dtype)


def unpacked(context: Any, builder: Any, kind: Any, take: Callable[[Any], Any]) -> Any:
    """The inverse of `arguments.slots`, as code. `take` gives the next slot as an LLVM type."""
    if isinstance(kind, types.BaseTuple):
        values = [unpacked(context, builder, member, take) for member in kind]
        return context.make_tuple(builder, kind, values)
    if isinstance(kind, View):
        return cgutils.make_anonymous_struct(builder, [take(slot) for slot in SLOTS.elements])
    if not isinstance(kind, types.Array):
        return take(context.get_value_type(kind))
    array, element = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    data = take(element.as_pointer())
    shape, strides = ([take(ir.IntType(64)) for _ in range(kind.ndim)] for _ in range(2))
    size = context.get_abi_sizeof(element)
    return populate_array(array, data, shape, strides, size, meminfo=None)._getvalue()
