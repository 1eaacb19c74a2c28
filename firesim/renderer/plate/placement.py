"""Where the effect stands in the plate and how large it is, as framings for the camera."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from firesim.effect.props import placed_props
from firesim.fields.levels import flame_of, light_of, shares_of
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera, world_origin
from firesim.renderer.plate.sources import Sources
from firesim.scene import resolve

Survey = Callable[[Sequence[float], Framing], Iterable[np.ndarray]]
"""Small unlit pictures of the effect at these times, with straight alpha."""

SURVEY = 224  # pixels a side
MOMENTS, SPAN = 7, 1.0  # a steady effect is measured this often, over this many seconds
GROWN = 2.0  # seconds from the start, by which a steady effect is at its usual size
STRAYS = 0.012  # the share of the flame that may lie above its top, and below its bottom
PILOT = 0.15  # flame lower than this share of all that shows is only an ember under the smoke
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


def measured(preset: Preset, survey: Survey) -> Extent:
    """It is the same whichever frames are rendered, so that stills, clips and ranges agree."""
    scene, image = resolve(preset), preset.image
    if math.isfinite(scene.last_death):
        times = np.linspace(0, math.sqrt(scene.last_death), 2 * MOMENTS + 1)[1:] ** 2
    else:
        start = max(scene.warmup, GROWN + max(part.start for part in scene.parts))
        times = start + np.linspace(0, SPAN, MOMENTS)

    def seen(view: Framing) -> Extent | None:
        extent = _usual([_extents(picture) for picture in survey(times.tolist(), view)])
        return extent and extent._replace(height=extent.height / view.zoom)

    zoom = SURVEY / (2 * max(image.width, image.height))
    rough = seen(Framing(SURVEY, SURVEY, zoom))
    if rough is None:
        return Extent(image.height, 0.0, is_flame=False)
    if rough.height * zoom > SURVEY / 10:
        return rough
    closer = min(SURVEY / (4 * rough.height), 16 * zoom)  # it was too small to measure well
    return seen(Framing(SURVEY, SURVEY, closer, *_origin(preset))) or rough


def _extents(picture: np.ndarray) -> tuple[Extent, Extent]:
    """Of the flame, and of everything."""
    rows, columns = (np.flatnonzero(picture[..., 3].max(axis=axis)) for axis in (1, 0))
    picture = picture[rows.min(initial=SURVEY) : rows.max(initial=0) + 1]
    picture = picture[:, columns.min(initial=SURVEY) : columns.max(initial=0) + 1]
    alpha = shares_of(picture[..., 3])
    light = light_of((picture[..., :3] * alpha[..., None]).astype(np.uint8))
    flame = np.sqrt(flame_of(light, alpha))
    return _extent(flame, is_flame=True), _extent(np.maximum(alpha - 0.06, 0), is_flame=False)


def _extent(weights: np.ndarray, *, is_flame: bool) -> Extent:
    def ends(line: np.ndarray, share: float) -> list[float]:
        sums = np.cumsum(np.append(0, line))
        wanted = np.multiply([share, 1 - share], sums[-1])
        return [float(end) for end in np.interp(wanted, sums, np.arange(len(sums)))]

    if not weights.any():
        return Extent(0.0, 0.0, is_flame)
    top, bottom = ends(weights.sum(axis=1), STRAYS)
    left, right = ends(weights[int(bottom - (bottom - top) / 4) :].sum(axis=0), 0.03)
    return Extent(bottom - top, (right - left) / 2 / (bottom - top), is_flame, float(weights.sum()))


def _usual(moments: list[tuple[Extent, Extent]]) -> Extent | None:
    """The median of the moments in which it burns, or smokes, at near its full strength."""

    def median(extents: Sequence[Extent]) -> Extent:
        most = max(extent.weight for extent in extents)
        strong = [extent for extent in extents if extent.weight >= 0.6 * most]
        height, foot = np.median([extent[:2] for extent in strong], axis=0).tolist()
        return strong[0]._replace(height=height, foot=foot)

    flame, whole = map(median, zip(*moments, strict=True))
    if flame.height > PILOT * whole.height:
        return flame
    return whole if whole.height else None


def _origin(preset: Preset) -> tuple[float, float]:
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
        self._origin = _origin(preset)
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
