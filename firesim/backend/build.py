"""Compiles kernels for `builders`, in a process of its own: `python -m firesim.backend.build`.

Each line of its input has a kernel's name and symbol. It answers with OBJECT and the code in
hexadecimal, or else says what failed and exits. It ends the moment that its input does.
"""

import gc
import importlib
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from firesim import system
from firesim.backend import codegen, linker, proof
from firesim.backend.arguments import Entry
from firesim.backend.builders import OBJECT
from firesim.backend.kernel import KERNELS
from firesim.backend.loader import symbol_of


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
        proof.verify(compiled(proof.probe, "probe")[1])
        while True:
            print(answer(*names.get().split()), flush=True)
    except BaseException as error:  # an orderly exit would abort on the listener's open stream
        print(str(error).strip().partition("\n")[0] or repr(error), flush=True)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
