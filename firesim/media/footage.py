"""Describes any picture or clip, and gives its frames at an output's size.

A frame is an upright (height, width, 4) array: sRGB with straight alpha as uint8 or uint16, or
premultiplied linear light as float32.
"""

import threading
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.fields.color import shares_of

if TYPE_CHECKING:
    from numpy import ndarray

Frames = Generator["ndarray", None, None]
Size = tuple[int, int]

JITTER = 0.45  # of a frame: how far one may be off its beat, at a rate that still counts as steady
SHAPE_TOLERANCE = 0.01  # between two aspects that count as the same
FASTEST = 120  # frames a second, for footage with no steady rate

SAMPLED_FRAMES = 5  # frames of a matte that are looked at, spread over its length
MOST_SKIPPED = 30  # frames that are read past, sooner than start again further on
DIMMEST_WHITE = 1 / 8  # a lossless matte that is never brighter holds the numbers of objects
WEAK = 0.75  # a matte that is never brighter hides so little that it earns a note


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


class Reel:
    """Gives any frame at any size, and is quick when they come in order. Close it afterwards."""

    def __init__(
        self,
        footage: Footage,
        threads: int,
        convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> None:
        self._footage, self._threads, self._convert = footage, threads, convert
        self._frames: Frames | None = None
        self._index, self._lock = -1, threading.RLock()  # a fork may close it from any thread
        self._kept = lru_cache(1)(self._fitted)

    def at(self, index: int, size: Size) -> np.ndarray:
        """Returns a frame at this size. Past the end, it returns the last frame."""
        with self._lock:
            return self._kept(min(index, self._footage.length - 1), size)

    def close(self) -> None:
        """It opens again if another frame is asked for."""
        with self._lock:
            frames, self._frames = self._frames, None
            if frames:
                frames.close()

    def _stored(self, index: int) -> np.ndarray:
        if self._frames is None or not 0 <= index - self._index <= MOST_SKIPPED:
            self.close()
            self._frames, self._index = self._footage.read(index, self._threads), index - 1
        while self._index < index:
            self._pixels, self._index = next(self._frames), self._index + 1
        return self._pixels

    def _fitted(self, index: int, size: Size) -> np.ndarray:
        draw = self._footage.draw
        pixels = self._convert(draw(size) if draw else self._stored(index))
        fitted = fit_to_cover(pixels, size)
        return fitted.clip(0, 1) if fitted.ndim == 2 and fitted is not pixels else fitted


def pictures(footage: Footage, threads: int) -> Reel:
    """Gives its frames laid over black."""
    return Reel(footage, threads, opaque)


def mattes(footage: Footage, threads: int) -> Reel:
    """Gives its frames as (height, width) float32, from 0 to 1."""
    return Reel(footage, threads, matte_reading(footage).shares)


def opaque(pixels: np.ndarray) -> np.ndarray:
    """Lays pixels over black. Linear light is premultiplied, so it needs no change."""
    if pixels.dtype != np.float32 and least_alpha(pixels) < 0.998:
        pixels = np.rint(pixels * shares_of(pixels[..., 3:])).astype(pixels.dtype)
    return pixels


class MatteReading(NamedTuple):
    """How one matte's pixels are to be understood."""

    by_alpha: bool = False
    is_labels: bool = False  # its levels number objects, so all but 0 count as white
    notes: tuple[str, ...] = ()

    def shares(self, pixels: np.ndarray) -> np.ndarray:
        """Takes the alpha if that cuts anything out, or else the brightest channel."""
        if self.by_alpha or least_alpha(pixels) < 0.5:
            values = pixels[..., 3]
        else:
            values = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
        if self.is_labels:
            return (values > 0).astype(np.float32)
        return values.clip(0, 1) if values.dtype == np.float32 else shares_of(values)


@lru_cache(maxsize=8)
def matte_reading(footage: Footage) -> MatteReading:
    """Decides how to read a matte from a few of its frames, since any one may be empty."""
    indices = sorted(
        {index * (footage.length - 1) // (SAMPLED_FRAMES - 1) for index in range(SAMPLED_FRAMES)}
    )
    reel, by_alpha, peaks = Reel(footage, 1), False, []
    for index in indices:
        pixels = reel.at(index, (footage.width, footage.height))
        by_alpha |= least_alpha(pixels) < 0.5
        peaks.append(float(MatteReading().shares(pixels).max()))
    reel.close()
    peak, label = max(peaks), f"the matte {footage.label}"
    if 0 < peak <= DIMMEST_WHITE and not footage.original and pixels.dtype != np.float32:
        note = f"{label} is all but black, as a mask of labels is, so all above 0 counts as white."
        return MatteReading(by_alpha, True, (note,))
    if peak >= WEAK:
        return MatteReading(by_alpha)
    where = f" in {len(indices)} frames across its length" * (len(indices) < footage.length)
    note = f"{label} is at most {peak:.0%} {'opaque' if by_alpha else 'white'}{where}"
    return MatteReading(by_alpha, False, (f"{note}, so nothing is wholly selected.",))


def least_alpha(pixels: np.ndarray) -> float:
    if pixels.dtype == np.uint8:  # alpha is a word's top byte, and whole words are quick to search
        return float(pixels.view("<u4").min() >> 24) / 255
    return float(shares_of(pixels[..., 3].min()))


def fit_to_cover(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Scales RGBA or a single plane to cover that size, and crops it about its centre."""
    if pixels.shape[1::-1] == size:
        return pixels
    from PIL import Image, ImageOps

    fit = partial(ImageOps.fit, size=size, method=Image.Resampling.BICUBIC)
    if pixels.ndim == 2:
        return np.asarray(fit(Image.fromarray(pixels.astype(np.float32))))
    if pixels.dtype == np.uint8:
        return np.asarray(fit(Image.frombytes("RGBX", pixels.shape[1::-1], pixels.tobytes())))
    scaled = np.dstack([fit_to_cover(plane, size) for plane in pixels.transpose(2, 0, 1)])
    if pixels.dtype == np.float32:
        return scaled
    levels: np.ndarray = np.rint(scaled.clip(0, np.iinfo(pixels.dtype).max))
    return levels.astype(pixels.dtype)
