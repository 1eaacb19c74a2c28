"""Gives a GPU the shape of a pool of threads, which is all that the engine knows of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from firesim.backend.kernel import Kernel
from firesim.backend.threads import Pool
from firesim.errors import RenderError

if TYPE_CHECKING:
    from firesim.backend.cuda.card import Card

T = TypeVar("T")
Variants = dict[Any, Any]

NO_EXTRA = '--device cuda needs the cuda extra: pip install "firesim[cuda]", or use --device cpu.'


class DevicePool(Pool):
    """The host has one thread, which only queues work."""

    def __init__(self, device: "Card", variants: Callable[[Pool], Variants]) -> None:
        super().__init__(1)
        self.arrays, self._device, self._variants = device.arrays, device, variants

    def rows(self, kernel: Callable[..., None], count: int, grain: int, *arguments: Any) -> None:
        if count:
            self._device.launch(cast(Kernel[...], kernel), arguments, count)

    def expect(self, kernels: Iterable[Kernel[...]]) -> None:
        """Each is compiled in this process, when it is first launched."""

    def variant(self, stage: T) -> T:
        return cast(T, self._variants(self)[stage])

    def fetch(self, array: np.ndarray) -> np.ndarray:
        return self._device.fetch(array)


@contextmanager
def gpu(variants: Callable[[Pool], Variants]) -> Iterator[Pool]:
    """Raises `RenderError` if there is no GPU to use, or if it fails meanwhile."""
    with (device := _device()).in_use():
        yield DevicePool(device, variants)


@cache
def _device() -> "Card":
    if not find_spec("numba_cuda"):
        raise RenderError(NO_EXTRA)
    try:
        from firesim.backend.cuda.card import Card
    except ImportError as error:
        raise RenderError(NO_EXTRA) from error
    return Card()
