"""Marks the functions that kernels may call, and narrows their literals to single precision."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

HELPERS: dict[Callable[..., Any], bool] = {}  # each with whether it is always inlined


def inline(function: F) -> F:
    """Mark a helper that kernels may call, and that is merged into each of its callers."""
    HELPERS[function] = True
    return function


def subroutine(function: F) -> F:
    """Mark a helper that is large and has several callers, so that it is compiled only once."""
    HELPERS[function] = False
    return function


def narrowed(constant: Any) -> Any:
    """A constant, or a tuple of them, with each float in single precision."""
    if type(constant) is tuple:
        return tuple(map(narrowed, constant))
    return np.float32(constant) if type(constant) is float else constant
