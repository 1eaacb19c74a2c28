"""Teaches numba the vocabulary of `lanes`, as portable LLVM vectors.

Every operation is typed and lowered directly, through numba's low-level extension API: an
`@overload` for each would be a function to compile, and would treble the first run's time.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import lower_builtin, lower_getattr_generic, models, register_model

from firesim.backend import lanes
from firesim.backend.buffer_types import SLOTS, View, attribute, define_accessors
from firesim.backend.lanes import LANES

I32, I64 = ir.IntType(32), ir.IntType(64)
FLOAT_VECTOR = ir.VectorType(ir.FloatType(), LANES)
WORD_VECTOR = ir.VectorType(I32, LANES)
HAS_AVX512 = binding.get_host_cpu_features().get("avx512dq", False)
PACKETS_AHEAD = 3
NEAREST_QUIETLY, CURRENT_ROUNDING = 8, 4  # immediates of AVX-512


class Packet(types.Type):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name)


FLOATS, WORDS, MASK, VEC3 = Packet("Floats"), Packet("Words"), Packet("Mask"), Packet("Vec3")
LLVM_TYPES = {
    FLOATS: FLOAT_VECTOR,
    WORDS: WORD_VECTOR,
    MASK: ir.VectorType(ir.IntType(1), LANES),
    VEC3: ir.ArrayType(FLOAT_VECTOR, 3),
}
SCALARS = {FLOATS: types.float32, WORDS: types.uint32, MASK: types.boolean}
register_model(Packet)(
    lambda manager, packet: models.PrimitiveModel(manager, packet, LLVM_TYPES[packet])
)


@infer_getattr
class Axes(AttributeTemplate):  # type: ignore[misc]
    key = Packet

    def generic_resolve(self, packet: Packet, name: str) -> Packet | None:
        return FLOATS if packet == VEC3 and name in ("x", "y", "z") else None


lower_getattr_generic(Packet)(
    lambda context, builder, packet, value, name: builder.extract_value(value, "xyz".index(name))
)

register_model(View)(lambda manager, view: models.PrimitiveModel(manager, view, SLOTS))
lower_getattr_generic(View)(lambda context, builder, view, value, name: value)


@infer_getattr
class Fields(AttributeTemplate):  # type: ignore[misc]
    key = View
    generic_resolve = staticmethod(attribute)


class Call:
    """One use of an operation, while its code is being emitted."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def scalar(self, index: int, kind: Any = types.int64) -> Any:
        return self.context.cast(self.builder, self.values[index], self.types[index], kind)

    def lanes(self, index: int, packet: Packet, axis: int = 0) -> Any:
        """An argument as lanes: a scalar is spread over them, and a Vec3 gives one axis."""
        if self.types[index] == VEC3:
            return self.builder.extract_value(self.values[index], axis)
        if isinstance(self.types[index], Packet):
            return self.values[index]
        return spread(self.builder, self.scalar(index, SCALARS[packet]))

    def shuffle(self, first: Any, second: Any, picks: Any) -> Any:
        order = ir.VectorType(I32, len(picks))(list(picks))
        return self.builder.shuffle_vector(first, second, order)

    def array(self) -> Any:
        return self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])

    def entry(self, index: Any, vector: Any) -> Any:
        """A pointer to lanes within the first argument, a dense array."""
        return self.builder.bitcast(
            self.builder.gep(self.array().data, [index]), vector.as_pointer()
        )

    def field(self) -> tuple[Any, Any]:
        """For arguments (columns, field, ...): the field's first entry, and the number of rows."""
        array, builder = self.array(), self.builder
        offset = builder.mul(self.scalar(1), builder.extract_value(array.strides, 0))
        return cgutils.pointer_add(builder, array.data, offset), builder.extract_value(
            array.shape, 1
        )

    def store(self, start: Any, count: Any, row: Any, *value: Any) -> Any:
        """Store `value` from `row` on, in a column of `count` entries. Without it, load."""
        vector = ir.VectorType(start.type.pointee, LANES)
        place = self.builder.bitcast(self.builder.gep(start, [row]), vector.as_pointer())
        if isinstance(self.types[0], View):  # its columns are more than a processor can follow
            fetch_early(self.builder, self.builder.gep(place, [I64(PACKETS_AHEAD)]))
        mover = transfer_function(self.builder.module, vector, storing=bool(value))
        return self.builder.call(mover, [place, row, count, *value])

    load = store

    def gather(self, start: Any, count: Any, rows: Any) -> Any:
        builder, found = self.builder, ir.VectorType(start.type.pointee, LANES)(None)
        inside = compare(self, "<", rows, spread(builder, builder.trunc(count, I32)))
        rows = builder.select(inside, rows, WORD_VECTOR(None))
        for index in map(I32, range(LANES)):
            row = builder.zext(builder.extract_element(rows, index), I64)
            found = builder.insert_element(found, builder.load(builder.gep(start, [row])), index)
        return found


