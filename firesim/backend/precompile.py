"""Finds every kernel of firesim, and fills the cache with them ahead of need."""

import importlib
from pathlib import Path

from firesim import system
from firesim.backend import loader
from firesim.backend.kernel import KERNELS
from firesim.backend.threads import Pool

ROOT = Path(__file__).parents[1]
MOST_BUILDERS = 4  # each compiles the shared helpers again, so more gain little


def all_kernels() -> list[str]:
    for file in ROOT.rglob("*.py"):
        if b"\n@kernel" in file.read_bytes():
            parts = file.relative_to(ROOT.parent).with_suffix("").parts
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    return sorted(name for name in KERNELS if name.startswith("firesim."))


def build_all() -> Path:
    """Returns the cache's folder. Raises `loader.Uncached` if a kernel cannot be kept."""
    if not loader.is_caching():
        raise loader.Uncached("FIRESIM_JIT is set")
    files: list[Path] = []
    Pool(min(system.cores(), MOST_BUILDERS)).each(
        lambda name: files.append(loader.fetch(KERNELS[name].function, retry=True)[0]),
        all_kernels(),
    )
    return files[-1].parent
