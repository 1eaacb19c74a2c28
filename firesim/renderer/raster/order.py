"""Sorts a queue of splats into the order of painting.

An item packs a depth key above a rank in the list, so no two are equal. A bucket sort, with about
as many buckets as items, leaves little for an insertion sort to do.
"""

from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Index, IntArray, WordArray
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import LANES, Floats, Words, bits_of, where

RANK_BITS = 31
RANK_MASK = (1 << RANK_BITS) - 1
NEVER = 0xFFFFFFFE  # a key beyond that of any depth
BUCKETS = 1 << 12  # at most
FEW = 12  # items; a bucket with more is split again


class Queue(NamedTuple):
    items: IntArray
    loads: IntArray  # a payload for each item

    @staticmethod
    def with_room(count: int) -> "Queue":
        return Queue(*np.empty((2, count + LANES), np.int64))


class Sorter(NamedTuple):
    """Scratch memory for `sort`."""

    spare: Queue
    ends: WordArray  # of the buckets
    stack: WordArray  # ranges that are yet to be split

    @staticmethod
    def with_room(count: int) -> "Sorter":
        stack = np.empty(2 * (count // FEW + 1), np.uint32)
        return Sorter(Queue.with_room(count), np.empty(BUCKETS, np.uint32), stack)


@inline
def sortable(depth: Floats) -> Words:
    """Words with the same order as the floats, in which both zeros are equal."""
    bits = bits_of(depth + 0.0)
    return where(depth < 0.0, ~bits, bits | 0x80000000)


@inline
def put(queue: Queue, at: Index, item: Index, load: Index) -> None:
    queue.items[np.uint64(at)], queue.loads[np.uint64(at)] = item, load


@subroutine
def sort(queue: Queue, count: Index, sorter: Sorter) -> None:
    (items, loads), (spare, ends, stack) = queue, sorter
    stack[0], stack[1], top, shuffled = 0, count, 2 if count else 0, False
    while top:
        top -= 2
        start, stop = np.int64(stack[np.uint64(top)]), np.int64(stack[np.uint64(top + 1)])
        low = high = items[np.uint64(start)]
        descents = 0
        for at in range(start + 1, stop):
            item = items[np.uint64(at)]
            low, high = min(low, item), max(high, item)
            descents += item < items[np.uint64(at - 1)]
        if descents == 0:
            continue
        shuffled, shift = True, 0
        for step in range(5, -1, -1):
            if (high - low) >> (shift + (1 << step) - 1) >= min(2 * (stop - start), BUCKETS):
                shift += 1 << step
        buckets = ((high - low) >> shift) + 1
        for bucket in range(buckets):
            ends[np.uint64(bucket)] = 0
        for at in range(start, stop):
            item = items[np.uint64(at)]
            put(spare, at, item, loads[np.uint64(at)])
            ends[np.uint64((item - low) >> shift)] += 1
        end = start
        for bucket in range(buckets):
            size, ends[np.uint64(bucket)] = np.int64(ends[np.uint64(bucket)]), end
            if size > FEW:
                stack[np.uint64(top)], stack[np.uint64(top + 1)], top = end, end + size, top + 2
            end += size
        for at in range(start, stop):
            item = spare.items[np.uint64(at)]
            own = np.uint64((item - low) >> shift)
            place, ends[own] = np.int64(ends[own]), ends[own] + 1
            put(queue, place, item, spare.loads[np.uint64(at)])
    for index in range(1, count if shuffled else 0):
        item, at = items[np.uint64(index)], index
        if item < items[np.uint64(at - 1)]:
            load = loads[np.uint64(at)]
            while at > 0 and item < items[np.uint64(at - 1)]:
                put(queue, at, items[np.uint64(at - 1)], loads[np.uint64(at - 1)])
                at -= 1
            put(queue, at, item, load)
