"""Teaches numba the vocabulary of `lanes` as portable LLVM vectors, for the CPU.

The few operations whose best code differs with AVX-512 are `ROUTINES`. A kernel calls them by name,
and `codegen` links in its target's. So the slow part, numba's, is done once for all targets.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from firesim.backend import lanes, linker
from firesim.backend.lanes import LANES
from firesim.backend.lowering import F32, I32, I64, Call, Emit, Vocabulary
from firesim.backend.numba_types import BufferType

FLOATS, WORDS, MASK = (ir.VectorType(element, LANES) for element in (F32, I32, ir.IntType(1)))
VOID, I8 = ir.VoidType(), ir.IntType(8)
NEAREST_QUIETLY, CURRENT_ROUNDING = 8, 4  # immediates of AVX-512

PACKETS_AHEAD = 3
INTRINSICS = {
    lanes.fma: "fmuladd",
    lanes.absolute: "fabs",
    lanes.sqrt: "sqrt",
    lanes.floor: "floor",
    lanes.nearest: "rint",
}


def spread(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(None)
    first = builder.insert_element(empty, value, I32(0))
    return builder.shuffle_vector(first, empty, WORDS(None))


def intrinsic(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, values)


def _transfer(builder: Any, avx512: bool, place: Any, row: Any, count: Any, *value: Any) -> None:
    """Stores those lanes of the packet at `row` that lie within `count` rows, or loads them."""
    finish = (lambda _: builder.ret_void()) if value else builder.ret
    if not avx512:  # masks are slow, so a whole packet is moved without one
        whole = builder.icmp_signed("<=", builder.add(row, I64(LANES)), count)
        if not value:
            whole = builder.and_(whole, builder.icmp_signed(">=", row, I64(0)))
        with builder.if_then(whole, likely=True):
            finish(builder.store(*value, place, 4) if value else builder.load(place, align=4))
    first, end = (spread(builder, builder.trunc(number, I32)) for number in (row, count))
    inside = builder.icmp_unsigned("<", builder.add(first, WORDS(list(range(LANES)))), end)
    result = builder.function.ftype.return_type
    given = [*value, place, I32(4), inside] if value else [place, I32(4), inside, result(None)]
    finish(intrinsic(builder, f"masked.{builder.function.name}.p0", result, *given))


def _wrapped(builder: Any, avx512: bool, value: Any) -> None:
    if avx512:  # the same bits in a third of the time; LLVM does not find it itself
        given = value, I32(NEAREST_QUIETLY), value, ir.IntType(LANES)(-1), I32(CURRENT_ROUNDING)
        builder.ret(intrinsic(builder, "x86.avx512.mask.reduce.ps.512", FLOATS, *given))
    else:
        builder.ret(builder.fsub(value, intrinsic(builder, f"rint.v{LANES}f32", FLOATS, value)))


def _append(builder: Any, avx512: bool, place: Any, mask: Any, value: Any) -> None:
    if avx512:  # closed up in a register, since AMD's Zen 4 is slow to do it straight to memory
        name = f"x86.avx512.mask.compress.v{LANES}i32"
        closed = intrinsic(builder, name, WORDS, value, value, mask)
        builder.store(closed, builder.bitcast(place, WORDS.as_pointer()), align=4)
    else:  # eight at a time, in an order from a table. LLVM's own stand-in branches on every lane
        eight, table = ir.VectorType(I32, 8), ir.ArrayType(ir.VectorType(I8, 8), 256)
        orders = [sorted(range(8), key=lambda lane: ~bits >> lane & 1) for bits in range(256)]
        orders = cgutils.global_constant(builder, "closed_up", table([*map(table.element, orders)]))
        for half in (eight(list(range(8))), eight(list(range(8, LANES)))):
            bits = builder.zext(builder.bitcast(builder.shuffle_vector(mask, mask, half), I8), I32)
            order = builder.zext(builder.load(builder.gep(orders, [I32(0), bits])), eight)
            own, closed = builder.shuffle_vector(value, value, half), eight(None)
            for lane in map(I32, range(8)):
                chosen = builder.extract_element(own, builder.extract_element(order, lane))
                closed = builder.insert_element(closed, chosen, lane)
            builder.store(closed, builder.bitcast(place, eight.as_pointer()), align=4)
            place = builder.gep(place, [intrinsic(builder, "ctpop.i32", I32, bits)])
    builder.ret_void()


# Each has its writer, the type of its result, and those of its parameters.
ROUTINES: dict[str, tuple[Any, ...]] = {
    "wrapped": (_wrapped, FLOATS, FLOATS),
    "append": (_append, VOID, I32.as_pointer(), MASK, WORDS),
    f"load.v{LANES}f32": (_transfer, FLOATS, FLOATS.as_pointer(), I64, I64),
    f"load.v{LANES}i32": (_transfer, WORDS, WORDS.as_pointer(), I64, I64),
    f"store.v{LANES}f32": (_transfer, VOID, FLOATS.as_pointer(), I64, I64, FLOATS),
    f"store.v{LANES}i32": (_transfer, VOID, WORDS.as_pointer(), I64, I64, WORDS),
}


def routine(module: Any, name: str, avx512: bool, linkage: str = "linkonce_odr") -> Any:
    """Writes it into the module, unless it is there. By default another version may replace it."""
    write, result, *parameters = ROUTINES[name]
    function = cgutils.get_or_insert_function(module, ir.FunctionType(result, parameters), name)
    if not function.blocks:
        function.linkage = linkage
        function.attributes.add("alwaysinline")
        write(ir.IRBuilder(function.append_basic_block()), avx512, *function.args)
    return function


def all_routines(avx512: bool) -> str:
    """A module whose versions replace those of any that it is linked with."""
    module = ir.Module()
    for name in ROUTINES:
        routine(module, name, avx512, linkage="")
    return str(module)


class VectorCall(Call):
    def spread(self, value: Any) -> Any:
        return spread(self.builder, value)

    def extreme(self, symbol: str, a: Any, b: Any) -> Any:
        if b.type == FLOATS:  # if LLVM sees a 0 here, it makes two instructions of AVX2's one
            b = intrinsic(self.builder, f"arithmetic.fence.v{LANES}f32", FLOATS, b)
        return super().extreme(symbol, a, b)

    def routine(self, name: str, *values: Any) -> Any:
        function = routine(self.builder.module, name, linker.host().has_avx512)
        return self.builder.call(function, values)

    def shuffle(self, first: Any, second: Any, picks: Any) -> Any:
        order = ir.VectorType(I32, len(picks))(list(picks))
        return self.builder.shuffle_vector(first, second, order)

    def four_runs(self, places: Any) -> Any:
        """Four floats from each of four places, end to end."""
        builder, four = self.builder, ir.VectorType(F32, 4).as_pointer()
        a, b, c, d = (builder.load(builder.bitcast(place, four), align=4) for place in places)
        return self.shuffle(self.shuffle(a, b, range(8)), self.shuffle(c, d, range(8)), range(16))

    def prefetch(self, place: Any) -> None:
        reading, second_cache, data = I32(0), I32(2), I32(1)
        given = self.builder.bitcast(place, cgutils.voidptr_t), reading, second_cache, data
        intrinsic(self.builder, "prefetch.p0", ir.VoidType(), *given)

    def store(self, start: Any, count: Any, row: Any, *value: Any) -> Any:
        """Stores `value` from `row` on, in a column of `count` entries. Without it, loads."""
        vector, kind = (FLOATS, "f32") if start.type.pointee == F32 else (WORDS, "i32")
        place = self.builder.bitcast(self.builder.gep(start, [row]), vector.as_pointer())
        if isinstance(
            self.types[0], BufferType
        ):  # its columns are more than a processor can follow
            self.prefetch(self.builder.gep(place, [I64(PACKETS_AHEAD)]))
        verb = "store" if value else "load"
        return self.routine(f"{verb}.v{LANES}{kind}", place, row, count, *value)

    load = store

    def gather(self, start: Any, count: Any, rows: Any) -> Any:
        builder, found = self.builder, ir.VectorType(start.type.pointee, LANES)(None)
        inside = self.compare("<", rows, self.spread(builder.trunc(count, I32)))
        rows = builder.select(inside, rows, WORDS(None))
        for index in map(I32, range(LANES)):
            row = builder.zext(builder.extract_element(rows, index), I64)
            found = builder.insert_element(found, builder.load(builder.gep(start, [row])), index)
        return found


CPU = Vocabulary(templates, extending, VectorCall, LANES)
define = CPU.define


def define_arithmetic() -> None:
    def on_floats(name: str) -> Any:
        return lambda call, *given: intrinsic(call.builder, f"{name}.v{LANES}f32", FLOATS, *given)

    def reduced(name: str) -> Emit:
        return lambda call: call.builder.zext(
            intrinsic(call.builder, f"vector.reduce.{name}.v{LANES}i32", I32, call.values[0]), I64
        )

    def some(call: Call) -> Any:
        name = f"vector.reduce.or.v{LANES}i1"
        return intrinsic(call.builder, name, ir.IntType(1), call.values[0])

    def tally(call: Call) -> Any:
        bits = call.builder.bitcast(call.values[0], ir.IntType(LANES))
        return call.builder.zext(intrinsic(call.builder, f"ctpop.i{LANES}", bits.type, bits), I64)

    def lane(call: Call) -> Any:
        return call.builder.extract_element(call.values[0], call.scalar(1))

    for function, name in INTRINSICS.items():
        CPU.define_lanewise(function, on_floats(name))
    CPU.define_lanewise(lanes.wrapped, lambda call, value: call.routine("wrapped", value))
    define(lanes.some, types.boolean, some)
    define(lanes.tally, types.int64, tally)
    define(lanes.least, types.int64, reduced("umin"))
    define(lanes.any_bits, types.int64, reduced("or"))
    define(lanes.lane_numbers, CPU.words, lambda call: WORDS(list(range(LANES))))
    define(lanes.lane, lambda packet, _: packet.scalar, lane)


def blend_eights(call: VectorCall) -> Any:
    """Each lane's run is one short vector. Going through the stack spares most of the shuffles."""
    builder, eight = call.builder, ir.VectorType(F32, 8)

    def stacked(value: Any) -> Any:
        slot = cgutils.alloca_once_value(builder, value)
        return builder.bitcast(slot, value.type.element.as_pointer())

    def zipped(a: Any, b: Any) -> list[Any]:
        """Within each four lanes, which is where shuffles are cheap."""
        picks = [n // 4 * 4 + n % 4 // 2 + n % 2 * LANES for n in range(LANES)]
        return [call.shuffle(a, b, [pick + start for pick in picks]) for start in (0, 2)]

    indices, runs = stacked(call.values[1]), cgutils.alloca_once(builder, eight, LANES)
    corners = [(start, stacked(weight)) for start, weight in call.corners()]
    with cgutils.for_range(builder, I64(LANES // 4)) as loop:
        for lane in (builder.add(builder.mul(loop.index, I64(4)), I64(n)) for n in range(4)):
            index, total = builder.zext(builder.load(builder.gep(indices, [lane])), I64), None
            for start, weights in corners:
                place = builder.bitcast(builder.gep(start, [index]), runs.type)
                weight = call.spread(builder.load(builder.gep(weights, [lane])))
                factors = builder.load(place, align=4), call.shuffle(weight, weight, range(8))
                if total is None:
                    total = builder.fmul(*factors)
                else:
                    total = intrinsic(builder, "fmuladd.v8f32", eight, *factors, total)
            builder.store(total, builder.gep(runs, [lane]))
    found, floats = [], builder.bitcast(runs, F32.as_pointer())
    for half in (0, 4):  # each is transposed, from four floats a lane to a packet a float
        a, b, c, d = (
            call.four_runs(
                builder.gep(floats, [I64(8 * at + half)]) for at in range(first, LANES, 4)
            )
            for first in range(4)
        )
        for evens, odds in zip(zipped(a, c), zipped(b, d), strict=True):
            found += zipped(evens, odds)
    return cgutils.pack_array(builder, found)


def define_memory() -> None:
    def prefetch(call: VectorCall) -> None:
        call.prefetch(call.entry(call.scalar(1), ir.IntType(8)))

    def gather_pairs(call: VectorCall) -> Any:
        builder, rows = call.builder, call.values[2]
        start, pairs = call.entry(call.scalar(1), F32), ir.VectorType(I64, LANES)(None)
        for index in map(I32, range(LANES)):
            place = builder.gep(start, [builder.zext(builder.extract_element(rows, index), I64)])
            pair = builder.load(builder.bitcast(place, I64.as_pointer()), align=4)
            pairs = builder.insert_element(pairs, pair, index)
        both = builder.bitcast(pairs, ir.VectorType(F32, 2 * LANES))
        halves = [call.shuffle(both, both, range(first, 2 * LANES, 2)) for first in range(2)]
        return cgutils.pack_array(builder, halves)

    def three_bytes(call: VectorCall) -> Any:
        every = call.builder.bitcast(call.values[0], ir.VectorType(ir.IntType(8), 4 * LANES))
        picks = sorted(range(4 * LANES), key=lambda index: index % 4 == 3)
        return call.builder.bitcast(call.shuffle(every, every, picks), WORDS)

    def append(call: VectorCall) -> None:
        call.routine("append", call.entry(call.scalar(1), I32), *call.values[2:])

    def stream(call: Call) -> None:
        store = call.builder.store(call.values[2], call.entry(call.scalar(1), FLOATS), align=64)
        store.set_metadata("nontemporal", call.builder.module.add_metadata([I32(1)]))

    def read_fours(call: VectorCall) -> Any:
        builder, first, stride = call.builder, call.entry(call.scalar(1), F32), call.scalar(2)
        return call.four_runs(builder.gep(first, [builder.mul(stride, I64(n))]) for n in range(4))

    def move_rows(call: Call) -> None:
        start, builder = call.field()[0], call.builder
        source, target = (builder.gep(start, [call.scalar(index)]) for index in (2, 3))
        cgutils.raw_memmove(builder, target, source, call.scalar(4), 4)

    def shuffled(picks: Any) -> Emit:
        return lambda call: call.shuffle(call.values[0], call.values[1], picks)

    zipped = [index // 2 + index % 2 * LANES for index in range(2 * LANES)]
    define(lanes.prefetch, types.void, prefetch)
    define(lanes.gather_pairs, types.UniTuple(CPU.floats, 2), gather_pairs)
    define(lanes.blend_eights, types.UniTuple(CPU.floats, 8), blend_eights)
    define(lanes.three_bytes, CPU.words, three_bytes)
    define(lanes.append, types.void, append)
    define(lanes.stream, types.void, stream)
    define(lanes.read_fours, CPU.floats, read_fours)
    define(lanes.move_rows, types.void, move_rows)
    define(lanes.evens, CPU.floats, shuffled(range(0, 2 * LANES, 2)))
    define(lanes.odds, CPU.floats, shuffled(range(1, 2 * LANES, 2)))
    define(lanes.zip_low, CPU.floats, shuffled(zipped[:LANES]))
    define(lanes.zip_high, CPU.floats, shuffled(zipped[LANES:]))


define_arithmetic()
define_memory()
