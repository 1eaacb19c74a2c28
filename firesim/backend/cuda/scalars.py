"""Teaches numba-cuda the vocabulary of `lanes`, one lane wide, as `simd` does for the CPU.

A lane is a type of its own, so that words wrap and an integer never widens a float.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.extending import lower_builtin, lower_getattr_generic, models, register_model
from numba.cuda.np.arrayobj import populate_array
from numba.cuda.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)

from firesim.backend import lanes
from firesim.backend.buffer_types import SLOTS, View, attribute, define_accessors
from firesim.backend.cuda.kernel import private_pixel

F32, I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)

VOCABULARY: dict[Callable[..., Any], Callable[..., Any]] = {}
"""What a twin calls in place of each operation. The CPU's compiler has claimed the originals."""


class Lane(types.Type):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name)


FLOAT, WORD, TRUTH, VEC3 = Lane("OneFloat"), Lane("OneWord"), Lane("OneTruth"), Lane("OneVec3")
LLVM_TYPES = {FLOAT: F32, WORD: I32, TRUTH: ir.IntType(1), VEC3: ir.ArrayType(F32, 3)}
SCALARS = {FLOAT: types.float32, WORD: types.uint32, TRUTH: types.boolean}
register_model(Lane)(lambda manager, lane: models.PrimitiveModel(manager, lane, LLVM_TYPES[lane]))


@infer_getattr
class LaneAxes(AttributeTemplate):  # type: ignore[misc]
    key = Lane

    def generic_resolve(self, lane: Lane, name: str) -> Lane | None:
        return FLOAT if lane == VEC3 and name in ("x", "y", "z") else None


lower_getattr_generic(Lane)(
    lambda context, builder, lane, value, name: builder.extract_value(value, "xyz".index(name))
)

register_model(View)(lambda manager, view: models.PrimitiveModel(manager, view, SLOTS))
lower_getattr_generic(View)(lambda context, builder, view, value, name: value)


@infer_getattr
class ViewFields(AttributeTemplate):  # type: ignore[misc]
    key = View
    generic_resolve = staticmethod(attribute)


class Use:
    """One use of an operation, while its code is being emitted."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def lanes(self, index: int, kind: Any = types.int64, axis: int = 0) -> Any:
        """An argument: a scalar is converted to `kind`, and a Vec3 gives one axis."""
        if self.types[index] == VEC3:
            return self.builder.extract_value(self.values[index], axis)
        if isinstance(self.types[index], Lane):
            return self.values[index]
        kind = SCALARS.get(kind, kind)
        return self.context.cast(self.builder, self.values[index], self.types[index], kind)

    def library(self, name: str, *values: Any) -> Any:
        """A function of NVIDIA's libdevice."""
        signature = ir.FunctionType(F32, [F32] * len(values))
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"__nv_{name}")
        return self.builder.call(function, values)

    def compare(self, symbol: str, a: Any, b: Any) -> Any:
        builder = self.builder
        return (builder.fcmp_ordered if a.type == F32 else builder.icmp_unsigned)(symbol, a, b)

    def array(self) -> Any:
        return self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])

    def field(self) -> tuple[Any, Any]:
        """For arguments (columns, field, ...): the field's first entry, and the number of rows."""
        array, builder = self.array(), self.builder
        offset = builder.mul(self.lanes(1), builder.extract_value(array.strides, 0))
        start = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        return builder.bitcast(start, array.data.type), builder.extract_value(array.shape, 1)

    def load(self, start: Any, count: Any, row: Any) -> Any:
        builder = self.builder
        found = cgutils.alloca_once(builder, start.type.pointee)
        builder.store(start.type.pointee(0), found)
        with builder.if_then(builder.icmp_unsigned("<", row, count)):
            builder.store(builder.load(builder.gep(start, [row])), found)
        return builder.load(found)

    def store(self, start: Any, count: Any, row: Any, value: Any) -> None:
        with self.builder.if_then(self.builder.icmp_unsigned("<", row, count)):
            self.builder.store(value, self.builder.gep(start, [row]))

    def gather(self, start: Any, count: Any, word: Any) -> Any:
        row = self.builder.zext(word, I64)
        inside = self.builder.icmp_unsigned("<", row, count)
        return self.load(start, count, self.builder.select(inside, row, I64(0)))


