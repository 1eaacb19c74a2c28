"""Compiles kernels for other systems, and links them with the C library 64 GB away.

It is a process of its own, since LLVM aborts when it cannot. It takes the proof kernel, or with
the argument "all" every one. It prints the system and the kernel of each object that it links.
"""

import ctypes
import sys

import llvmlite.binding as llvm

from firesim.backend import build, codegen, linker
from firesim.backend.kernel import KERNELS
from firesim.backend.precompile import all_kernels

TARGETS = (
    linker.Target.of_level("arm64-apple-darwin23.0.0", "armv8-a"),
    linker.Target("x86_64-apple-darwin23.0.0", "haswell", ""),
    linker.Target.of_level("aarch64-unknown-linux-gnu", "armv8-a"),
)
FAR = ctypes.cast(ctypes.pythonapi.Py_GetVersion, ctypes.c_void_p).value + (64 << 30)


def link(function, target, machine):
    module = codegen.optimised_module(function, "entry", target)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(machine.emit_object(module)))
    engine.finalize_object()
    assert engine.get_function_address("entry")
    print(target.triple, function.__name__, flush=True)


if __name__ == "__main__":
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    codegen.skip_running_code()
    for name in ("memcpy", "memmove", "memset", "bzero", "__bzero", "memset_pattern16"):
        for spelling in (name, f"_{name}"):
            llvm.add_symbol(spelling, FAR)
    names = all_kernels() if "all" in sys.argv else []
    for function in (build.probe, *(KERNELS[name].function for name in names)):
        for target in TARGETS:
            link(function, target, target.machine())
    # The control: the code model that suits x86-64 Linux must not load on Apple silicon.
    apple = llvm.Target.from_triple(TARGETS[0].triple)
    link(build.probe, TARGETS[0], apple.create_target_machine(reloc="pic", codemodel="small"))
