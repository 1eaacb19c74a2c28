"""Keeps each kernel's machine code for a GPU in a file, so that a later run needs no compiler."""

from contextlib import suppress
from functools import cache as once
from importlib import metadata
from importlib.util import source_hash
from pathlib import Path

from firesim.backend import cache, loader
from firesim.backend.fingerprint import fingerprint
from firesim.backend.kernel import Kernel
from firesim.errors import RenderError

COMPILERS = ("numba-cuda", "nvidia-nvvm", "nvidia-nvjitlink")


def code(kernel: Kernel[...], capability: int) -> bytes:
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
