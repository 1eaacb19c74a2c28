"""The builder process: `python -m firesim.backend.build`. It compiles kernels for `builders`.

Each line of its input names a kernel. It answers with a line: OBJECT, the fingerprint and the code
in hexadecimal; or REFUSED, the fingerprint and why. It leaves when its input ends.
"""

import gc
import importlib
import os
import sys

from firesim.backend import codegen, linker
from firesim.backend.builders import OBJECT, REFUSED
from firesim.backend.kernel import KERNELS
from firesim.backend.loader import symbol_of


def answer(name: str) -> tuple[str, str, str]:
    importlib.import_module(name.rpartition(".")[0])
    function, machine = KERNELS[name].function, linker.host().machine()
    symbol = symbol_of(function)
    try:
        code = machine.emit_object(codegen.optimised_module(function, symbol, machine))
        linker.link(code, symbol)  # if LLVM is going to abort, let it be here
    except (MemoryError, OSError):  # no fault of the kernel's
        raise
    except Exception as error:
        return REFUSED, symbol, str(error).strip().partition("\n")[0] or type(error).__name__
    return OBJECT, symbol, code.hex()


if __name__ == "__main__":
    gc.disable()
    codegen.skip_running_code()
    for line in sys.stdin:
        print(*answer(line.strip()), flush=True)
    os._exit(0)  # tearing numba down takes a second
