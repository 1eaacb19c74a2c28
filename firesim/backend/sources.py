"""Finds the source that kernels are made from, and a key that changes whenever their code could."""

import os
import sys
import zlib
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import numpy as np

ROOT = Path(__file__).parent.parent
PACKAGES = ("backend", "maths", "effect", "sim", "raster", "draw", "film", "palette")
"""Kernels live in these packages, and take no helper or constant from any other."""


def files() -> list[Path]:
    return [
        ROOT / package / name
        for package in PACKAGES
        for name in sorted(os.listdir(ROOT / package))  # noqa: PTH208 (a glob takes 3 times as long)
        if name.endswith(".py")
    ]


def kernel_modules() -> list[str]:
    return [
        f"firesim.{file.parent.name}.{file.stem}"
        for file in files()
        if b"\n@kernel" in file.read_bytes()
    ]


def key() -> str:
    """Covers the sources, the CPU, and the versions of everything that compiles them."""
    from importlib.machinery import PathFinder

    numba = PathFinder.find_spec("numba")  # its version, without the time to import it
    version = Path(numba.origin).with_name("_version.py") if numba and numba.origin else None
    facts = (
        sys.version,
        np.__version__,
        llvmlite.__version__,
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
    )
    parts = [repr(facts).encode(), *(file.read_bytes() for file in files())]
    if version and version.exists():
        parts.append(version.read_bytes())
    forwards, backwards = b"\0".join(parts), b"\0".join(reversed(parts))
    return f"{zlib.crc32(forwards):08x}{zlib.crc32(backwards):08x}"
