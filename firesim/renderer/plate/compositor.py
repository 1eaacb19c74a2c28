"""A preset with a plate in; for each moment the framing, the matte and the finished picture out."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from firesim.backend.threads import Pool
from firesim.fields.levels import shares_of
from firesim.media.footage import Player
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing
from firesim.renderer.plate import match
from firesim.renderer.plate.composite import Inputs, composite
from firesim.renderer.plate.placement import Placement, Survey, measured
from firesim.renderer.plate.sources import sources
from firesim.renderer.plate.surroundings import Frame, Surroundings
from firesim.scene import resolve

if TYPE_CHECKING:
    from firesim.renderer.props.moments import LitProps

ASH = np.array([1.15, 1.0, 0.85])  # the colour of a scorch, beside grey


class Compositor:
    """What the frames of one run share. Close it afterwards."""

    def __init__(self, preset: Preset, survey: Survey, pool: Pool) -> None:
        self.keys, self.sources, self.pool = preset.plate, sources(preset), pool
        self.warmup = resolve(preset).warmup
        extent = measured(preset, survey)
        self.placement = cache(partial(Placement, preset, self.sources, extent))
        footage, holdout = self.sources.plate, self.sources.holdout
        self._players = players = [Player(each, pool.size) for each in (footage, holdout) if each]
        # The latest is kept, so that what is still is prepared once.
        self.plate = lru_cache(1)(lambda at, size: _opaque(players[0].frame(at), size))
        self.matte = lru_cache(1)(lambda at, size: _matte(players[1].frame(at), size, by_alpha))
        by_alpha = bool(holdout) and _least_alpha(players[1].frame(0)) < 0.5
        size = footage.width, footage.height
        middle = footage.length // 2  # the first frame may be a fade from black
        anchor = self.placement(size).anchor(middle)
        self.conditions = match.conditions(self.plate(middle, size), anchor)
        self.preset = match.matched(preset, self.conditions)
        self.surroundings = Surroundings(self.preset, extent, self.conditions)
        if not preset.image.transparent:  # the composite does the dimming
            image = self.preset.image.replace(transparent=True, opacity=0.0)
            self.preset = self.preset.replace(image=image)

    def at(self, time: float, size: tuple[int, int]) -> "PlateFrame":
        return PlateFrame(self, time, size)

    def close(self) -> None:
        for player in self._players:
            player.close()


class PlateFrame:
    """One moment of a run, for an output of one size."""

    def __init__(self, run: Compositor, time: float, size: tuple[int, int]) -> None:
        self._run, self._time, self._size, self._placement = run, time, size, run.placement(size)
        self._number = run.sources.frame_at(time - run.warmup)
        self._anchor = self._placement.anchor(self._number)
        self.framing = self._placement.framing(self._anchor, size)

    @property
    def matte(self) -> np.ndarray | None:
        """From 0 to 1: how much of each pixel is in front of the effect."""
        if not (holdout := self._run.sources.holdout):
            return None
        return self._run.matte(min(self._number, holdout.length - 1), self._size)

    def composited(
        self, develop: Callable[[Framing], tuple[np.ndarray, "LitProps | None"]]
    ) -> np.ndarray:
        """`develop` gives the effect alone, as premultiplied RGBA of the type that is wanted."""
        run, mapping = self._run, self._placement.mapping(self._number)
        index = min(self._number, run.sources.plate.length - 1)
        plate, (effect, props) = run.plate(index, self._size), develop(mapping.framing)
        cast = run.surroundings.of(Frame(self._time, plate, effect, props, self._anchor, mapping))
        return composite(
            Inputs(plate, effect, self.matte, cast.firelight, cast.values),
            run.pool,
            cell=cast.cell,
            is_aligned=mapping.framing == self.framing,
            scale=mapping.scale,
            shift=mapping.shift,
            ash=ASH * run.conditions.tint,
            black=run.conditions.black * run.keys.match,
            opacity=run.keys.opacity,
            grain=run.conditions.grain * run.keys.match,
            seed=index,  # a photograph's own grain stands still
        )


def _opaque(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Over black, as a background is. EXR is that already."""
    if pixels.dtype != np.float32 and _least_alpha(pixels) < 0.998:
        pixels = np.rint(pixels * shares_of(pixels[..., 3:])).astype(pixels.dtype)
    return _fitted(pixels, size)


def _matte(pixels: np.ndarray, size: tuple[int, int], by_alpha: bool) -> np.ndarray:
    """Its alpha if that cuts anything out, here or in its first frame; or its brightest channel."""
    if by_alpha or _least_alpha(pixels) < 0.5:
        values = pixels[..., 3]
    else:
        values = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    shares = shares_of(_fitted(values[..., None], size)[..., 0])
    return shares.clip(0, 1) if pixels.dtype == np.float32 else shares


def _least_alpha(pixels: np.ndarray) -> float:
    if pixels.dtype == np.uint8:  # alpha is a word's top byte, and whole words are quick to search
        return float(pixels.view("<u4").min() >> 24) / 255
    return float(shares_of(pixels[..., 3].min()))


def _fitted(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Scaled to cover that size, and cropped about its centre."""
    if pixels.shape[1::-1] == size:
        return pixels
    from PIL import Image, ImageOps

    fit = partial(ImageOps.fit, size=size, method=Image.Resampling.BICUBIC)
    if pixels.shape[2] == 4 and pixels.dtype == np.uint8:
        return np.asarray(fit(Image.frombytes("RGBX", pixels.shape[1::-1], pixels.tobytes())))
    planes = [fit(Image.fromarray(plane.astype(np.float32))) for plane in pixels.transpose(2, 0, 1)]
    scaled = np.dstack([np.asarray(plane) for plane in planes])
    if pixels.dtype == np.float32:
        return scaled
    levels: np.ndarray = np.rint(scaled.clip(0, np.iinfo(pixels.dtype).max))
    return levels.astype(pixels.dtype)
