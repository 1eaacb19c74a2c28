"""Teaches numba the types of a kernel's parameters, their unpacking, and a buffer's accessors."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from firesim.backend.arguments import Buffer, Field, Layout, Parameter, members, parameters, single

I64 = ir.IntType(64)
SLOTS = ir.LiteralStructType([cgutils.voidptr_t, I64, I64])  # as `Buffer.slots` has them


class BufferType(types.Type):  # type: ignore[misc]
    """A buffer, or one field of it."""

    def __init__(self, buffer: type[Buffer], field: str = "") -> None:
        self.buffer, self.field = buffer, buffer.fields.get(field)
        super().__init__(f"{buffer.__module__}.{buffer.__qualname__}[{field}]")


def attribute(view: BufferType, name: str) -> BufferType | None:
    return BufferType(view.buffer, name) if not view.field and name in view.buffer.fields else None


def define_accessors(define: Callable[..., None], floats: Any, words: Any, vectors: Any) -> None:
    """`define` and the three types of lanes are a compiler's own."""

    def field_of(view: Any) -> Field | None:
        return view.field if isinstance(view, BufferType) else None

    def element(view: BufferType) -> Any:
        assert view.field
        return from_dtype(view.field.dtype)

    def lanes_of(view: BufferType) -> Any:
        return floats if element(view) == types.float32 else words

    def columns(call: Any) -> tuple[list[Any], Any, Any]:
        """For arguments (field, index): each axis's first entry, the number of rows, the row."""
        builder, view, kind, row = call.builder, call.types[0], call.types[1], call.values[1]
        data, stride, count = (builder.extract_value(call.values[0], slot) for slot in range(3))
        first = I64(view.field.offset)
        if isinstance(kind, types.BaseTuple):
            repeat, row = (
                call.context.cast(builder, builder.extract_value(row, at), kind[at], types.int64)
                for at in range(2)
            )
            first = builder.add(first, builder.mul(repeat, I64(view.buffer.width)))
        elif kind != words:
            row = call.context.cast(builder, row, kind, types.int64)
        pointer = call.context.get_data_type(element(view)).as_pointer()
        offsets = (builder.mul(builder.add(first, I64(n)), stride) for n in range(view.field.axes))
        return [builder.bitcast(builder.gep(data, [at]), pointer) for at in offsets], count, row

    def read(call: Any) -> Any:
        (starts, count, row), gathers = columns(call), call.types[1] == words
        axes = [(call.gather if gathers else call.load)(start, count, row) for start in starts]
        return axes[0] if len(axes) == 1 else cgutils.pack_array(call.builder, axes)

    def write(call: Any) -> None:
        starts, count, row = columns(call)
        for axis, start in enumerate(starts):
            call.store(start, count, row, call.lanes(2, lanes_of(call.types[0]), axis))

    def read_single(call: Any) -> Any:
        (start,), _, row = columns(call)
        return call.builder.load(call.builder.gep(start, [row]))

    def read_type(view: Any, *_: Any) -> Any:
        field = field_of(view)
        return field and (vectors if field.axes == 3 else lanes_of(view))

    def count(call: Any) -> Any:
        return call.builder.extract_value(call.values[0], 2)

    anything = types.VarArg(types.Any)
    define(operator.getitem, read_type, read, (BufferType, anything))
    define(
        operator.setitem,
        lambda view, *_: field_of(view) and types.void,
        write,
        (BufferType, anything),
    )
    define(
        len,
        lambda view: types.int64 if isinstance(view, BufferType) else None,
        count,
        (BufferType,),
    )
    define(single, lambda view, _: element(view), read_single)


def _numba_type(kind: Parameter) -> Any:
    if isinstance(kind, Layout):
        return types.Array(
            numba.from_dtype(kind.dtype), kind.dimensions, "A" if kind.strided else "C"
        )
    if kind is int or kind is float:
        return types.int64 if kind is int else types.float32
    if issubclass(kind, Buffer):
        return BufferType(kind)
    if arrays := members(kind):
        return types.BaseTuple.from_types([_numba_type(array) for array in arrays.values()], kind)
    return numba.from_dtype(kind.dtype)


def unpacker(intrinsic: Any, function: Any, slot: Callable[[Any, Any, int, Any], Any]) -> Any:
    """Makes a compiler's intrinsic that turns a block into the arguments of a kernel's function.

    `slot(builder, block, place, kind)` reads one slot of the block as an LLVM type.
    """
    result = types.Tuple([_numba_type(kind) for kind in parameters(function).values()])

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        places = itertools.count()
        return _unpacked(
            context, builder, result, lambda kind: slot(builder, given[0], next(places), kind)
        )

    return intrinsic(lambda typing, block: (result(block), emit))


def _unpacked(context: Any, builder: Any, kind: Any, take: Callable[[Any], Any]) -> Any:
    """The inverse of `arguments.slots`, as code. `take` gives the next slot as an LLVM type."""
    if isinstance(kind, types.BaseTuple):
        values = [_unpacked(context, builder, member, take) for member in kind]
        return context.make_tuple(builder, kind, values)
    if isinstance(kind, BufferType):
        return cgutils.make_anonymous_struct(builder, [take(slot) for slot in SLOTS.elements])
    if not isinstance(kind, types.Array):
        return take(context.get_value_type(kind))
    array, element = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    data = take(element.as_pointer())
    shape, strides = ([take(ir.IntType(64)) for _ in range(kind.ndim)] for _ in range(2))
    size = context.get_abi_sizeof(element)
    return populate_array(array, data, shape, strides, size, meminfo=None)._getvalue()
