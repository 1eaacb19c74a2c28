"""Compiles a kernel with numba, in this process, to a C function of one packed argument block."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable
from numba.np.arrayobj import populate_array

from firesim.backend import simd
from firesim.backend.arguments import Layout, Parameter, members
from firesim.backend.kernel import HELPERS, KERNELS

OPTIONS = {"error_model": "numpy", "_nrt": False, "no_rewrites": True}

_lock = threading.Lock()
_prepared: set[Callable[..., Any]] = set()
_compiled: dict[str, Any] = {}


def entry(name: str) -> Callable[[bytes], None]:
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(compile_kernel(name).address)


def compile_kernel(name: str) -> Any:
    with _lock:
        if name not in _compiled:
            body = KERNELS[name].function
            for function, inlined in [*HELPERS, (body, True)]:
                _prepare(function, inlined)
            unpack = _unpacker([_numba_type(kind) for kind in KERNELS[name].parameters.values()])

            def call(block: Any) -> None:
                body(*unpack(block))

            _compiled[name] = numba.cfunc(types.void(types.voidptr), **OPTIONS)(call)
        return _compiled[name]


def _prepare(function: Callable[..., Any], inlined: bool) -> None:
    """Let kernels call a plain function, with its float literals in single precision."""
    if function not in _prepared:
        _prepared.add(function)
        code = function.__code__
        function.__code__ = code.replace(co_consts=_narrowed(code.co_consts))
        register_jitable(forceinline=inlined, no_cfunc_wrapper=True, **OPTIONS)(function)


def _narrowed(constant: Any) -> Any:
    if type(constant) is tuple:
        return tuple(map(_narrowed, constant))
    return np.float32(constant) if type(constant) is float else constant


def _numba_type(kind: Parameter) -> Any:
    if isinstance(kind, Layout):
        return types.Array(
            numba.from_dtype(kind.dtype), kind.dimensions, "A" if kind.strided else "C"
        )
    if kind is int or kind is float:
        return types.int64 if kind is int else types.float32
    if arrays := members(kind):
        return types.BaseTuple.from_types([_numba_type(array) for array in arrays.values()], kind)
    return numba.from_dtype(kind.dtype)


def _unpacker(kinds: list[Any]) -> Any:
    """The inverse of `arguments.slots`, as code."""
    result = types.Tuple(kinds)

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        block = builder.bitcast(given[0], simd.I64.as_pointer())
        places = iter(range(1 << 16))

        def take(kind: Any = simd.I64) -> Any:
            slot = cgutils.gep(builder, block, next(places))
            return builder.load(builder.bitcast(slot, kind.as_pointer()))

        def take_array(kind: Any) -> Any:
            array, element = (
                context.make_array(kind)(context, builder),
                context.get_data_type(kind.dtype),
            )
            data = take(element.as_pointer())
            shape, strides = ([take() for _ in range(kind.ndim)] for _ in range(2))
            size = context.get_abi_sizeof(element)
            return populate_array(array, data, shape, strides, size, meminfo=None)._getvalue()

        def take_any(kind: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, [take_any(member) for member in kind])
            if isinstance(kind, types.Array):
                return take_array(kind)
            return take(context.get_value_type(kind))

        return take_any(result)

    return intrinsic(lambda typing, block: (result(block), emit))
