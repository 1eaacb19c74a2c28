"""Writes, as LLVM functions, the few operations whose best code differs with AVX-512.

A kernel calls them by name, and `codegen` links in the versions for its target. So the slow part
of compiling, which is numba's, is done once for all targets.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from firesim.backend.lanes import LANES
from firesim.backend.lowering import F32, I32, I64

FLOATS, WORDS, MASK = (ir.VectorType(element, LANES) for element in (F32, I32, ir.IntType(1)))
VOID = ir.VoidType()
NEAREST_QUIETLY, CURRENT_ROUNDING = 8, 4  # immediates of AVX-512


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
    else:  # LLVM's own stand-in branches on every lane
        steps = builder.zext(mask, WORDS)
        for index in map(I32, range(LANES)):
            builder.store(builder.extract_element(value, index), place)
            place = builder.gep(place, [builder.extract_element(steps, index)])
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
