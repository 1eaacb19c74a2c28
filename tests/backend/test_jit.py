"""Tests compiling with ordinary numba, the fallback where nothing can be cached."""

from numpy.testing import assert_equal
from scenes import EVERYTHING, exposure

from firesim.backend import jit
from firesim.backend.kernel import KERNELS

# One each from simulating, drawing and developing. All of them would take a minute to compile.
TRIED = "firesim.sim.spawn", "firesim.renderer.draw.lighting", "firesim.renderer.film.develop"


def test_it_gives_the_same_bits_as_the_cache(monkeypatch):
    def rendered():
        shot = exposure(EVERYTHING, 1.3, image__tone="filmic")
        return shot.linear(transparent=True), shot.picture("straight", 16)

    cached = rendered()
    tried = [kernel for kernel in KERNELS.values() if kernel.function.__module__ in TRIED]
    assert len(tried) >= len(TRIED)
    for kernel in tried:
        monkeypatch.setattr(kernel, "entry", jit.entry(kernel.function))
    assert_equal(rendered(), cached)
