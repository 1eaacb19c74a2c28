"""Puts one tile's entries in the order of painting, without sorting those that turn out hidden.

One pass deals them into buckets by depth. The painter takes a few buckets at a time, drops what
is hidden by then, and has the rest sorted exactly.
"""

from typing import Any

import numpy as np

from firesim.backend.arguments import Index
from firesim.backend.buffers import single
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import LANES, Floats, Words, bits_of, floats, where, words
from firesim.maths.elementary import clamp
from firesim.raster.resolution import Entries, Survey, assign_grids

BUCKETS = 1 << 13  # at most, and one more for the entries that paint nothing
INDEX_BITS = 31  # an item is an index, below its core and later below its key
INDEX_MASK = (1 << INDEX_BITS) - 1
NEARLY_SORTED = 16  # moves to an item


@inline
def sortable(depth: Floats) -> Words:
    """Words with the same order as the floats, in which both zeros are equal."""
    bits = bits_of(depth + 0.0)
    return where(depth < 0.0, ~bits, bits | 0x80000000)


@subroutine
def deal(
    entries: Entries,
    count: int,
    found: Survey,
    near_first: bool,
    ends: np.ndarray,
    dealt: np.ndarray,
) -> Index:
    """Lists the entries in `dealt`, bucket by bucket, and returns how many paint anything.

    Light that is nearer or farther than all that covers needs no order, so it shares one key.
    """
    buckets = min(count, BUCKETS) if found.covers else 1
    sign = -1.0 if near_first else 1.0
    low, high = (-found.nearest, -found.farthest) if near_first else (found.farthest, found.nearest)
    scale = np.float32(buckets) / max(high - low, 1e-6)
    before, after = sortable(floats(low)) - 1, sortable(floats(high)) + 1
    for at in range(0, count, LANES):
        depth = entries.depth[at] * sign
        bucket = words(clamp((depth - low) * scale, 0.0, buckets - 1))
        entries.bucket[at] = where(assign_grids(entries, at, found), bucket, buckets)
        entries.key[at] = clamp(sortable(depth), before, after)
    for bucket in range(buckets + 2):
        ends[np.uint64(bucket)] = 0
    for index in range(count):
        ends[np.uint64(single(entries.bucket, index)) + np.uint64(1)] += 1
    for bucket in range(buckets):
        ends[np.uint64(bucket + 1)] += ends[np.uint64(bucket)]
    for turn in range(count):
        index = count - 1 - turn if near_first else turn
        own = np.uint64(single(entries.bucket, index))
        dealt[np.uint64(ends[own])] = np.int64(single(entries.core, index)) << INDEX_BITS | index
        ends[own] += 1
    return np.int64(ends[np.uint64(buckets - 1)])


@inline
def insert_all(items: np.ndarray, count: int, gap: Any, moves: int) -> bool:
    """An insertion sort of the items that lie `gap` apart, which gives up after so many moves."""
    for index in range(gap, count):
        item, at = items[np.uint64(index)], index
        while at >= gap and items[np.uint64(at - gap)] > item:
            items[np.uint64(at)] = items[np.uint64(at - gap)]
            at, moves = at - gap, moves - 1
        items[np.uint64(at)] = item
        if moves < 0:
            return False
    return True


@inline
def sort_items(items: np.ndarray, count: int) -> None:
    """Shell's sort is for a full bucket, as when a far outlier squeezes the rest together."""
    if not insert_all(items, count, np.int64(1), NEARLY_SORTED * count):
        gap = count
        while gap > 1:
            gap = max(gap * 5 // 11, 1)
            insert_all(items, count, gap, count * count)
