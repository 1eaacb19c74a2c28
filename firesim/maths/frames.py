"""Orthonormal frames, for the shapes, solids and lights that a preset aims with one vector."""

from collections.abc import Sequence

import numpy as np


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis. A zero vector stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    result: np.ndarray = vectors / np.maximum(lengths, 1e-30)
    return result


def frame(up: Sequence[float] | np.ndarray) -> np.ndarray:
    """Rows (side, up, front). Side stays in the xy plane, so an upright frame is the identity."""
    x, y, z = axis = normalised(np.array(up, float))
    a, b, _ = side = normalised(np.array([y, -x, 0.0] if x or y else [1.0, 0.0, 0.0]))
    return np.array([side, axis, [b * z, -a * z, a * y - b * x]])
