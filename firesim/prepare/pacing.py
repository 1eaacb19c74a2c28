"""Spreads a sprite sheet's cells over a one-shot effect, judging from small pictures of it."""

import numpy as np

from firesim.prepare.prepass import Prepass
from firesim.renderer.draw.camera import Framing

SAMPLES = 63
LARGEST = 128  # pixels along the longer side of each picture
VISIBLE = 24  # alpha, of 255
LEAST_AREA = 2  # pixels; a lone spark is no reason to go on
EVEN_SHARE = 0.3  # of the cells are spread evenly, so that slow smoke does not jerk


def samples(start: float, duration: float) -> list[float]:
    return [start + duration * sample / SAMPLES for sample in range(SAMPLES + 1)]


def paced(
    prepass: Prepass,
    framing: Framing,
    times: list[float],
    cells: int,
    *,
    trim: bool,
    by_change: bool,
) -> np.ndarray:
    """Returns the time of each cell, and then the end. `trim` ends where nothing more shows."""
    shrink = min(LARGEST / max(framing[:2]), 1)
    width, height = (max(round(side * shrink), 1) for side in framing[:2])
    small = framing._replace(width=width, height=height, zoom=framing.zoom * shrink)
    areas, changes, before = [], [], None
    for picture in prepass.pictures(times, small):
        areas.append(np.count_nonzero(picture[..., 3] > VISIBLE))
        now = picture * picture[..., 3:].astype(np.int32)
        now[..., 3] = picture[..., 3].astype(np.int32) * 255
        changes.append(0 if before is None else np.abs(now - before).sum())
        before = now
    shown = np.flatnonzero(np.array(areas) >= LEAST_AREA)
    count = min(shown[-1] + 1, SAMPLES) if trim and len(shown) else SAMPLES
    progress = np.linspace(0, 1, count + 1)
    change = np.cumsum(changes[: count + 1])
    if by_change and change[-1]:
        progress = EVEN_SHARE * progress + (1 - EVEN_SHARE) * change / change[-1]
    return np.asarray(np.interp(np.linspace(0, 1, cells + 1), progress, times[: count + 1]))
