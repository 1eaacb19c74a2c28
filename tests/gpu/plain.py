"""Implements the operations of `lanes`, one lane wide, in plain Python for the simulator.

A float is numpy's float32 and a truth is numpy's bool. Words and vectors are the classes here.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from firesim.backend import lanes
from firesim.backend.arguments import Buffer, Field, single
from firesim.backend.cuda.kernel import private_pixel

Operation = Callable[..., Any]


class Word(int):
    """32 bits, which wrap."""

    __array_ufunc__ = None  # so that numpy's scalars leave arithmetic with it to this class


class Vector:
    __slots__ = ("x", "y", "z")
    __array_ufunc__ = None

    def __init__(self, x: Any, y: Any, z: Any) -> None:
        self.x, self.y, self.z = floats(x), floats(y), floats(z)

    def __neg__(self) -> "Vector":
        return Vector(-self.x, -self.y, -self.z)


def floats(value: Any) -> np.float32:
    if type(value) is np.float32:
        return value
    return np.float32((int(value) ^ 1 << 31) - (1 << 31) if type(value) is Word else value)


def words(value: Any) -> Word:
    if type(value) is np.float32:
        value = min(value, 2e9) if value > -2e9 else -2e9
    return Word(int(value) & 0xFFFFFFFF)


def by_axis(operation: Operation) -> Operation:
    """Converts the arguments to the type that they are worked in, and takes vectors apart."""

    def whole(*given: Any) -> Any:
        kinds = [*map(type, given)]
        if Vector in kinds:
            axes = [(v.x, v.y, v.z) if type(v) is Vector else (floats(v),) * 3 for v in given]
            return Vector(*map(operation, *axes))
        return operation(*map(words if Word in kinds else floats, given))

    return whole


def on_words(operation: Operation, finish: Operation) -> Operation:
    return lambda a, b: finish(operation(int(a) & 0xFFFFFFFF, int(b) & 0xFFFFFFFF))


def overload(kind: type, name: str, method: Operation) -> None:
    setattr(kind, f"__{name}__", method)
    setattr(kind, f"__r{name}__", lambda b, a: method(a, b))


for _name in ("add", "sub", "mul", "and", "or", "xor", "lshift", "rshift"):
    overload(Word, _name, on_words(getattr(operator, f"__{_name}__"), words))
for _name in ("lt", "le", "gt", "ge", "eq"):
    setattr(Word, f"__{_name}__", on_words(getattr(operator, _name), np.bool_))
for _name in ("add", "sub", "mul", "truediv"):
    overload(Vector, _name, by_axis(getattr(operator, _name)))


def where(mask: Any, chosen: Any, otherwise: Any) -> Any:
    return by_axis(lambda a, b: a if mask else b)(chosen, otherwise)


def entry(array: np.ndarray, value: Any) -> Any:
    return value if array.dtype == np.float32 else Word(value)


def load(columns: np.ndarray, field: int, row: int) -> Any:
    inside = 0 <= row < columns.shape[1]
    return entry(columns, columns[field, row] if inside else columns.dtype.type(0))


def store(columns: np.ndarray, field: int, row: int, value: Any) -> None:
    if 0 <= row < columns.shape[1]:
        columns[field, row] = value if columns.dtype == np.float32 else int(words(value))


def gather(columns: np.ndarray, field: int, row: Word) -> Any:
    return load(columns, field, int(row) if row < columns.shape[1] else 0)


def gather_pairs(array: np.ndarray, start: int, index: Word) -> tuple[Any, Any]:
    return array.flat[start + int(index)], array.flat[start + int(index) + 1]


def write(array: np.ndarray, index: int, value: Any) -> None:
    entries = np.array([value], np.uint32 if type(value) is Word else np.float32).view(array.dtype)
    array.reshape(-1)[index : index + len(entries)] = entries


class View:
    """A buffer, or one field of it."""

    def __init__(self, buffer: Buffer, field: Field | None = None) -> None:
        self._buffer = buffer
        if field:
            self._field, self._columns = field, buffer.columns.view(field.dtype)
        else:
            vars(self).update({name: View(buffer, one) for name, one in buffer.fields.items()})

    def __len__(self) -> int:
        return len(self._buffer)

    def __getitem__(self, index: Any) -> Any:
        read: Operation = gather if type(index) is Word else load
        axes = [read(self._columns, *cell) for cell in self._cells(index)]
        return Vector(*axes) if len(axes) == 3 else axes[0]

    def __setitem__(self, index: Any, value: Any) -> None:
        axes = (value.x, value.y, value.z) if type(value) is Vector else (value,) * 3
        for (column, row), axis in zip(self._cells(index), axes, strict=False):
            store(self._columns, column, row, axis)

    def _cells(self, index: Any) -> list[tuple[int, Any]]:
        repeat, row = index if type(index) is tuple else (0, index)
        first = self._field.offset + repeat * self._buffer.width
        return [(first + axis, row) for axis in range(self._field.axes)]


VOCABULARY: dict[Operation, Operation] = {
    lanes.fma: by_axis(lambda a, b, c: np.float32(float(a) * float(b) + float(c))),
    lanes.absolute: by_axis(abs),
    lanes.sqrt: by_axis(np.sqrt),
    lanes.floor: by_axis(np.floor),
    lanes.nearest: by_axis(np.rint),
    lanes.wrapped: by_axis(lanes.wrapped),
    lanes.minimum: by_axis(lambda a, b: a if a < b else b),
    lanes.maximum: by_axis(lambda a, b: a if a > b else b),
    lanes.where: where,
    lanes.floats: floats,
    lanes.words: words,
    lanes.bits_of: lambda value: Word(value.view(np.uint32)),
    lanes.from_bits: lambda value: np.uint32(int(value)).view(np.float32),
    lanes.vec3: Vector,
    lanes.lane_numbers: Word,
    lanes.some: bool,
    lanes.lane: lambda value, _: int(value) if type(value) is Word else value,
    lanes.three_bytes: words,
    lanes.zip_low: lambda first, _: first,
    lanes.evens: lambda first, _: first,
    lanes.load: load,
    lanes.store: store,
    lanes.gather: gather,
    lanes.gather_pairs: gather_pairs,
    lanes.blend_eights: lambda array, at, *rest: lanes.blend_eights(array, np.uint32(at), *rest),
    lanes.read: lambda array, index: entry(array, array.flat[index]),
    lanes.write: write,
    lanes.prefetch: lanes.prefetch,
    single: lambda view, row: view._columns[view._field.offset, row],
    private_pixel: private_pixel,
}
