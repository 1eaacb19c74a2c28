"""Defines the types that a kernel's parameters may have, and packs arguments for a call.

`int` is int64 and `float` is float32. Arrays are dense along their last axis. A buffer's layout and
its accessors, for kernels and for the host, come from its declaration:

    class Body(Buffer):
        position: VectorField
        age: FloatField

In a kernel `body.position[row]` loads or stores the lanes from `row` on, `body.position[rows]`
gathers by `Words`, and `len(body)` counts the rows. Lanes out of range read 0 and write nothing.
On the host `body.position` is a view, (3, rows) for a vector and (rows,) for the others.
"""

import ctypes
from collections.abc import Callable
from ctypes import c_size_t
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, Self, get_origin

import numpy as np

from firesim.backend.lanes import LANES

ENTRY = 4  # bytes

Entry = Callable[[bytes], None]  # a kernel's machine code, which takes a block of arguments
ENTRY_TYPE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


def address_of(array: np.ndarray) -> int:
    """The first field of numpy's C struct. `.ctypes.data` gives the same, far more slowly."""
    return c_size_t.from_address(id(array) + object.__basicsize__).value


class Field(NamedTuple):
    dtype: type[np.generic]
    axes: int
    offset: int = 0  # its first column


FloatField = Annotated[Any, Field(np.float32, 1)]
WordField = Annotated[Any, Field(np.uint32, 1)]
VectorField = Annotated[Any, Field(np.float32, 3)]


class Buffer:
    """Rows with named fields, each field a dense column. A subclass adds to its base's fields.

    The fields may be repeated, as a ring of places is: `ring.place[repeat, row]`.
    """

    fields: ClassVar[dict[str, Field]] = {}
    width: ClassVar[int] = 0  # columns

    def __init_subclass__(cls) -> None:
        cls.fields = dict(cls.fields)
        for name, kind in cls.__annotations__.items():
            field = cls.fields[name] = kind.__metadata__[0]._replace(offset=cls.width)
            cls.width += field.axes
            setattr(cls, name, _accessor(field))

    def __init__(self, columns: np.ndarray) -> None:
        """Over float32 columns, (width, rows). Machine code checks nothing, so this does."""
        whole = columns.ndim == 2 and len(columns) and len(columns) % self.width == 0
        if (
            not whole
            or columns.dtype != np.float32
            or (columns.size and columns.strides[1] != ENTRY)
        ):
            raise TypeError(f"{type(self).__name__} takes {self.width} dense float32 columns")
        self.storage, self.first_row = columns, 0
        # As a kernel takes it: the first entry, the stride in bytes, the rows. A GPU adds its own.
        address = address_of(columns) if isinstance(columns, np.ndarray) else 0
        self.slots: tuple[int, int, int] = address, columns.strides[0], columns.shape[1]

    @classmethod
    def zeros(cls, rows: int, arrays: Any = np) -> Self:
        """`arrays` is the module that makes arrays where the kernels run."""
        return cls(arrays.zeros((cls.width, rows), np.float32))

    @classmethod
    def with_room(cls, rows: int, arrays: Any = np, repeats: int = 1) -> Self:
        """At least `rows`, which hold anything. Untouched room costs no memory.

        An odd number of cache lines keeps the columns from competing for places in the cache, and
        each starts on one, so that a packet does not straddle two.
        """
        width, length = cls.width * repeats, (rows // LANES | 1) * LANES + 2 * LANES
        room = arrays.empty(width * length + LANES, "f")
        skip = -address_of(room) // ENTRY % LANES if arrays is np else 0
        return cls(room[skip : skip + width * length].reshape(width, length))

    def __len__(self) -> int:
        return self.slots[2]

    @property
    def columns(self) -> np.ndarray:
        return self.storage[:, self.first_row : self.first_row + len(self)]

    def part(self, start: int, stop: int) -> Self:
        """A view of those of these rows that exist."""
        part, (address, stride, count) = object.__new__(type(self)), self.slots
        if stop > count:
            start, stop = min(start, count), count
        part.storage, part.first_row = self.storage, self.first_row + start
        part.slots = address + ENTRY * start, stride, stop - start
        return part


def single(column: Any, row: Any) -> Any:
    """For kernels: one row's entry as a scalar, not as lanes. The row must exist."""
    return column[row]


def _accessor(field: Field) -> property:
    at = field.offset if field.axes == 1 else slice(field.offset, field.offset + field.axes)

    def view(buffer: Buffer) -> np.ndarray:
        entries = buffer.storage[at, buffer.first_row : buffer.first_row + buffer.slots[2]]
        return entries if field.dtype is np.float32 else entries.view(field.dtype)

    def fill(buffer: Buffer, value: Any) -> None:
        view(buffer)[...] = value

    return property(view, fill)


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
ByteTable = Annotated[np.ndarray, layout(np.uint8, 2)]
Bytes = Annotated[np.ndarray, layout(np.uint8, 3)]  # pixels: (row, column, channel)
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
