"""Places the effect in the plate at its size, as framings for the camera."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from firesim.effect.props import placed_props
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera, world_origin
from firesim.renderer.plate.sources import Sources
from firesim.scene import resolve

MOST_PIXELS = 6_000_000  # of the effect's picture; on a larger plate it is enlarged
MOST_WITH_PROPS = 4_000_000  # which take several times the memory


class Extent(NamedTuple):
    """The effect's usual size, in the pixels of the preset's own picture."""

    height: float
    foot: float  # half the width of its lowest part, in heights
    is_flame: bool
    weight: float = 0.0  # how much showed


class Anchor(NamedTuple):
    """In the pixels of the output."""

    x: float
    y: float
    height: float


class Mapping(NamedTuple):
    """A pixel (x, y) of the output shows the effect's picture at `scale` * (x, y) + `shift`."""

    framing: Framing
    scale: float
    shift: tuple[float, float]


def origin_of(preset: Preset) -> tuple[float, float]:
    """From the centre of the preset's own picture, at the first frame."""
    scene = resolve(preset)
    return world_origin(camera(scene.at(scene.warmup), Framing(0, 0), scene.warmup))


class Placement:
    """For an output of one size, which the plate is scaled to cover."""

    def __init__(
        self, preset: Preset, sources: Sources, extent: Extent, size: tuple[int, int]
    ) -> None:
        self.size, self._extent, self._track = size, extent, sources.track
        keys, plate = preset.plate, sources.plate
        self._origin = origin_of(preset)
        self._scale = max(size[0] / plate.width, size[1] / plate.height)
        self._margins = (np.array(size) - np.multiply((plate.width, plate.height), self._scale)) / 2
        self._place = np.array([keys.place[0].of(plate.width), keys.place[1].of(plate.height)])
        self._height = keys.height.of(plate.height) * self._scale
        if self._track:  # with a place of its own the effect only moves as the track does
            self._place -= self._track.at(0)[:2] if "place" in keys.stated else self._place
        # Props are costly to draw anew, so one picture of them is moved along the track.
        has_props = bool(placed_props(resolve(preset)))
        self._most_pixels = MOST_WITH_PROPS if has_props else MOST_PIXELS
        self._fixed = self._canvas(self._track.frames) if self._track and has_props else None

    def anchor(self, frame: float) -> Anchor:
        *moved, scale = self._track.at(frame) if self._track else (0, 0, 1)
        x, y = (self._place + np.array(moved)) * self._scale + self._margins
        return Anchor(float(x), float(y), self._height * scale)

    def framing(self, anchor: Anchor, size: tuple[int, int]) -> Framing:
        zoom, (width, height) = anchor.height / self._extent.height, size
        x, y = self._origin[0] + (width / 2 - anchor.x) / zoom, self._origin[1]
        return Framing(width, height, zoom, x, y + (height / 2 - anchor.y) / zoom)

    def mapping(self, frame: int) -> Mapping:
        anchor = self.anchor(frame)
        if not self._fixed and math.prod(self.size) <= self._most_pixels:
            return Mapping(self.framing(anchor, self.size), 1.0, (0.0, 0.0))
        drawn, size = self._fixed or self._canvas([frame])
        scale = drawn.height / anchor.height
        x, y = (drawn[axis] + (0.5 - anchor[axis]) * scale - 0.5 for axis in range(2))
        return Mapping(self.framing(drawn, size), scale, (x, y))

    def _canvas(self, frames: Iterable[float]) -> tuple[Anchor, tuple[int, int]]:
        """One picture of the effect that holds all that the plate shows of it in these frames."""
        x, y, height = np.array([self.anchor(frame) for frame in frames]).T
        tallest, (width, rows) = height.max(), self.size
        left, top, right, bottom = (
            np.minimum(side * tallest / height, 4 * max(self.size)).max()
            for side in (x, y, width - x, rows - y)
        )
        across, down = max(left + right, 1), max(top + bottom, 1)
        scale = min(1, math.sqrt(self._most_pixels / (across * down)))
        size = max(round(across * scale), 1), max(round(down * scale), 1)
        return Anchor(float(left * scale), float(top * scale), float(tallest * scale)), size
