"""Compiles kernels for `builders`, in a process of its own: `python -m firesim.backend.build`.

Each line of its input has a kernel's name and symbol. It answers with OBJECT and the code in
hexadecimal, or else says what failed and exits. It ends the moment that its input does.
"""

import gc
import importlib
import os
import struct
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

import numpy as np

from firesim import system
from firesim.backend import arguments, codegen, linker
from firesim.backend.arguments import Columns, Entry, FloatArray
from firesim.backend.builders import OBJECT
from firesim.backend.kernel import KERNELS
from firesim.backend.lanes import LANES, floats, fma, lane_numbers, move_rows, store
from firesim.backend.loader import symbol_of


def probe(columns: Columns, cleared: FloatArray) -> None:
    """A small kernel with a known result, which each builder runs before it makes any other.

    It has what fails on a new system if anything does: vectors, constants in memory, and calls to
    the C library's `memmove` and `memset`.
    """
    store(columns, 0, 0, fma(floats(lane_numbers()), 0.5, 3.0))
    move_rows(columns, 0, 0, 1, columns.shape[1] - 1)
    for index in range(len(cleared)):
        cleared[index] = 0.0


def verify(entry: Entry) -> None:
    kinds = arguments.parameters(probe)
    found, wanted = ((np.ones((1, LANES + 3), "f"), np.ones(99, "f")) for _ in range(2))
    entry(struct.pack(arguments.block_format(kinds), *arguments.slots(kinds, found)))
    probe(*wanted)
    if not all(map(np.array_equal, found, wanted)):
        raise RuntimeError("linked code gives wrong results on this machine")


def compiled(function: Callable[..., None], symbol: str) -> tuple[bytes, Entry]:
    target = linker.host()
    code = target.machine().emit_object(codegen.optimised_module(function, symbol, target))
    return code, linker.link(code, symbol)  # if LLVM is going to abort, let it be here


def answer(name: str, symbol: str) -> str:
    importlib.import_module(name.rpartition(".")[0])
    if symbol_of(function := KERNELS[name].function) != symbol:
        raise RuntimeError(f"{name} has changed since it was imported")
    return OBJECT + compiled(function, symbol)[0].hex()


def listen(stream: BinaryIO, names: SimpleQueue[str]) -> NoReturn:
    for line in stream:
        names.put(line.decode())
    os._exit(0)


def main() -> NoReturn:
    gc.disable()
    codegen.skip_running_code()
    codegen.compile_helpers_once()
    names: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=listen, args=(system.standard_input(), names), daemon=True).start()
    try:
        verify(compiled(probe, "probe")[1])
        while True:
            print(answer(*names.get().split()), flush=True)
    except BaseException as error:  # an orderly exit would abort on the listener's open stream
        print(str(error).strip().partition("\n")[0] or repr(error), flush=True)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