def spread(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(None)
    first = builder.insert_element(empty, value, I32(0))
    return builder.shuffle_vector(first, empty, WORD_VECTOR(None))


def intrinsic_call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, values)


def fetch_early(builder: Any, place: Any) -> None:
    reading, second_cache, data = I32(0), I32(2), I32(1)
    given = builder.bitcast(place, cgutils.voidptr_t), reading, second_cache, data
    intrinsic_call(builder, "prefetch.p0", ir.VoidType(), *given)


def transfer_function(module: Any, vector: Any, storing: bool) -> Any:
    """Loads or stores those lanes of the packet at `row` that lie within `count` rows."""
    verb, kind = "store" if storing else "load", "f32" if vector == FLOAT_VECTOR else "i32"
    given = [vector.as_pointer(), I64, I64, *[vector] * storing]
    signature = ir.FunctionType(ir.VoidType() if storing else vector, given)
    function = cgutils.get_or_insert_function(module, signature, f"{verb}_packet_{kind}")
    if function.blocks:
        return function
    function.linkage = "linkonce_odr"
    function.attributes.add("alwaysinline")
    builder, (place, row, count, *value) = (
        ir.IRBuilder(function.append_basic_block()),
        function.args,
    )

    def finish(result: Any) -> None:
        builder.ret_void() if storing else builder.ret(result)

    if not HAS_AVX512:  # masks are slow, so a whole packet is moved without one
        whole = builder.icmp_signed("<=", builder.add(row, I64(LANES)), count)
        if not storing:
            whole = builder.and_(whole, builder.icmp_signed(">=", row, I64(0)))
        with builder.if_then(whole, likely=True):
            finish(builder.store(*value, place, 4) if storing else builder.load(place, align=4))
    first, end = (spread(builder, builder.trunc(number, I32)) for number in (row, count))
    inside = builder.icmp_unsigned("<", builder.add(first, WORD_VECTOR(list(range(LANES)))), end)
    given = [*value, place, I32(4), inside] if storing else [place, I32(4), inside, vector(None)]
    finish(
        intrinsic_call(builder, f"masked.{verb}.v{LANES}{kind}.p0", signature.return_type, *given)
    )
    return function


def held(array: Any, *_: Any) -> Packet:
    return FLOATS if array.dtype == types.float32 else WORDS


