"""Compiles a kernel with numba, in this process, to a C function of one packed argument block."""

import threading
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.extending import intrinsic, register_jitable

from firesim.backend import simd  # noqa: F401 (it teaches numba the lanes)
from firesim.backend.arguments import ENTRY_TYPE, Entry
from firesim.backend.helpers import HELPERS, narrowed
from firesim.backend.lowering import I64
from firesim.backend.numba_types import unpacker

# numba's passes for features that no kernel uses. Each would walk every helper.
IDLE_PASSES = {
    *("WithLifting", "InlineClosureLikes", "RewriteDynamicRaises", "MakeFunctionToJitFunction"),
    *("InlineInlinables", "FindLiterallyCalls", "LiteralUnroll", "InlineOverloads"),
    "LiteralPropagationSubPipelinePass",
}


class LeanCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [one for one in passes.passes if one[0].__name__ not in IDLE_PASSES]
        passes.finalize()
        return [passes]


OPTIONS = {
    "error_model": "numpy",
    "_nrt": False,
    "no_rewrites": True,
    "pipeline_class": LeanCompiler,
}

_lock = threading.Lock()
_prepared: set[Callable[..., Any]] = set()
_compiled: dict[Callable[..., None], Any] = {}


def entry(body: Callable[..., None]) -> Entry:
    return ENTRY_TYPE(compile_kernel(body).address)


def compile_kernel(body: Callable[..., None]) -> Any:
    with _lock:
        if body not in _compiled:
            for function, inlined in [*HELPERS.items(), (body, True)]:
                _prepare(function, inlined)
            unpack = unpacker(intrinsic, body, _slot)

            def call(block: Any) -> None:
                body(*unpack(block))

            _compiled[body] = numba.cfunc(types.void(types.voidptr), **OPTIONS)(call)
        return _compiled[body]


def _prepare(function: Callable[..., Any], inlined: bool) -> None:
    """Let kernels call a plain function, with its float literals in single precision."""
    if function not in _prepared:
        _prepared.add(function)
        code = function.__code__
        vars(function)["written_code"] = code  # for its fingerprint
        function.__code__ = code.replace(co_consts=narrowed(code.co_consts))
        register_jitable(forceinline=inlined, no_cfunc_wrapper=True, **OPTIONS)(function)


def _slot(builder: Any, block: Any, place: int, kind: Any) -> Any:
    slot = cgutils.gep(builder, builder.bitcast(block, I64.as_pointer()), place)
    return builder.load(builder.bitcast(slot, kind.as_pointer()))
