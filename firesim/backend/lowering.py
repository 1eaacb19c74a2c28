"""Teaches a compiler the operations of `lanes` that are the same at any width.

`simd` completes it for the CPU's sixteen lanes, and `cuda.scalars` for a GPU's one. Every operation
is typed and lowered directly, through numba's low-level extension API: an `@overload` for each
would be a function to compile, and would treble the first run's time.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from firesim.backend import lanes
from firesim.backend.numba_types import SLOTS, BufferType, attribute, define_accessors

F32, I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
LARGEST_WORD = 2e9  # floats are clamped to this before they are converted

ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
BITWISE = {"and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr"}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}


class Packet(types.Type):  # type: ignore[misc]
    """A value with lanes. As a type of its own, its words wrap and no integer widens its floats."""

    def __init__(self, name: str, llvm: Any, scalar: Any) -> None:
        super().__init__(f"{type(self).__name__}{name}")
        self.llvm, self.scalar = llvm, scalar


class Call:
    """One use of an operation, while its code is being emitted."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def scalar(self, index: int, kind: Any = types.int64) -> Any:
        return self.context.cast(self.builder, self.values[index], self.types[index], kind)

    def lanes(self, index: int, packet: Packet, axis: int = 0) -> Any:
        """An argument as lanes: a scalar is spread over them, and a Vec3 gives one axis."""
        if not isinstance(self.types[index], Packet):
            return self.spread(self.scalar(index, packet.scalar))
        if isinstance(self.types[index].llvm, ir.ArrayType):
            return self.builder.extract_value(self.values[index], axis)
        return self.values[index]

    def compare(self, symbol: str, a: Any, b: Any) -> Any:
        builder = self.builder
        return (builder.fcmp_ordered if is_float(a) else builder.icmp_unsigned)(symbol, a, b)

    def extreme(self, symbol: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.compare(symbol, a, b), a, b)

    def array(self) -> Any:
        return self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])

    def entry(self, index: Any, kind: Any) -> Any:
        """A pointer to a value of that kind within the first argument, a dense array."""
        return self.builder.bitcast(self.builder.gep(self.array().data, [index]), kind.as_pointer())

    def field(self) -> tuple[Any, Any]:
        """For arguments (columns, field, ...): the field's first entry, and the number of rows."""
        array, builder = self.array(), self.builder
        offset = builder.mul(self.scalar(1), builder.extract_value(array.strides, 0))
        start = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        return builder.bitcast(start, array.data.type), builder.extract_value(array.shape, 1)

    def corners(self) -> list[tuple[Any, Any]]:
        """For the arguments of `blend_eights`: where each corner's runs start, and its weight."""
        builder, (strides, x, y) = self.builder, self.values[2:]
        across, up = (builder.extract_value(strides, axis) for axis in range(2))
        starts = [self.entry(at, F32) for at in (I64(0), across, up, builder.add(across, up))]
        left, below = (builder.fsub(share.type(1.0), share) for share in (x, y))
        weights = [builder.fmul(a, b) for b in (below, y) for a in (left, x)]
        return list(zip(starts, weights, strict=True))

    def spread(self, value: Any) -> Any:
        return value


Emit = Callable[[Any], Any]  # takes a compiler's own kind of `Call`


def is_float(value: Any) -> bool:
    return bool(getattr(value.type, "element", value.type) == F32)


