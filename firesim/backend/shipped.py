"""Finds the kernels that came compiled in the wheel, if they suit this machine and this source.

`tools/wheel.py` links them into a library for each system and level of processor. A library's name
holds a checksum of the package's source, so after any edit kernels are compiled on the spot.
"""

import ctypes
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parents[1]
FOLDER = "backend/libraries"
SUFFIXES = {"linux": ".so", "win32": ".dll"}

# Best first, each with the features that show it: as numpy names them from 2.4, and before.
LEVELS = {
    "x86-64-v4": ({"X86_V4"}, {"AVX512_SKX", "AVX2", "FMA3", "F16C"}),
    "x86-64-v3": ({"X86_V3"}, {"AVX2", "FMA3", "F16C"}),
    "armv8-a": ({"ASIMD"},),
}


@cache
def cpu_level() -> str | None:
    """numpy has already asked both the processor and the system what may be run."""
    extensions = np.show_config("dicts").get("SIMD Extensions", {})
    found = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    usable = (level for level, signs in LEVELS.items() if any(map(found.issuperset, signs)))
    return next(usable, None)


def library_file(package: Path, platform: str, level: str) -> Path:
    checksum = 0
    for folder, inner, names in os.walk(package):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (it is faster)
                checksum = zlib.crc32(file.read(), checksum)
    return package / FOLDER / f"{level}-{checksum:08x}{SUFFIXES[platform]}"


def exported_name(kernel: str) -> str:
    return kernel.replace(".", "__")


@cache
def library() -> ctypes.CDLL | None:
    if sys.platform in SUFFIXES and (PACKAGE / FOLDER).exists() and (level := cpu_level()):
        with suppress(OSError):  # the source has changed, or the disk allows no code to be run
            return ctypes.CDLL(str(library_file(PACKAGE, sys.platform, level)))
    return None
