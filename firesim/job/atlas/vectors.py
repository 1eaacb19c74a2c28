"""Gathers the motion vectors of a flipbook.

A shader looks a vector up where the effect is going to be, not where it is, so vectors go on past
the silhouette. They wait as floats until the last cell, since their scale may follow from all.
"""

import numpy as np

from firesim.fields.fill import filled
from firesim.job.passes.motion import weighted_motion
from firesim.job.pixel_values import motion_scale
from firesim.job.request import Atlas
from firesim.renderer.frame import FrameRenderer

SOLID = 0.3  # the weight from which a pixel keeps its own vector
SHOWN = 0.1  # the weight from which its speed counts towards the scale
KEPT = 0.995  # of those pixels, the share that a fitted scale holds; sparks would waste its range


class Vectors:
    def __init__(self, sheet: Atlas) -> None:
        self._sheet = sheet
        self.cells: dict[int, np.ndarray] = {}
        self._speeds: list[np.ndarray] = []

    def add(self, place: int, renderer: FrameRenderer, seconds: float) -> None:
        sums = weighted_motion(renderer, seconds)
        vectors = filled(sums[:2] / SOLID, sums[2] / SOLID)
        if self._sheet.motion_y == "up":
            vectors[1] *= -1
        self.cells[place] = vectors.transpose(1, 2, 0)
        self._speeds.append(np.abs(vectors[:, sums[2] > SHOWN]).max(axis=0))

    def scale(self, fps: float) -> float:
        """Pixels a cell at either end of the range."""
        wanted = self._sheet.motion_scale
        if wanted != "auto":
            return wanted or motion_scale(len(self.cells[0]), fps)
        speeds = np.concatenate(self._speeds)
        fastest = np.quantile(speeds, KEPT) if len(speeds) else 0
        return float(f"{fastest:.3g}") or 1.0

    def clips(self, scale: float) -> bool:
        return self._sheet.motion_scale != "auto" and any(
            (speeds > scale).any() for speeds in self._speeds
        )
