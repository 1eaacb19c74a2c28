"""Compiles the kernels to an object file, which can later be run without importing numba.

Run as `python -m firesim.backend.build FOLDER NUMBER`. Several processes share the work: each
claims the next kernel that nobody has begun, and leaves its object in the folder.
"""

import gc
import importlib
import os
import sys
import threading
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from firesim.backend import jit, sources
from firesim.backend.kernel import KERNELS

# The only symbols that an object may leave to the loader: LLVM turns some loops into them.
FROM_THE_PROCESS = {"memcpy", "memmove", "memset"}


def optimised_module(name: str, machine: Any) -> Any:
    """The kernel as a module of LLVM code that stands alone and exports only `name`."""
    compiled = jit.compile_kernel(name)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == compiled.native_name:
            symbol.name = name
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.slp_vectorization = True
    tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    missing = {
        symbol.name
        for symbol in (*module.functions, *module.global_variables)
        if symbol.is_declaration and not symbol.name.startswith("llvm.")
    }
    if missing - FROM_THE_PROCESS:
        raise RuntimeError(f"{name} raises, allocates or calls a library: {sorted(missing)}")
    return module


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=2,
        reloc="pic",
        codemodel="small",
    )


def skip_running_code() -> None:
    """numba optimises every helper and makes machine code of it, which this process never runs.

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


def all_kernels() -> list[str]:
    for module in sources.kernel_modules():
        importlib.import_module(module)
    return sorted(KERNELS)


def main(folder: Path, number: int) -> None:
    gc.disable()
    skip_running_code()
    machine = target_machine()
    # Neighbours share helpers, so the builders work inwards from the two ends.
    for name in all_kernels()[:: -1 if number % 2 else 1]:
        try:
            claimed = (folder / name).open("xb")
        except FileExistsError:
            continue
        with claimed:
            claimed.write(machine.emit_object(optimised_module(name, machine)))


def leave_with_the_caller() -> None:
    """The caller holds this process's standard input open for as long as it lives."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=leave_with_the_caller, daemon=True).start()
    main(Path(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)  # tearing numba down takes a second
