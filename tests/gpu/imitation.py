"""Stands in for a GPU: the IR that NVVM is given is compiled for this CPU, and run in turns.

With `strict`, that takes the whole of `Card` through its paces, on scenes of full complexity.
It says nothing of NVIDIA's compiler, the driver, CuPy's own kernels, or threads that race.
"""

import ctypes
import re
from functools import cache
from types import SimpleNamespace

import llvmlite.binding as llvm
from gpu.strict import Arrays
from gpu.trials import device_kernels

from firesim.backend import linker
from firesim.backend.cuda import compiler
from firesim.backend.cuda.kernel import ENTRY

THREADS = 3  # which stride, and run last to first
REGISTERS = {"tid": "%thread", "ntid": THREADS, "ctaid": 0, "nctaid": 1}
# Without its prefix, a function of libdevice is the C library's. Inlining would only take longer.
NVIDIAS = re.compile(r"(?m)^target .*|llvm\.nvvm\.read\.ptx\.|__nv_|alwaysinline")


def registers() -> str:
    lines = ["@thread = global i32 0"]
    for name, value in REGISTERS.items():
        body = f"%thread = load i32, ptr @thread\n ret i32 {value}"
        lines.append(f"define i32 @sreg.{name}.x() {{\n {body}\n}}")
    return "\n".join(lines)


@cache
def launcher(name: str):
    kernel, machine = device_kernels()[name], linker.host().machine()
    whole = llvm.parse_assembly(registers())
    for text in compiler.modules(kernel):
        whole.link_in(llvm.parse_assembly(NVIDIAS.sub("", text)))
    whole.triple = machine.triple
    for function in whole.functions:
        if function.is_declaration:
            assert function.name.startswith("llvm.") or hasattr(ctypes.CDLL(None), function.name)
        elif function.name != ENTRY:
            function.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(whole, passes)
    engine = llvm.create_mcjit_compiler(whole, machine)
    engine.finalize_object()
    slots = [ctypes.c_int64] * (kernel.block.size // 8)
    entry = ctypes.CFUNCTYPE(None, *slots)(engine.get_function_address(ENTRY))

    def launch(grid, block, arguments):
        assert grid[0] > 0 and 0 < block[0] <= 1024 and {*map(type, arguments)} == {int}
        for thread in reversed(range(THREADS)):
            ctypes.c_int32.from_address(engine.get_global_value_address("thread")).value = thread
            entry(*arguments)

    return launch


class Module:
    def load(self, name: bytes) -> None:
        self.get_function = {ENTRY: launcher(name.decode())}.__getitem__


def install(patch, capability: str = "90") -> Arrays:
    arrays = Arrays()
    device = SimpleNamespace(compute_capability=capability)
    arrays.cuda = SimpleNamespace(Module=Module, Device=lambda: device)
    patch.setattr("firesim.backend.cuda.card.cupy", arrays)
    patch.setattr("firesim.backend.cuda.card.runtime.driverGetVersion", lambda: 13_000)
    patch.setattr("firesim.backend.cuda.card.machine_code", lambda kernel, _: kernel.name.encode())
    return arrays
