"""Compiles a kernel to NVVM's IR, to PTX and to a cubin. None of it needs a GPU or a driver.

Each has one entry, `ENTRY`, whose parameters are the 64-bit slots of the kernel's block.
"""

import warnings
from functools import cache
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from cuda.bindings import nvjitlink
from llvmlite import ir
from numba import cuda
from numba.core.compiler_lock import global_compiler_lock
from numba.cuda import compiler, types
from numba.cuda.cudadrv import nvvm
from numba.cuda.extending import intrinsic

from firesim.backend.cuda import twins
from firesim.backend.cuda.kernel import ENTRY, OLDEST, add_atomically
from firesim.backend.cuda.scalars import STAND_INS
from firesim.backend.kernel import Kernel
from firesim.backend.lowering import I32
from firesim.backend.numba_types import unpacker

GLOBAL_MEMORY = 1  # NVVM's address space

_inlined = cuda.jit(device=True, forceinline=True)
_twins = twins.Twins(STAND_INS | {add_atomically: _inlined(twins.add_atomically)}, _inlined)


@cache
def modules(kernel: Kernel[...]) -> list[str]:
    """The IR, which is the same for every GPU."""
    unpack = unpacker(intrinsic, kernel.function, _slot)
    entry = twins.over_the_grid(_twins.of(kernel.function), unpack)
    block = types.UniTuple(types.int64, kernel.block.size // 8)
    capability = divmod(OLDEST, 10)
    # numba-cuda asks the driver which GPU a helper is for, though only PTX would depend on that.
    any_gpu = SimpleNamespace(compute_capability=capability)
    with global_compiler_lock, patch("numba.cuda.dispatcher.get_current_device", lambda: any_gpu):
        compiled = compiler.compile_cuda(entry, types.void, (block,), cc=capability)
    name = compiled.fndesc.llvm_func_name
    compiler.kernel_fixup(compiled.library.get_function(name), debug=False)
    return [module.replace(name, ENTRY) for module in compiled.library.llvm_strs]


def ptx(kernel: Kernel[...], capability: int) -> str:
    """`capability` is 90 for 9.0. As on the CPU, nothing is fused but what `fma` asks for."""
    # Two threads within `catch_warnings` would leave its filter in place.
    with global_compiler_lock, warnings.catch_warnings(action="ignore", category=nvvm.NvvmWarning):
        text: bytes = nvvm.compile_ir(modules(kernel), arch=f"compute_{capability}", opt=3, fma=0)
    return text.decode().rstrip("\0")


def cubin(text: str, capability: int) -> bytes:
    """Machine code, which unlike PTX loads under a driver that is older than the compiler."""
    linker, source = nvjitlink.create(1, [f"-arch=sm_{capability}"]), text.encode()
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, source, len(source), ENTRY)
        nvjitlink.complete(linker)
        code = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, code)
    finally:
        nvjitlink.destroy(linker)
    return bytes(code)


def _slot(builder: Any, block: Any, place: int, kind: Any) -> Any:
    slot = builder.extract_value(block, place)
    if isinstance(kind, ir.PointerType):
        address = builder.inttoptr(slot, kind.pointee.as_pointer(GLOBAL_MEMORY))
        return builder.addrspacecast(address, kind)
    return slot if kind == slot.type else builder.bitcast(builder.trunc(slot, I32), kind)
