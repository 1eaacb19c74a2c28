"""Describes any picture or clip by its size, its frames' times and a way to read them.

A frame is an upright (height, width, 4) array: sRGB with straight alpha as uint8 or uint16, or
premultiplied linear light as float32.
"""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from numpy import ndarray

Frames = Generator["ndarray", None, None]
Size = tuple[int, int]

JITTER = 0.45  # of a frame: how far one may be off its beat, at a rate that still counts as steady
SHAPE_TOLERANCE = 0.01  # between two aspects that count as the same
FASTEST = 120  # frames a second, for footage with no steady rate


class Original(NamedTuple):
    """What a video that is written takes over from one that was read."""

    file: Path
    start: float  # its first frame's time on the clock that its sound has
    has_sound: bool
    transfer: int
    then: "Handover | None" = None


class Handover(NamedTuple):
    """One original's sound fades into another's."""

    sounds: tuple[Original | None, Original | None]  # None is silence
    begins: float  # on the first one's clock; the second plays from then
    seconds: float


class Footage(NamedTuple):
    label: str
    width: int
    height: int
    length: int  # frames
    read: Callable[[int, int], Frames]  # from this frame on, with this many threads
    rate: float | None = None  # a photograph and numbered frames have none
    starts: tuple[float, ...] = ()  # each frame's time from the first, then the last one's end
    first_number: int | None = None  # of numbered frames
    original: Original | None = None
    notes: tuple[str, ...] = ()
    draw: Callable[[Size], "ndarray"] | None = None  # a vector drawing, large enough to cover that

    @property
    def is_still(self) -> bool:
        return self.length == 1 and self.first_number is None

    def is_shaped_like(self, other: "Footage") -> bool:
        return abs(self.width * other.height / (self.height * other.width) - 1) <= SHAPE_TOLERANCE

    def index_at(self, seconds: float, fps: float) -> int:
        """Finds the frame that shows then, which may be past the end. `fps` is the clip's."""
        if self.is_still:
            return 0
        if not self.rate:
            return int(seconds * fps + JITTER)
        return bisect_right(self.starts, seconds + JITTER / self.rate) - 1


def timed(
    footage: Footage, starts: Sequence[float], stated: Iterable[Fraction | float | None]
) -> Footage:
    """Gives it the first `stated` rate that its frames keep to, or else their usual rate."""
    rates = [float(rate) for rate in stated if rate]
    for rate in rates:
        if all(abs(start * rate - frame) < JITTER for frame, start in enumerate(starts[:-1])):
            return footage._replace(rate=rate, starts=tuple(n / rate for n in range(len(starts))))
    usual = 1 / max(median(end - start for start, end in pairwise(starts)), 1 / FASTEST)
    rate = rates[0] if rates and abs(rates[0] / usual - 1) < 0.02 else max(round(usual), 1)
    note = (
        f"{footage.label} has no steady rate. At {rate:.5g} fps its frames are repeated or left "
        "out, so that each shows at its own time."
    )
    return footage._replace(rate=rate, starts=tuple(starts), notes=(*footage.notes, note))
