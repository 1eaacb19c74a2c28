"""Turns a kernel into an object file, which `linker` can later run without importing numba."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from firesim.backend import jit, simd
from firesim.backend.helpers import HELPERS
from firesim.backend.linker import Target

# The only symbols that an object may leave to the linker: LLVM turns some loops into them.
FROM_THE_PROCESS = {"memcpy", "memmove", "memset"}


def optimised_module(function: Callable[..., None], symbol: str, target: Target) -> Any:
    """The kernel as a module of LLVM code that stands alone and exports only `symbol`."""
    compiled, machine = jit.compile_kernel(function), target.machine()
    module = llvm.parse_assembly(compiled.inspect_llvm())
    chosen = llvm.parse_assembly(simd.all_routines(target.has_avx512))
    for each in (module, chosen):
        each.triple, each.data_layout = target.triple, str(machine.target_data)
    module.link_in(chosen)
    for value in (*module.functions, *module.global_variables):
        if value.name == compiled.native_name:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.slp_vectorization = True
    tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    missing = {
        value.name
        for value in (*module.functions, *module.global_variables)
        if value.is_declaration and not value.name.startswith("llvm.")
    }
    if missing - FROM_THE_PROCESS:
        raise RuntimeError(
            f"{function.__name__} raises, allocates or calls a library: {sorted(missing)}"
        )
    return module


def skip_running_code() -> None:
    """numba optimises every helper and makes machine code of it, which a builder never runs.

    These are private methods. If numba renames one, the build is slower and no less right.
    """
    from numba.core.codegen import JITCodeLibrary, JITCPUCodegen

    def address(library: Any, name: str) -> int:
        library._ensure_finalized()
        return 1

    unneeded = "_optimize_functions", "_optimize_final_module", "_finalize_specific"
    for name in (*unneeded, "_verify_declare_only_symbols"):  # `optimised_module` looks for those
        setattr(JITCodeLibrary, name, lambda *_: None)
    JITCodeLibrary.get_pointer_to_function = address
    JITCPUCodegen.set_env = lambda *_: None


def compile_helpers_once() -> None:
    """numba compiles a helper anew for callers with other options, though it has its own.

    This too is a private method, and without it the build is only slower.
    """
    from numba.core.typing import templates

    template = getattr(templates, "_OverloadFunctionTemplate", None)
    if not (template and (compiled := getattr(template, "_get_impl", None))):
        return
    known: dict[Any, Any] = {}

    def shared(self: Any, given: Any, named: Any) -> Any:
        if type(self).key not in HELPERS or named:
            return compiled(self, given, named)
        if (key := (type(self), *given)) not in known:
            known[key] = compiled(self, given, named)
        return known[key]

    template._get_impl = shared
