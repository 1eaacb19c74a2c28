"""Describes this processor to LLVM, and links object files into this process. It needs no numba."""

from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from firesim.backend import shipped
from firesim.backend.arguments import ENTRY_TYPE, Entry

UNCHECKED = "-bmi,-bmi2,-lzcnt,-movbe"  # an older numpy does not look for these, so none is used


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str

    @staticmethod
    def of_level(triple: str, level: str) -> "Target":
        """`level` is one of the wheel's."""
        if level.startswith("x86"):
            return Target(triple, level, UNCHECKED)
        return Target(triple, "generic", "+neon")

    @property
    def has_avx512(self) -> bool:
        return self.cpu == "x86-64-v4"

    def machine(self) -> Any:
        """Code must reach the C library, which may lie gigabytes from where it is loaded.

        Only for x86-64 Linux does LLVM's linker bridge that for the small, faster code model.
        """
        is_x86 = self.triple.startswith("x86_64")
        if is_x86 and "linux" in self.triple:
            model = {"reloc": "pic", "codemodel": "small"}
        else:
            model = {"reloc": "static" if is_x86 else "default", "codemodel": "jitdefault"}
        return llvm.Target.from_triple(self.triple).create_target_machine(
            cpu=self.cpu, features=self.features, opt=2, jit=True, **model
        )


@cache
def host() -> Target:
    """A processor that the wheel serves gets the wheel's code, and so the same results."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if level := shipped.cpu_level():
        return Target.of_level(llvm.get_process_triple(), level)
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot ask every system
        features = ""
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


def link(code: bytes, symbol: str) -> Entry:
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(symbol)):
        raise RuntimeError(f"the object has no {symbol}")
    return ENTRY_TYPE(address)


@cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), host().machine())
