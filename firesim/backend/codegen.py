"""A kernel in, an object file out, which `linker` can later run without importing numba."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from firesim.backend import jit

# The only symbols that an object may leave to the linker: LLVM turns some loops into them.
FROM_THE_PROCESS = {"memcpy", "memmove", "memset"}


def optimised_module(function: Callable[..., None], symbol: str, machine: Any) -> Any:
    """The kernel as a module of LLVM code that stands alone and exports only `symbol`."""
    compiled = jit.compile_kernel(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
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

    for name in ("_optimize_functions", "_optimize_final_module", "_finalize_specific"):
        setattr(JITCodeLibrary, name, lambda *_: None)
    JITCodeLibrary.get_pointer_to_function = address
    JITCPUCodegen.set_env = lambda *_: None