Emit = Callable[[Use], Any]


def teach(key: Any, result: Any, emit: Emit, *forms: Any) -> None:
    """`result` is a type, or finds one from the arguments' types."""

    def generic(_: Any, given: Any, __: Any) -> Any:
        found = result if isinstance(result, types.Type) else result(*given)
        return found and found(*given)

    def lower(context: Any, *rest: Any) -> Any:
        value = emit(Use(context, *rest))
        return context.get_dummy_value() if value is None else value

    typing = type("LaneTyping", (AbstractTemplate,), {"key": key, "generic": generic})
    infer_global(key, types.Function(typing))
    for form in forms:
        lower_builtin(key, *form)(lower)


def define(operation: Callable[..., Any], result: Any, emit: Emit, *forms: Any) -> None:
    """`forms` narrow an operator of Python's, which needs no stand-in."""
    if forms:
        return teach(operation, result, emit, *forms)

    def stand_in(*_: Any) -> None: ...

    stand_in.__name__ = stand_in.__qualname__ = operation.__name__
    VOCABULARY[operation] = stand_in
    return teach(stand_in, result, emit, (types.VarArg(types.Any),))


def held(array: Any, *_: Any) -> Lane:
    return FLOAT if array.dtype == types.float32 else WORD


def shared(*given: Any) -> Lane | None:
    """The type that mixed arguments are worked in. The CPU's compiler refuses bad mixtures."""
    return next((lane for lane in (VEC3, FLOAT, WORD, TRUTH) if lane in given), None)


def in_floats(*given: Any) -> Lane:
    return shared(*given) or FLOAT


def by_axis(emit: Callable[..., Any], skip: int = 0) -> Emit:
    """Apply `emit(use, *values)` once, or to each axis of a Vec3."""

    def whole(use: Use) -> Any:
        indices, lane = range(skip, len(use.types)), in_floats(*use.types[skip:])
        if lane != VEC3:
            return emit(use, *(use.lanes(index, lane) for index in indices))
        axes = ([use.lanes(index, FLOAT, axis) for index in indices] for axis in range(3))
        return cgutils.pack_array(use.builder, [emit(use, *values) for values in axes])

    return whole


def define_operators() -> None:
    pairs = (Lane, Lane), (Lane, types.Number), (types.Number, Lane)

    def instruction(on_words: str, on_floats: str = "") -> Emit:
        return by_axis(
            lambda use, a, b: getattr(use.builder, on_floats if a.type == F32 else on_words)(a, b)
        )

    def ordering(symbol: str) -> Emit:
        return by_axis(lambda use, a, b: use.compare(symbol, a, b))

    instructions = {name: instruction(name, f"f{name}") for name in ("add", "sub", "mul")}
    instructions["truediv"] = instruction("", "fdiv")
    bitwise = {"and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr"}
    instructions |= {name: instruction(method) for name, method in bitwise.items()}
    for name, emit in instructions.items():
        teach(getattr(operator, f"__{name}__"), shared, emit, *pairs)
        teach(getattr(operator, f"__i{name}__"), shared, emit, *pairs)
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        test = getattr(operator, name)
        teach(test, lambda *given: shared(*given) and TRUTH, ordering(symbol), *pairs)
    # NVVM reads an LLVM that is older than `fneg`.
    teach(operator.neg, shared, by_axis(lambda use, a: use.builder.fsub(F32(-0.0), a)), (Lane,))
    teach(operator.invert, shared, lambda use: use.builder.not_(use.values[0]), (Lane,))


