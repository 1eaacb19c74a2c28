"""Puts one tile's entries in order of depth, far to near, by a stable radix sort."""

import numpy as np

from firesim.backend.kernel import inline
from firesim.raster.splats import ALPHA, DEPTH

DIGIT_BITS = 11
DIGITS = 1 << DIGIT_BITS
PASSES = 3


@inline
def needs_sorting(entries: np.ndarray, start: int, count: int) -> bool:
    """Order matters only if something covers, and the list's own order may already be right."""
    covers, disordered, deepest = False, False, np.int64(0)
    for index in range(start, start + count):
        depth = sortable(entries[np.uint64(index), DEPTH])
        covers |= entries[np.uint64(index), ALPHA] != 0
        disordered |= bool(depth < deepest)
        deepest = depth
    return covers and disordered


@inline
def sortable(bits: int) -> np.int64:
    """A float32's bits as an integer with the same order, in which both zeros are equal."""
    size = np.int64(bits) & 0x7FFFFFFF
    return 0x80000000 + (-size if bits >> 31 else size)


@inline
def sort_by_depth(entries: np.ndarray, start: int, count: int, scratch: np.ndarray) -> int:
    """Leaves `count` indices in the low halves of `scratch`, from the place that it returns.

    `scratch` holds `PASSES` histograms and two lists of (depth << 32 | index).
    """
    source, target = PASSES * DIGITS, PASSES * DIGITS + count
    for place in range(PASSES * DIGITS):
        scratch[place] = 0
    for index in range(count):
        depth = sortable(entries[np.uint64(start + index), DEPTH])
        scratch[np.uint64(source + index)] = depth << 32 | index
        scratch[np.uint64(depth & (DIGITS - 1))] += 1
        scratch[np.uint64(DIGITS + (depth >> DIGIT_BITS & (DIGITS - 1)))] += 1
        scratch[np.uint64(2 * DIGITS + (depth >> 2 * DIGIT_BITS))] += 1
    for digit in range(PASSES):
        histogram, shift, filled = digit * DIGITS, digit * DIGIT_BITS, target
        for place in range(histogram, histogram + DIGITS):
            scratch[place], filled = filled, filled + scratch[place]
        for index in range(source, source + count):
            item = scratch[np.uint64(index)]
            bucket = np.uint64(histogram + ((item >> 32 & 0xFFFFFFFF) >> shift & (DIGITS - 1)))
            scratch[np.uint64(scratch[bucket])] = item
            scratch[bucket] += 1
        source, target = target, source
    return source
