"""Fades the pixels of a cell to nothing at its border."""

import numpy as np

from firesim.job.request import Size


class Feather:
    def __init__(self, size: Size, pixels: int, zoom: int, *, is_hard: bool) -> None:
        """From 0 on the border to 1 at `pixels` inside it. A hard one clears only the border."""
        weights = np.outer(_ramp(size.height, pixels), _ramp(size.width, pixels))
        weights = (weights > 0 if is_hard else weights).astype(np.float32)
        weights = weights.repeat(zoom, 0).repeat(zoom, 1)
        self._margin = np.nonzero(weights < 1)
        self._weights = weights[self._margin]

    def faded(
        self, pixels: np.ndarray, *, straight: bool = False, to: np.ndarray | None = None
    ) -> np.ndarray:
        """Straight colour stays as it is under its fading alpha. `to` is a bare background."""
        margin = pixels[self._margin]
        weights = self._weights.reshape(-1, *[1] * (margin.ndim - 1))
        rest = 0 if to is None else to[self._margin]
        mixed = margin * weights + rest * (1 - weights)
        if pixels.dtype.kind == "u":
            mixed = np.rint(mixed)
        if straight:
            mixed[:, :3] = margin[:, :3]
        pixels = pixels.copy()
        pixels[self._margin] = mixed
        return pixels


def _ramp(length: int, pixels: int) -> np.ndarray:
    inwards = np.minimum(np.arange(length), np.arange(length)[::-1])
    share = np.minimum(inwards / pixels, 1) if pixels else np.ones(length)
    return np.asarray(share * share * (3 - 2 * share), np.float32)
