"""Defines the types that a kernel's parameters may have, and packs arguments for a call.

`int` is int64 and `float` is float32. Arrays are dense along their last axis.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, get_origin

import numpy as np

from firesim.backend.buffers import Buffer, address_of

Entry = Callable[[bytes], None]  # a kernel's machine code, which takes a block of arguments
ENTRY_TYPE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class Layout(NamedTuple):
    """An array parameter. Only a `strided` one may be a slice of a wider array."""

    dtype: np.dtype[Any]
    dimensions: int
    strided: bool = False

    def admits(self, array: np.ndarray) -> bool:
        if array.dtype != self.dtype or array.ndim != self.dimensions:
            return False
        return array.flags.c_contiguous or (self.strided and array.strides[-1] == array.itemsize)


def layout(dtype: Any, dimensions: int = 1, strided: bool = False) -> Layout:
    return Layout(np.dtype(dtype), dimensions, strided)


FloatArray = Annotated[np.ndarray, layout(np.float32)]
IntArray = Annotated[np.ndarray, layout(np.int64)]
WordArray = Annotated[np.ndarray, layout(np.uint32)]
ByteArray = Annotated[np.ndarray, layout(np.uint8)]
IntTable = Annotated[np.ndarray, layout(np.int64, 2)]
Columns = Annotated[np.ndarray, layout(np.float32, 2, strided=True)]
"""Fields by rows: `columns[field, row]`."""
WordColumns = Annotated[np.ndarray, layout(np.uint32, 2, strided=True)]

Index = Any  # an int64 within a kernel, which numba checks
Triple = Annotated[Any, (np.float32, 3)]


class Record:
    """A C struct that kernels read, declared by annotations. Fields left out are zero.

    A field is an `int`, `float`, `bool`, another record, or `Annotated[..., dtype]`.
    """

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = [(name, _field_dtype(kind)) for name, kind in cls.__annotations__.items()]
        cls.dtype = np.dtype(fields, align=True)
        for name, kind in cls.__annotations__.items():
            if kind in (int, float, bool):
                setattr(cls, name, kind())

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)
        self.array = np.zeros(1, self.dtype)
        for name, value in values.items():
            field = self.array[name]
            if isinstance(value, list):  # the first entries of a fixed-size table
                for index, entry in enumerate(value):
                    field[0, index] = entry.array[0] if isinstance(entry, Record) else entry
            else:
                field[0] = value.array[0] if isinstance(value, Record) else value
        self.slots: tuple[int] = (address_of(self.array),)


def _field_dtype(kind: Any) -> Any:
    if get_origin(kind) is Annotated:
        return kind.__metadata__[0]
    return {int: np.int64, float: np.float32, bool: np.bool_}.get(kind) or kind.dtype


Parameter = Any  # a Layout, int, float, or a class: a Record, a Buffer, a NamedTuple of any


def parameters(function: Any) -> dict[str, Parameter]:
    return {
        name: kind.__metadata__[0] if get_origin(kind) is Annotated else kind
        for name, kind in function.__annotations__.items()
        if name != "return"
    }


@cache
def members(kind: Parameter) -> dict[str, Parameter]:
    """The members of a parameter that is a NamedTuple; otherwise nothing."""
    return parameters(kind) if isinstance(kind, type) and issubclass(kind, tuple) else {}


@cache
def _self_packing(kind: Parameter) -> list[type]:
    """A NamedTuple's records and buffers. If it has no more, one comparison checks them all."""
    classes = (member for member in members(kind).values() if isinstance(member, type))
    return [member for member in classes if issubclass(member, Record | Buffer)]


def block_format(kinds: dict[str, Parameter]) -> str:
    """The `struct` format of a call's block: eight bytes a slot.

    An array takes its address, its shape and its strides; a record takes its address.
    """
    formats = []
    for kind in kinds.values():
        if isinstance(kind, Layout):
            formats.append("q" * (1 + 2 * kind.dimensions))
        elif issubclass(kind, Buffer):
            formats.append("qqq")
        else:
            formats.append("f4x" if kind is float else block_format(members(kind)) or "q")
    return "".join(formats)


def slots(kinds: dict[str, Parameter], arguments: tuple[Any, ...]) -> list[Any]:
    """The values for `block_format`. Machine code checks nothing, so every type is checked here."""
    values: list[Any] = []
    for (name, kind), argument in zip(kinds.items(), arguments, strict=True):
        if kind is int or kind is float:
            values.append(argument)
        elif type(kind) is Layout:
            if not (isinstance(argument, np.ndarray) and kind.admits(argument)):
                raise TypeError(f"{name} must be a dense {kind.dimensions}-d {kind.dtype} array")
            values += (address_of(argument), *argument.shape, *argument.strides)
        elif not isinstance(argument, kind):
            raise TypeError(f"{name} must be a {kind.__name__}")
        elif not isinstance(argument, tuple):
            values += argument.slots
        elif [*map(type, argument)] == _self_packing(kind):
            for member in argument:
                values += member.slots
        else:
            values += slots(members(kind), argument)
    return values
