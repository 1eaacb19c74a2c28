"""Compiles a test's own small kernel, without adding it to the engine's list of kernels."""

from collections.abc import Callable

from firesim.backend import jit
from firesim.backend.kernel import KERNELS, Kernel


def compiled(function: Callable[..., None]) -> Kernel:
    probe = Kernel(function)
    try:
        probe.entry = jit.entry(function)
    finally:
        del KERNELS[probe.name]
    return probe
