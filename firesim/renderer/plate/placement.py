"""Places the effect in the plate at its size, as framings for the camera."""

import cmath
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from firesim.effect.solids import placed_props
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera, world_origin
from firesim.renderer.film.motion_blur import Motion
from firesim.renderer.plate.sources import Sources
from firesim.scene import resolve

MOST_PIXELS = 6_000_000  # of the effect's picture; on a larger plate it is enlarged
MOST_WITH_PROPS = 4_000_000  # which take several times the memory
PIXEL_CENTRE = 0.5 + 0.5j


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
    rotation: float = 0.0  # degrees anticlockwise

    @property
    def point(self) -> complex:
        return complex(self.x, self.y)

    @property
    def turn(self) -> complex:
        """Multiplying x + iy by it turns that by the rotation, where y counts down."""
        return cmath.rect(1, -math.radians(self.rotation))


class Fire(NamedTuple):
    """One of the effects on a plate. Most scenes have one, which stands at the anchor."""

    extent: Extent
    radius: float  # of its fuel, in its own heights
    start: float  # seconds
    smokes: bool  # whether it burns steadily on the ground, so that by day its smoke shows
    offset: complex = 0  # from the anchor, in the anchor's heights
    size: float = 1.0  # its height, over the anchor's

    def at(self, anchor: Anchor) -> Anchor:
        point = anchor.point + self.offset * anchor.height * anchor.turn
        return Anchor(point.real, point.imag, anchor.height * self.size, anchor.rotation)


class Mapping(NamedTuple):
    """The pixel p = x + iy of the output shows the effect's picture at `scale` * p + `shift`."""

    framing: Framing
    scale: complex  # which turns it too
    shift: complex

    def carried(self, motion: Motion) -> Motion:
        """Converts a motion in the output to the same motion in the effect's picture."""
        return Motion(motion.turn, self.scale * motion.shift - motion.turn * self.shift)


def origin_of(preset: Preset) -> tuple[float, float]:
    """Finds the world's origin at the first frame, in pixels from the preset's own centre."""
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
        self._shutter = keys.blur / 2  # frames
        # Props are costly to draw anew, so one picture of them is moved along the track.
        has_props = bool(placed_props(resolve(preset)))
        self._most_pixels = MOST_WITH_PROPS if has_props else MOST_PIXELS
        self._fixed = self._canvas(self._track.frames) if self._track and has_props else None

    def anchor(self, frame: float) -> Anchor:
        *place, scale, rotation = self._track.at(frame) if self._track else (*self._place, 1, 0)
        x, y = np.array(place) * self._scale + self._margins
        return Anchor(float(x), float(y), self._height * scale, rotation)

    def motion(self, frame: int) -> Motion | None:
        """How the picture moves while the shutter is open, going by the frames on either side."""
        if not (self._track and self._shutter):
            return None
        first, last = max(frame - 1, 0), min(frame + 1, float(self._track.frames[-1]))
        before, after = self.anchor(first), self.anchor(last)
        share = self._shutter / max(last - first, 1)
        turn = share * cmath.log(after.height * after.turn / (before.height * before.turn))
        return Motion(turn, share * (after.point - before.point) - turn * self.anchor(frame).point)

    def framing(self, anchor: Anchor, size: tuple[int, int]) -> Framing:
        zoom, (width, height) = anchor.height / self._extent.height, size
        origin = complex(*self._origin) * anchor.turn
        centre = origin + (complex(width, height) / 2 - anchor.point) / zoom
        return Framing(width, height, zoom, centre.real, centre.imag, rotation=anchor.rotation)

    def mapping(self, frame: int) -> Mapping:
        anchor = self.anchor(frame)
        if not self._fixed and math.prod(self.size) <= self._most_pixels:
            return Mapping(self.framing(anchor, self.size), 1, 0)
        drawn, size = self._fixed or self._canvas([frame])
        scale = drawn.height / anchor.height / anchor.turn
        shift = drawn.point + (PIXEL_CENTRE - anchor.point) * scale - PIXEL_CENTRE
        return Mapping(self.framing(drawn, size), scale, shift)

    def _canvas(self, frames: Iterable[float]) -> tuple[Anchor, tuple[int, int]]:
        """One upright picture with all that the plate shows of the effect in these frames."""
        anchors, (width, rows) = [self.anchor(frame) for frame in frames], self.size
        tallest = max(anchor.height for anchor in anchors)
        corners = np.array([0, width, 1j * rows, width + 1j * rows])
        seen = np.array(
            [(corners - one.point) / one.turn * tallest / one.height for one in anchors]
        )
        left, top, right, bottom = (
            min(side.max(), 4 * max(self.size))
            for side in (-seen.real, -seen.imag, seen.real, seen.imag)
        )
        across, down = max(left + right, 1), max(top + bottom, 1)
        scale = min(1, math.sqrt(self._most_pixels / (across * down)))
        size = max(round(across * scale), 1), max(round(down * scale), 1)
        return Anchor(float(left * scale), float(top * scale), float(tallest * scale)), size


def title_overhang(preset: Preset, sources: Sources, extent: Extent) -> float:
    """A title's width, over what the plate has room for at its place. 0 if there is no title."""
    if not (preset.adjust.text or preset.adjust.logo):
        return 0.0
    lettered, plate = resolve(preset).preset, sources.plate
    anchor = Placement(preset, sources, extent, (plate.width, plate.height)).anchor(0)
    widest = max((one.extent.x for one in lettered.emitters.values() if one.image), default=0)
    width = widest * lettered.camera.scale * anchor.height / extent.height
    return width / 2 / max(min(anchor.x, plate.width - anchor.x), 1)
