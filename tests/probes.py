"""A test's own small kernel in, machine code out. The engine's list of kernels is left as it is."""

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