def define(function: Any, result: Any, emit: Callable[[Call], Any], *forms: Any) -> None:
    """`result` is a type, or finds one from the arguments' types. `forms` narrow an operator."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            found = result if isinstance(result, types.Type) else result(*given)
            return None if found is None else found(*given)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = emit(Call(context, builder, signature, values))
        return context.get_dummy_value() if signature.return_type == types.void else value

    infer_global(function)(Typing)
    for form in forms or [(types.VarArg(types.Any),)]:
        lower_builtin(function, *form)(lower)


def widest(*given: Any) -> Packet | None:
    """The type that mixed arguments are worked in. Floats and words never mix."""
    packets = {FLOATS if kind == VEC3 else kind for kind in given if isinstance(kind, Packet)}
    if len(packets) != 1 or (
        FLOATS not in packets and any(kind in types.real_domain for kind in given)
    ):
        return None
    return VEC3 if VEC3 in given else packets.pop()


def lanewise(emit: Callable[..., Any], skip: int = 0) -> Callable[[Call], Any]:
    """Apply `emit(call, *lanes)` once, or to each axis of a Vec3."""

    def whole(call: Call) -> Any:
        indices = range(skip, len(call.types))
        packet = widest(*call.types[skip:]) or FLOATS
        if packet != VEC3:
            return emit(call, *(call.lanes(index, packet) for index in indices))
        axes = [
            emit(call, *(call.lanes(index, FLOATS, axis) for index in indices)) for axis in range(3)
        ]
        return cgutils.pack_array(call.builder, axes)

    return whole


def compare(call: Call, symbol: str, a: Any, b: Any) -> Any:
    if a.type == FLOAT_VECTOR:
        return call.builder.fcmp_ordered(symbol, a, b)
    return call.builder.icmp_unsigned(symbol, a, b)


def define_operators() -> None:
    pairs = (Packet, Packet), (Packet, types.Number), (types.Number, Packet)

    def arithmetic(on_floats: str, on_words: str) -> Callable[[Call], Any]:
        return lanewise(
            lambda call, a, b: getattr(
                call.builder, on_floats if a.type == FLOAT_VECTOR else on_words
            )(a, b)
        )

    def ordering(symbol: str) -> Callable[[Call], Any]:
        return lanewise(lambda call, a, b: compare(call, symbol, a, b))

    for name, on_floats, on_words in (
        ("add", "fadd", "add"),
        ("sub", "fsub", "sub"),
        ("mul", "fmul", "mul"),
        ("truediv", "fdiv", ""),
        ("and", "", "and_"),
        ("or", "", "or_"),
        ("xor", "", "xor"),
        ("lshift", "", "shl"),
        ("rshift", "", "lshr"),
    ):
        for method in (f"__{name}__", f"__i{name}__"):
            define(getattr(operator, method), widest, arithmetic(on_floats, on_words), *pairs)
    for name, symbol in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
        define(
            getattr(operator, name),
            lambda *given: widest(*given) and MASK,
            ordering(symbol),
            *pairs,
        )
    define(operator.neg, widest, lanewise(lambda call, a: call.builder.fneg(a)), (Packet,))
    define(operator.invert, widest, lambda call: call.builder.not_(call.values[0]), (Packet,))


def define_arithmetic() -> None:
    def intrinsic(name: str) -> Callable[[Call], Any]:
        return lanewise(
            lambda call, *given: intrinsic_call(
                call.builder, f"{name}.v{LANES}f32", FLOAT_VECTOR, *given
            )
        )

    def extreme(symbol: str) -> Callable[[Call], Any]:
        return lanewise(lambda call, a, b: call.builder.select(compare(call, symbol, a, b), a, b))

    def wrapped(call: Call, value: Any) -> Any:
        builder = call.builder
        if HAS_AVX512:  # the same bits in a third of the time; LLVM does not find it itself
            given = value, I32(NEAREST_QUIETLY), value, ir.IntType(LANES)(-1), I32(CURRENT_ROUNDING)
            return intrinsic_call(builder, "x86.avx512.mask.reduce.ps.512", FLOAT_VECTOR, *given)
        return builder.fsub(
            value, intrinsic_call(builder, f"rint.v{LANES}f32", FLOAT_VECTOR, value)
        )

    def to_floats(call: Call) -> Any:
        if call.types[0] == WORDS:
            return call.builder.sitofp(call.values[0], FLOAT_VECTOR)
        return call.lanes(0, FLOATS)

    def to_words(call: Call) -> Any:
        if call.types[0] != FLOATS:
            return call.lanes(0, WORDS)
        # Out of range, LLVM's conversion is undefined, which would let it drop later bounds checks.
        low, high = FLOAT_VECTOR([-2e9] * LANES), FLOAT_VECTOR([2e9] * LANES)
        value = call.builder.select(compare(call, ">", call.values[0], low), call.values[0], low)
        value = call.builder.select(compare(call, "<", value, high), value, high)
        return call.builder.fptosi(value, WORD_VECTOR)

    def in_floats(*given: Any) -> Packet:
        return widest(*given) or FLOATS

    def some(call: Call) -> Any:
        return intrinsic_call(
            call.builder, f"vector.reduce.or.v{LANES}i1", ir.IntType(1), call.values[0]
        )

    def tally(call: Call) -> Any:
        bits = call.builder.bitcast(call.values[0], ir.IntType(LANES))
        count = intrinsic_call(call.builder, f"ctpop.i{LANES}", bits.type, bits)
        return call.builder.zext(count, I64)

    def least(call: Call) -> Any:
        word = intrinsic_call(call.builder, f"vector.reduce.umin.v{LANES}i32", I32, call.values[0])
        return call.builder.zext(word, I64)

    for function, name in (
        (lanes.fma, "fmuladd"),
        (lanes.absolute, "fabs"),
        (lanes.sqrt, "sqrt"),
        (lanes.floor, "floor"),
        (lanes.nearest, "rint"),
    ):
        define(function, in_floats, intrinsic(name))
    define(lanes.wrapped, in_floats, lanewise(wrapped))
    define(lanes.minimum, in_floats, extreme("<"))
    define(lanes.maximum, in_floats, extreme(">"))
    define(
        lanes.where,
        lambda _, *given: in_floats(*given),
        lanewise(lambda call, a, b: call.builder.select(call.lanes(0, MASK), a, b), skip=1),
    )
    define(lanes.some, types.boolean, some)
    define(lanes.tally, types.int64, tally)
    define(lanes.least, types.int64, least)
    define(lanes.floats, FLOATS, to_floats)
    define(lanes.words, WORDS, to_words)
    define(lanes.bits_of, WORDS, lambda call: call.builder.bitcast(call.values[0], WORD_VECTOR))
    define(lanes.from_bits, FLOATS, lambda call: call.builder.bitcast(call.values[0], FLOAT_VECTOR))
    define(lanes.lane_numbers, WORDS, lambda call: WORD_VECTOR(list(range(LANES))))
    define(
        lanes.lane,
        lambda packet, _: SCALARS[packet],
        lambda call: call.builder.extract_element(call.values[0], call.scalar(1)),
    )
    define(
        lanes.vec3,
        VEC3,
        lambda call: cgutils.pack_array(
            call.builder, [call.lanes(axis, FLOATS) for axis in range(3)]
        ),
    )


def define_memory() -> None:
    def store(call: Call) -> None:
        call.store(*call.field(), call.scalar(2), call.lanes(3, held(call.types[0])))

    def prefetch(call: Call) -> None:
        fetch_early(call.builder, call.entry(call.scalar(1), ir.IntType(8)))

    def gather_pairs(call: Call) -> Any:
        builder, rows = call.builder, call.values[2]
        start = builder.gep(call.array().data, [call.scalar(1)])
        pairs = ir.VectorType(I64, LANES)(None)
        for index in map(I32, range(LANES)):
            place = builder.gep(start, [builder.zext(builder.extract_element(rows, index), I64)])
            pair = builder.load(builder.bitcast(place, I64.as_pointer()), align=4)
            pairs = builder.insert_element(pairs, pair, index)
        both = builder.bitcast(pairs, ir.VectorType(ir.FloatType(), 2 * LANES))
        halves = [call.shuffle(both, both, range(first, 2 * LANES, 2)) for first in range(2)]
        return cgutils.pack_array(builder, halves)

    def three_bytes(call: Call) -> Any:
        every = call.builder.bitcast(call.values[0], ir.VectorType(ir.IntType(8), 4 * LANES))
        picks = sorted(range(4 * LANES), key=lambda index: index % 4 == 3)
        return call.builder.bitcast(call.shuffle(every, every, picks), WORD_VECTOR)

    def read(call: Call) -> Any:
        return call.builder.load(call.entry(call.scalar(1), LLVM_TYPES[call.result]), align=4)

    def write(call: Call) -> None:
        value = call.lanes(2, held(call.types[0]))
        call.builder.store(value, call.entry(call.scalar(1), value.type), align=1)

    def append(call: Call) -> None:
        builder, (mask, value) = call.builder, call.values[2:]
        place = builder.gep(call.array().data, [call.scalar(1)])
        if HAS_AVX512:
            name = f"masked.compressstore.v{LANES}i32"
            intrinsic_call(builder, name, ir.VoidType(), value, place, mask)
            return
        steps = builder.zext(mask, WORD_VECTOR)  # LLVM's own stand-in branches on every lane
        for index in map(I32, range(LANES)):
            builder.store(builder.extract_element(value, index), place)
            place = builder.gep(place, [builder.extract_element(steps, index)])

    def stream(call: Call) -> None:
        builder = call.builder
        store = builder.store(call.values[2], call.entry(call.scalar(1), FLOAT_VECTOR), align=64)
        store.set_metadata("nontemporal", builder.module.add_metadata([I32(1)]))

    def read_fours(call: Call) -> Any:
        builder, four = call.builder, ir.VectorType(ir.FloatType(), 4)
        starts = (
            builder.add(call.scalar(1), builder.mul(call.scalar(2), I64(n))) for n in range(4)
        )
        a, b, c, d = (builder.load(call.entry(start, four), align=4) for start in starts)
        return call.shuffle(call.shuffle(a, b, range(8)), call.shuffle(c, d, range(8)), range(16))

    def move_rows(call: Call) -> None:
        start, builder = call.field()[0], call.builder
        source, target = (builder.gep(start, [call.scalar(index)]) for index in (2, 3))
        cgutils.raw_memmove(builder, target, source, call.scalar(4), 4)

    def shuffled(picks: Any) -> Callable[[Call], Any]:
        return lambda call: call.shuffle(call.values[0], call.values[1], picks)

    zipped = [index // 2 + index % 2 * LANES for index in range(2 * LANES)]
    define(lanes.load, held, lambda call: call.load(*call.field(), call.scalar(2)))
    define(lanes.store, types.void, store)
    define(lanes.prefetch, types.void, prefetch)
    define(lanes.gather, held, lambda call: call.gather(*call.field(), call.values[2]))
    define(lanes.gather_pairs, types.UniTuple(FLOATS, 2), gather_pairs)
    define(lanes.three_bytes, WORDS, three_bytes)
    define(lanes.read, held, read)
    define(lanes.write, types.void, write)
    define(lanes.append, types.void, append)
    define(lanes.stream, types.void, stream)
    define(lanes.read_fours, FLOATS, read_fours)
    define(lanes.move_rows, types.void, move_rows)
    define(lanes.evens, FLOATS, shuffled(range(0, 2 * LANES, 2)))
    define(lanes.zip_low, FLOATS, shuffled(zipped[:LANES]))
    define(lanes.zip_high, FLOATS, shuffled(zipped[LANES:]))


define_operators()
define_arithmetic()
define_memory()
define_accessors(define, FLOATS, WORDS, VEC3)
