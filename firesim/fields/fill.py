"""Averages weighted values, and carries the means on smoothly to where there is no weight.

This is push-pull: each level of a pyramid fills the gaps of the next finer one.
"""

import numpy as np


def filled(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns the means of (channels, height, width) `sums`. A weight of 1 keeps a pixel's own."""
    _, height, width = sums.shape
    if height == width == 1:
        return np.asarray(sums / np.maximum(weights, 1e-20))
    excess = np.maximum(weights, 1)
    sums, weights = sums / excess, weights / excess
    coarse = filled(_halved(sums), _halved(weights))
    for axis in (1, 2):
        coarse = _doubled(coarse, axis)
    return np.asarray(sums + (1 - weights) * coarse[:, :height, :width])


def _halved(planes: np.ndarray) -> np.ndarray:
    rows = planes[..., ::2, :].copy()
    rows[..., : planes.shape[-2] // 2, :] += planes[..., 1::2, :]
    both = rows[..., ::2].copy()
    both[..., : planes.shape[-1] // 2] += rows[..., 1::2]
    return both


def _doubled(planes: np.ndarray, axis: int) -> np.ndarray:
    """Doubles the planes along one axis, by linear interpolation."""
    lines = planes.swapaxes(0, axis)
    fine = np.repeat(lines, 2, axis=0)
    steps = np.diff(lines, axis=0) / 4
    fine[1:-1:2] += steps
    fine[2::2] -= steps
    return fine.swapaxes(0, axis)
