"""Finds every kernel of firesim, and fills the cache with them ahead of need."""

import importlib
from contextlib import suppress
from pathlib import Path

from firesim.backend import cache, loader, shipped
from firesim.backend.kernel import KERNELS
from firesim.backend.threads import Pool

ROOT = Path(__file__).parents[1]


def all_kernels() -> list[str]:
    for file in ROOT.rglob("*.py"):
        if b"\n@kernel" in file.read_bytes():
            parts = file.relative_to(ROOT.parent).with_suffix("").parts
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    return sorted(name for name in KERNELS if name.startswith("firesim."))


def build_all() -> Path:
    """Returns the cache's folder. Raises `cache.Uncached` if a kernel cannot be kept."""
    if not loader.is_caching():
        raise cache.Uncached("FIRESIM_JIT is set")
    if shipped.library():
        folder = next(cache.folders())
        with suppress(OSError):  # a script may expect it, though it is not needed
            folder.mkdir(parents=True, exist_ok=True)
        return folder
    kernels = [KERNELS[name] for name in all_kernels()]
    Pool().expect(kernels)
    return [loader.fetch(kernel.function)[0] for kernel in kernels][-1].parent
