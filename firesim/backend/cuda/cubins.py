"""Keeps each kernel's machine code for a GPU in a file, so that a later run needs no compiler."""

import os
import shutil
import zlib
from contextlib import suppress
from functools import cache as once
from importlib import metadata
from pathlib import Path

from firesim.backend import cache, loader, sources
from firesim.backend.kernel import Kernel
from firesim.errors import RenderError

PACKAGES = ("backend/cuda", "gpu")  # besides those of the CPU's kernels
COMPILERS = ("numba-cuda", "nvidia-nvvm", "nvidia-nvjitlink")


def code(kernel: Kernel[...], capability: int) -> bytes:
    """The cubin: from a file whose checksum holds, or else compiled now, and kept if it can be."""
    name = f"cuda-{key()}/{kernel.name}.sm_{capability}"
    for folder in cache.folders():
        with suppress(OSError):
            content = (folder / name).read_bytes()
            if len(content) > 4 and content[:4] == _checksum(content[4:]):
                return content[4:]
    made = _compiled(kernel, capability)
    for folder in cache.folders():
        with suppress(OSError):
            _keep(folder / name, made)
            break
    return made


@once
def key() -> str:
    parts = [
        file.read_bytes()
        for package in PACKAGES
        for file in sorted((sources.ROOT / package).glob("*.py"))
    ]
    for compiler in COMPILERS:
        with suppress(metadata.PackageNotFoundError):
            parts.append(metadata.version(compiler).encode())
    return f"{sources.key()}{zlib.crc32(b' '.join(parts)):08x}"


def _compiled(kernel: Kernel[...], capability: int) -> bytes:
    _say_once()
    try:
        from firesim.backend.cuda import compiler

        return compiler.cubin(compiler.ptx(kernel, capability), capability)
    except Exception as error:  # four libraries take part, and each has errors of its own
        raise RenderError(
            f"the kernels could not be compiled for this GPU ({gist(error)}). "
            'Try pip install --upgrade "firesim[cuda]", or use --device cpu.'
        ) from error


@once
def _say_once() -> None:
    loader.say("compiling for this GPU; only the first run that needs a kernel waits for it.")


def gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _keep(kept: Path, made: bytes) -> None:
    kept.parent.mkdir(parents=True, exist_ok=True)
    scratch = kept.with_name(f"{kept.name}.{os.getpid()}")
    scratch.write_bytes(_checksum(made) + made)
    scratch.replace(kept)
    by_age = sorted(kept.parent.parent.glob("cuda-*"), key=lambda other: -other.stat().st_mtime)
    for outdated in by_age[cache.KEPT :]:
        shutil.rmtree(outdated, ignore_errors=True)
