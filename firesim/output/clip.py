"""Describes a clip to the animation writers, and finds the part of each frame that moves."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.output.formats import Format, Writing

if TYPE_CHECKING:
    from firesim.media.footage import Original


class Spec(NamedTuple):
    path: Path | None  # None is standard output
    format: Format
    width: int
    height: int
    fps: Fraction  # see `exact_rate`
    frames: int
    alpha: bool
    overlap: bool = True  # a core is spare for encoding, so the renderer need not wait for it
    straight: bool = False  # colour counts only as far as alpha, so a writer may spare bits
    writing: Writing = Writing()
    original: "Original | None" = None  # whose sound and transfer curve a video takes
    squeeze: float = 0.0  # see `budget`


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def of(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[self.top : self.top + self.height, self.left : self.left + self.width]


def exact_rate(fps: float) -> Fraction:
    """The rate as a file stores it. 29.97, 23.976 and their kin mean 30000/1001 and so on."""
    broadcast = Fraction(1000 * round(fps * 1.001), 1001)
    if fps != round(fps) and math.isclose(fps, broadcast, rel_tol=2e-6):
        return broadcast
    return Fraction(fps).limit_denominator(10_000)


def between(usual: float, poorest: float, squeeze: float) -> int:
    """The value of a writer's setting at this squeeze."""
    return round(usual + (poorest - usual) * squeeze)


def delays(fps: Fraction, frames: int, ticks_per_second: int) -> Iterator[int]:
    """Each frame's time in whole ticks. The moments are rounded, so that errors never add up."""
    period = ticks_per_second / fps
    for frame in range(frames):
        yield int((frame + 1) * period + Fraction(1, 2)) - int(frame * period + Fraction(1, 2))


def bounds(marked: np.ndarray) -> Box:
    """The least box around the marked pixels. With none it is one pixel: a frame needs that."""
    rows = np.flatnonzero(marked.reshape(len(marked), -1).any(axis=1))
    if not len(rows):
        return Box(0, 0, 1, 1)
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    columns = np.nonzero(marked[top:bottom].any(axis=0))[0]
    left, right = int(columns[0]), int(columns[-1]) + 1
    return Box(left, top, right - left, bottom - top)


def changes(frames: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, Box]]:
    """Each frame, with the box in which it differs from the one before."""
    previous = None
    for frame in frames:
        height, width = frame.shape[:2]
        yield frame, Box(0, 0, width, height) if previous is None else bounds(frame != previous)
        previous = frame
