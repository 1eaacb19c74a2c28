"""Derives a packed buffer's layout, and accessors for kernels and the host, from its declaration.

    class Body(Buffer):
        position: VectorField
        age: FloatField

In a kernel `body.position[row]` loads or stores the lanes from `row` on, `body.position[rows]`
gathers by `Words`, and `len(body)` counts the rows. Lanes out of range read 0 and write nothing.
On the host `body.position` is a view, (3, rows) for a vector and (rows,) for the others.
"""

from ctypes import c_size_t
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np

from firesim.backend.lanes import LANES

ENTRY = 4  # bytes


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
