"""Compiles kernels for `builders`, in a process of its own: `python -m firesim.backend.build`.

Each line of its input names a kernel. It answers with a line: OBJECT, the symbol and the code in
hexadecimal; or REFUSED, the symbol and why. It ends the moment that its input does.
"""

import gc
import importlib
import os
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from firesim import system
from firesim.backend import codegen, linker, proof
from firesim.backend.arguments import Entry
from firesim.backend.builders import OBJECT, REFUSED
from firesim.backend.kernel import KERNELS
from firesim.backend.loader import symbol_of


def compiled(function: Callable[..., None], symbol: str) -> tuple[bytes, Entry]:
    target = linker.host()
    code = target.machine().emit_object(codegen.optimised_module(function, symbol, target))
    return code, linker.link(code, symbol)  # if LLVM is going to abort, let it be here


@cache
def prove() -> None:
    proof.verify(compiled(proof.probe, "probe")[1])


def answer(name: str) -> tuple[str, str, str]:
    importlib.import_module(name.rpartition(".")[0])
    function = KERNELS[name].function
    symbol = symbol_of(function)
    try:
        prove()
        return OBJECT, symbol, compiled(function, symbol)[0].hex()
    except MemoryError:  # no fault of the kernel's
        raise
    except Exception as error:
        return REFUSED, symbol, str(error).strip().partition("\n")[0] or type(error).__name__


def listen(stream: BinaryIO, names: SimpleQueue[str]) -> NoReturn:
    for line in stream:
        names.put(line.decode().strip())
    os._exit(0)


def main() -> NoReturn:
    gc.disable()
    codegen.skip_running_code()
    codegen.compile_helpers_once()
    names: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=listen, args=(system.standard_input(), names), daemon=True).start()
    try:
        while True:
            print(*answer(names.get()), flush=True)
    except BaseException as error:  # an orderly exit would abort on the listener's open stream
        print(repr(error), flush=True)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
