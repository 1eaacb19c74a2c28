"""Teaches numba-cuda the vocabulary of `lanes`, one lane wide, as `simd` does for the CPU."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, extending, types
from numba.cuda.np.arrayobj import populate_array
from numba.cuda.typing import templates

from firesim.backend import lanes
from firesim.backend.cuda.kernel import private_pixel
from firesim.backend.lowering import F32, I32, I64, Call, Emit, Vocabulary

LIBDEVICE = {
    lanes.fma: "fmaf",
    lanes.absolute: "fabsf",
    lanes.sqrt: "sqrtf",
    lanes.floor: "floorf",
    lanes.nearest: "rintf",
}

STAND_INS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""What a twin calls in place of each operation. The CPU's compiler has claimed the originals."""


class ScalarCall(Call):
    def library(self, name: str, *values: Any) -> Any:
        """Calls a function of NVIDIA's libdevice."""
        signature = ir.FunctionType(F32, [F32] * len(values))
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"__nv_{name}")
        return self.builder.call(function, values)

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


class DeviceVocabulary(Vocabulary):
    def define(self, function: Any, result: Any, emit: Emit, *forms: Any) -> None:
        def stand_in(*_: Any) -> None: ...

        if not forms:  # one of Python's operators, which has them, needs no stand-in
            stand_in.__name__ = stand_in.__qualname__ = function.__name__
            STAND_INS[function] = stand_in
        super().define(STAND_INS.get(function, function), result, emit, *forms)


def define_operations() -> None:
    def library(name: str) -> Any:
        return lambda call, *values: call.library(name, *values)

    def wrapped(call: ScalarCall, value: Any) -> Any:
        return call.builder.fsub(value, call.library("rintf", value))

    def first_argument(call: Call) -> Any:
        return call.values[0]

    def gather_pairs(call: Call) -> Any:
        builder, start = call.builder, call.entry(call.scalar(1), F32)
        first = builder.zext(call.values[2], I64)
        places = (builder.gep(start, [builder.add(first, I64(n))]) for n in range(2))
        return cgutils.pack_array(builder, [builder.load(place) for place in places])

    def blend_eights(call: ScalarCall) -> Any:
        builder, (nearest, *others), totals = call.builder, call.corners(), []
        for offset in range(8):
            entry = [builder.add(builder.zext(call.values[1], I64), I64(offset))]
            total = builder.fmul(builder.load(builder.gep(nearest[0], entry)), nearest[1])
            for start, weight in others:
                total = call.library("fmaf", builder.load(builder.gep(start, entry)), weight, total)
            totals.append(total)
        return cgutils.pack_array(builder, totals)

    def pixel(call: Call) -> Any:
        array = call.context.make_array(call.result)(call.context, call.builder)
        data = cgutils.alloca_once(call.builder, F32, size=4)
        return populate_array(array, data, [I64(4)], [I64(4)], 4, meminfo=None)._getvalue()

    gpu = DeviceVocabulary(templates, extending, ScalarCall, 1)
    for function, name in LIBDEVICE.items():
        gpu.define_lanewise(function, library(name))
    gpu.define_lanewise(lanes.wrapped, wrapped)
    gpu.define(lanes.lane_numbers, gpu.words, lambda call: I32(0))
    gpu.define(lanes.some, types.boolean, first_argument)
    gpu.define(lanes.evens, gpu.floats, first_argument)
    gpu.define(lanes.lane, lambda packet, _: packet.scalar, first_argument)
    gpu.define(lanes.zip_low, gpu.floats, first_argument)
    gpu.define(lanes.three_bytes, gpu.words, first_argument)
    gpu.define(lanes.gather_pairs, types.UniTuple(gpu.floats, 2), gather_pairs)
    gpu.define(lanes.blend_eights, types.UniTuple(gpu.floats, 8), blend_eights)
    gpu.define(private_pixel, types.float32[::1], pixel)
    gpu.define(lanes.prefetch, types.void, lambda _: None)


define_operations()