def define_arithmetic() -> None:
    def library(name: str) -> Emit:
        return by_axis(lambda use, *values: use.library(name, *values))

    def extreme(use: Use, symbol: str, a: Any, b: Any) -> Any:
        return use.builder.select(use.compare(symbol, a, b), a, b)

    def wrapped(use: Use, value: Any) -> Any:
        return use.builder.fsub(value, use.library("rintf", value))

    def to_float(use: Use) -> Any:
        value = use.lanes(0, FLOAT)
        return use.builder.sitofp(value, F32) if use.types[0] == WORD else value

    def to_word(use: Use) -> Any:
        value = use.lanes(0, WORD)
        if use.types[0] != FLOAT:
            return value
        within = extreme(use, "<", extreme(use, ">", value, F32(-2e9)), F32(2e9))
        return use.builder.fptosi(within, I32)

    def choose(use: Use, a: Any, b: Any) -> Any:
        return use.builder.select(use.lanes(0, TRUTH), a, b)

    def to_vector(use: Use) -> Any:
        return cgutils.pack_array(use.builder, [use.lanes(axis, FLOAT) for axis in range(3)])

    define(lanes.fma, in_floats, library("fmaf"))
    define(lanes.absolute, in_floats, library("fabsf"))
    define(lanes.sqrt, in_floats, library("sqrtf"))
    define(lanes.floor, in_floats, library("floorf"))
    define(lanes.nearest, in_floats, library("rintf"))
    define(lanes.wrapped, in_floats, by_axis(wrapped))
    define(lanes.minimum, in_floats, by_axis(lambda use, a, b: extreme(use, "<", a, b)))
    define(lanes.maximum, in_floats, by_axis(lambda use, a, b: extreme(use, ">", a, b)))
    define(lanes.where, lambda _, *given: in_floats(*given), by_axis(choose, skip=1))
    define(lanes.floats, FLOAT, to_float)
    define(lanes.words, WORD, to_word)
    define(lanes.bits_of, WORD, lambda use: use.builder.bitcast(use.values[0], I32))
    define(lanes.from_bits, FLOAT, lambda use: use.builder.bitcast(use.values[0], F32))
    define(lanes.vec3, VEC3, to_vector)
    define(lanes.lane_numbers, WORD, lambda use: I32(0))
    define(lanes.some, types.boolean, lambda use: use.values[0])
    define(lanes.evens, FLOAT, lambda use: use.values[0])
    define(lanes.lane, lambda lane, _: SCALARS[lane], lambda use: use.values[0])
    define(lanes.zip_low, FLOAT, lambda use: use.values[0])
    define(lanes.three_bytes, WORD, lambda use: use.values[0])


def define_memory() -> None:
    def store(use: Use) -> None:
        use.store(*use.field(), use.lanes(2), use.lanes(3, held(use.types[0])))

    def gather_pairs(use: Use) -> Any:
        builder, first = use.builder, use.builder.zext(use.values[2], I64)
        places = (builder.gep(entry(use), [builder.add(first, I64(n))]) for n in range(2))
        return cgutils.pack_array(builder, [builder.load(place) for place in places])

    def entry(use: Use) -> Any:
        return use.builder.gep(use.array().data, [use.lanes(1)])

    def write(use: Use) -> None:
        value, size = use.lanes(2, held(use.types[0])), use.types[0].dtype.bitwidth // 8
        use.builder.store(value, use.builder.bitcast(entry(use), value.type.as_pointer()), size)

    def pixel(use: Use) -> Any:
        array = use.context.make_array(use.result)(use.context, use.builder)
        data = cgutils.alloca_once(use.builder, F32, size=4)
        return populate_array(array, data, [I64(4)], [I64(4)], 4, meminfo=None)._getvalue()

    define(lanes.load, held, lambda use: use.load(*use.field(), use.lanes(2)))
    define(lanes.store, types.void, store)
    define(lanes.gather, held, lambda use: use.gather(*use.field(), use.values[2]))
    define(lanes.gather_pairs, types.UniTuple(FLOAT, 2), gather_pairs)
    define(lanes.read, held, lambda use: use.builder.load(entry(use)))
    define(lanes.write, types.void, write)
    define(private_pixel, types.float32[::1], pixel)


define_operators()
define_arithmetic()
define_memory()
define_accessors(define, FLOAT, WORD, VEC3)