class Vocabulary:
    """The types and operations of one compiler, which is known by two of its modules.

    Its kind of `Call` must also have `load`, `store` and `gather`, for columns.
    """

    def __init__(self, templates: Any, extending: Any, call: type[Call], width: int) -> None:
        def wide(element: Any) -> Any:
            return ir.VectorType(element, width) if width > 1 else element

        self._templates, self._extending, self._call = templates, extending, call
        self._packet = packet = type(f"Lanes{width}", (Packet,), {})
        self.floats = packet("Floats", wide(F32), types.float32)
        self.words = packet("Words", wide(I32), types.uint32)
        self.mask = packet("Mask", wide(ir.IntType(1)), types.boolean)
        self.vec3 = packet("Vec3", ir.ArrayType(wide(F32), 3), types.float32)
        self._define_type(packet, lambda kind: kind.llvm, self._axis, _extract_axis)
        self._define_type(
            BufferType, lambda _: SLOTS, attribute, lambda builder, value, name: value
        )
        self._define_operators()
        self._define_conversions()
        self._define_memory()
        define_accessors(self.define, self.floats, self.words, self.vec3)

    def define(self, function: Any, result: Any, emit: Emit, *forms: Any) -> None:
        """`result` is a type, or finds one from the arguments'. `forms` narrow an operator."""

        def generic(_: Any, given: Any, __: Any) -> Any:
            found = result if isinstance(result, types.Type) else result(*given)
            return found and found(*given)

        def lower(context: Any, *rest: Any) -> Any:
            value = emit(self._call(context, *rest))
            return context.get_dummy_value() if value is None else value

        members = {"key": function, "generic": generic}
        typing = type("Typing", (self._templates.AbstractTemplate,), members)
        self._templates.infer_global(function, types.Function(typing))
        for form in forms or [(types.VarArg(types.Any),)]:
            self._extending.lower_builtin(function, *form)(lower)

    def define_lanewise(self, function: Any, emit: Callable[..., Any], skip: int = 0) -> None:
        """`emit(call, *lanes)` is given the arguments after `skip`, axis by axis for a Vec3."""
        self.define(
            function,
            lambda *given: self._widest(*given[skip:]) or self.floats,
            self._lanewise(emit, skip),
        )

    def held(self, array: Any, *_: Any) -> Any:
        """The type of the lanes that are read from an array."""
        return self.floats if array.dtype == types.float32 else self.words

    def _widest(self, *given: Any) -> Any:
        """The type that mixed arguments are worked in, or None. Floats and words never mix."""
        packets = {kind for kind in given if isinstance(kind, self._packet)}
        if packets and packets <= {self.floats, self.vec3}:
            return self.vec3 if self.vec3 in packets else self.floats
        is_mixed = len(packets) != 1 or any(kind in types.real_domain for kind in given)
        return None if is_mixed else packets.pop()

    def _lanewise(self, emit: Callable[..., Any], skip: int = 0) -> Emit:
        def whole(call: Call) -> Any:
            packet = self._widest(*call.types[skip:]) or self.floats
            axes = [
                emit(call, *(call.lanes(at, packet, axis) for at in range(skip, len(call.types))))
                for axis in range(3 if packet == self.vec3 else 1)
            ]
            return cgutils.pack_array(call.builder, axes) if packet == self.vec3 else axes[0]

        return whole

    def _axis(self, packet: Packet, name: str) -> Any:
        return self.floats if packet == self.vec3 and name in ("x", "y", "z") else None

    def _define_type(self, kind: type, llvm: Any, attribute_type: Any, get: Any) -> None:
        extending, members = self._extending, {"generic_resolve": staticmethod(attribute_type)}
        extending.register_model(kind)(
            lambda manager, one: extending.models.PrimitiveModel(manager, one, llvm(one))
        )
        extending.lower_getattr_generic(kind)(
            lambda context, builder, one, value, name: get(builder, value, name)
        )
        bases = (self._templates.AttributeTemplate,)
        self._templates.infer_getattr(type("Attributes", bases, members | {"key": kind}))

    def _define_operators(self) -> None:
        packet, define, lanewise = self._packet, self.define, self._lanewise
        pairs = (packet, packet), (packet, types.Number), (types.Number, packet)

        def instruction(name: str) -> Emit:
            def emit(call: Call, a: Any, b: Any) -> Any:
                method = ARITHMETIC[name] if is_float(a) else BITWISE.get(name, name)
                return getattr(call.builder, method)(a, b)

            return lanewise(emit)

        def comparison(symbol: str) -> Emit:
            return lanewise(lambda call, a, b: call.compare(symbol, a, b))

        def truth(*given: Any) -> Any:
            return self._widest(*given) and self.mask

        for name in ARITHMETIC | BITWISE:
            for method in (f"__{name}__", f"__i{name}__"):
                define(getattr(operator, method), self._widest, instruction(name), *pairs)
        for name, symbol in COMPARISONS.items():
            define(getattr(operator, name), truth, comparison(symbol), *pairs)
        negate = lanewise(lambda call, a: call.builder.fsub(a.type(-0.0), a))  # NVVM lacks `fneg`
        invert = lanewise(lambda call, a: call.builder.not_(a))
        define(operator.neg, self._widest, negate, (packet,))
        define(operator.invert, self._widest, invert, (packet,))
        self.define_lanewise(lanes.minimum, lambda call, a, b: call.extreme("<", a, b))
        self.define_lanewise(lanes.maximum, lambda call, a, b: call.extreme(">", a, b))
        self.define_lanewise(
            lanes.where, lambda call, a, b: call.builder.select(call.lanes(0, self.mask), a, b), 1
        )

    def _define_conversions(self) -> None:
        floats, words, define = self.floats, self.words, self.define

        def to_floats(call: Call) -> Any:
            value = call.lanes(0, floats)
            return value if is_float(value) else call.builder.sitofp(value, floats.llvm)

        def to_words(call: Call) -> Any:
            if not is_float(value := call.lanes(0, words)):
                return value
            # Out of range, LLVM's conversion is undefined, so it could drop later bounds checks.
            value = call.extreme(">", value, floats.llvm(-LARGEST_WORD))
            value = call.extreme("<", value, floats.llvm(LARGEST_WORD))
            return call.builder.fptosi(value, words.llvm)

        def to_vec3(call: Call) -> Any:
            return cgutils.pack_array(call.builder, [call.lanes(axis, floats) for axis in range(3)])

        def reinterpret(call: Call) -> Any:
            return call.builder.bitcast(call.values[0], call.result.llvm)

        define(lanes.floats, floats, to_floats)
        define(lanes.words, words, to_words)
        define(lanes.vec3, self.vec3, to_vec3)
        define(lanes.bits_of, words, reinterpret)
        define(lanes.from_bits, floats, reinterpret)

    def _define_memory(self) -> None:
        define, held = self.define, self.held

        def store(call: Any) -> None:
            call.store(*call.field(), call.scalar(2), call.lanes(3, held(call.types[0])))

        def read(call: Call) -> Any:
            return call.builder.load(call.entry(call.scalar(1), call.result.llvm), align=4)

        def write(call: Call) -> None:
            value, size = call.lanes(2, held(call.types[0])), call.types[0].dtype.bitwidth // 8
            call.builder.store(value, call.entry(call.scalar(1), value.type), align=size)

        define(lanes.load, held, lambda call: call.load(*call.field(), call.scalar(2)))
        define(lanes.store, types.void, store)
        define(lanes.gather, held, lambda call: call.gather(*call.field(), call.values[2]))
        define(lanes.read, held, read)
        define(lanes.write, types.void, write)


def _extract_axis(builder: Any, value: Any, name: str) -> Any:
    return builder.extract_value(value, "xyz".index(name))
