"""Gives a kernel's machine code: from the cache through llvmlite alone, or else from numba."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from functools import cache as once
from pathlib import Path
from typing import Any

quiet = False
"""Whether to keep from saying, on standard error, why a run is slow to start."""

_lock = threading.Lock()


def entry(name: str) -> Callable[[bytes], None]:
    with _lock:
        code = _objects()[1].get(name)
        if code:
            import llvmlite.binding as llvm

            engine = _engine()
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            if address := engine.get_function_address(name):
                return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(address)
    from firesim.backend import jit

    return jit.entry(name)


def prepare() -> Path | None:
    """Compile now, if need be. Returns the cache's file, or None where there can be none."""
    with _lock:
        return _objects()[0]


@once
def _objects() -> tuple[Path | None, dict[str, bytes]]:
    if os.environ.get("FIRESIM_JIT") == "1":
        return None, {}
    reason = "compiled code is cached only on Linux and macOS"
    if sys.platform in ("linux", "darwin"):
        from firesim.backend import cache

        try:
            if found := cache.fetch(say):
                return found
            reason = "no cache folder can be written (set FIRESIM_CACHE_DIR)"
        except cache.BuildError as error:
            reason = f"the cache could not be built ({str(error).strip().rpartition(chr(10))[2]})"
    say(f"compiling for this run alone, because {reason}.")
    return None, {}


def say(text: str) -> None:
    if not quiet:
        print(f"firesim: {text}", file=sys.stderr)


@once
def _engine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
