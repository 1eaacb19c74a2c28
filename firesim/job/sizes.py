"""Holds the size of a picture to the limits."""

from firesim.errors import InputError
from firesim.job.request import Size
from firesim.limits import MAX_PIXELS

MAX_SIDE = 16_384  # of one frame


def check_size(subject: str, size: Size) -> Size:
    if not all(1 <= side <= MAX_SIDE for side in size):
        raise InputError(f"{subject} must be from 1 to {MAX_SIDE:,} pixels a side, not {size}.")
    return within(subject, size, MAX_PIXELS, "its size")


def within(subject: str, size: Size, limit: int, hint: str) -> Size:
    if size.width * size.height > limit:
        raise InputError(
            f"{subject} would be {size}, over the limit of {limit:,} pixels. Reduce {hint}."
        )
    return size
