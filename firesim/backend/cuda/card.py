"""Finds a GPU through CuPy, compiles kernels for it once, launches them and explains its failures.

All work goes to one stream, so it is done in order, and memory may be freed once it is queued.
"""

import struct
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache as once
from importlib import metadata
from importlib.util import source_hash
from pathlib import Path
from typing import Any

import cupy
import numpy as np
from cupy.cuda import driver, memory, runtime
from cupy.cuda.compiler import CompileException

from firesim.backend import cache, loader
from firesim.backend.arguments import Buffer, Layout, Parameter, members
from firesim.backend.cuda.kernel import ENTRY, OLDEST
from firesim.backend.fingerprint import fingerprint
from firesim.backend.kernel import Kernel
from firesim.errors import RenderError

COMPILERS = ("numba-cuda", "nvidia-nvvm", "nvidia-nvjitlink")

THREADS = 256  # to a block; even at the most registers that a thread can have, they fit
MOST_BLOCKS = 1 << 20  # beyond this, threads stride
DRIVER = 13_000  # the CUDA version that the extra is built for
OUT_OF_MEMORY = 2  # the status, in both the driver's numbering and the runtime's
IDLE_BYTES = 2 << 30  # that may be kept for reuse, above four times what is in use
FAILURES = (
    memory.OutOfMemoryError,
    runtime.CUDARuntimeError,
    driver.CUDADriverError,
    CompileException,
)


def machine_code(kernel: Kernel[...], capability: int) -> bytes:
    """The cubin: from a file whose checksum holds, or else compiled now, and kept if it can be."""
    name = f"sm{capability}_{fingerprint(kernel.function, _compilers())}"
    found = cache.fetch(name, lambda: _compiled(kernel, capability))
    return found[1] if found else _compiled(kernel, capability)


@once
def _compilers() -> str:
    parts = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    for compiler in COMPILERS:
        with suppress(metadata.PackageNotFoundError):
            parts.append(metadata.version(compiler).encode())
    return source_hash(b" ".join(parts)).hex()


def _compiled(kernel: Kernel[...], capability: int) -> bytes:
    loader.say("compiling for this GPU; only the first run that needs a kernel waits for it.")
    try:
        from firesim.backend.cuda import compiler

        return compiler.cubin(compiler.ptx(kernel, capability), capability)
    except Exception as error:  # four libraries take part, and each has errors of its own
        raise RenderError(
            f"the kernels could not be compiled for this GPU ({gist(error)}). "
            'Try pip install --upgrade "firesim[cuda]", or use --device cpu.'
        ) from error


def gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


class Card:
    def __init__(self) -> None:
        self.arrays = cupy
        if (version := runtime.driverGetVersion()) < DRIVER:
            found = f"this one has CUDA {version // 1000}" if version else "none was found"
            raise RenderError(
                f"--device cuda needs an NVIDIA driver for CUDA {DRIVER // 1000}, and {found}. "
                "Install version 580 or later, or use --device cpu."
            )
        try:
            self.capability = int(cupy.cuda.Device().compute_capability)
        except runtime.CUDARuntimeError as error:
            raise RenderError(
                f"--device cuda found no GPU to use ({gist(error)}). "
                "Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu."
            ) from error
        if self.capability < OLDEST:
            raise RenderError(
                f"--device cuda needs compute capability {OLDEST / 10} or more, and this GPU has "
                f"{self.capability / 10}. Use --device cpu."
            )
        self._entries: dict[str, Any] = {}
        self._tables: dict[int, Any] = {}  # by the id of the host's array

    def launch(self, kernel: Kernel[...], arguments: tuple[Any, ...], count: int) -> None:
        """Runs rows 0 to `count`. A numpy array or a record is a table, which never changes."""
        if kernel.name not in self._entries:
            module = cupy.cuda.Module()
            module.load(machine_code(kernel, self.capability))
            self._entries[kernel.name] = module.get_function(ENTRY)
        block = kernel.block.pack(*self._slots(kernel.parameters, (*arguments, 0, count)))
        slots = struct.unpack(f"{len(block) // 8}q", block)  # CuPy passes an int as 64 bits
        self._entries[kernel.name]((min(-(-count // THREADS), MOST_BLOCKS),), (THREADS,), slots)

    def fetch(self, array: Any) -> np.ndarray:
        held = cupy.get_default_memory_pool()
        if held.free_bytes() > 4 * held.used_bytes() + IDLE_BYTES:  # a growing effect's cast-offs
            held.free_all_blocks()
        fetched: np.ndarray = cupy.asnumpy(array)
        return fetched

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Within it, the failures of the device become `RenderError`."""
        try:
            yield
        except FAILURES as error:
            if isinstance(error, MemoryError) or getattr(error, "status", None) == OUT_OF_MEMORY:
                raise RenderError(
                    "the GPU has too little free memory for this. Lower the size or the number of "
                    "particles, run fewer jobs on it at once, or use --device cpu."
                ) from error
            raise RenderError(f"the GPU failed ({gist(error)}). Use --device cpu.") from error

    def _slots(self, kinds: dict[str, Parameter], arguments: tuple[Any, ...]) -> Iterator[Any]:
        """As `arguments.slots` gives them, with addresses on the device."""
        array: Any
        for (name, kind), argument in zip(kinds.items(), arguments, strict=True):
            if isinstance(kind, Layout):
                array = self._table(argument) if isinstance(argument, np.ndarray) else argument
                if not kind.admits(array):
                    raise TypeError(f"{name} is no dense {kind.dimensions}-d {kind.dtype} array")
                yield from (array.data.ptr, *array.shape, *array.strides)
            elif kind is int or kind is float:
                yield argument
            elif not isinstance(argument, kind):
                raise TypeError(f"{name} must be a {kind.__name__}")
            elif isinstance(argument, Buffer):
                array = argument.storage
                array = self._table(array) if isinstance(array, np.ndarray) else array
                address = array.data.ptr + argument.first_row * array.itemsize
                yield from (address, array.strides[0], len(argument))
            elif isinstance(argument, tuple):
                yield from self._slots(members(kind), argument)
            else:
                yield self._table(argument.array).data.ptr

    def _table(self, array: np.ndarray) -> Any:
        """A copy on the device, which is made once and lasts as long as the original."""
        if id(array) not in self._tables:
            plain = array.view(np.uint8) if array.dtype.names else np.ascontiguousarray(array)
            self._tables[id(array)] = cupy.asarray(plain)
            weakref.finalize(array, self._tables.pop, id(array)).atexit = False
        return self._tables[id(array)]
