"""A preset with a plate in; for each moment the framing, the matte and the finished picture out."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.draw.camera import Framing
from firesim.plate import fields, match
from firesim.plate.composite import ACROSS, FIELDS, LIGHT, SHADE, Ingredients, composite
from firesim.plate.footage import Player
from firesim.plate.levels import flame_of, light_of, shares_of
from firesim.plate.placement import MOST_PIXELS, Placement, Survey, measured
from firesim.plate.sources import sources
from firesim.preset import Preset
from firesim.preset.resolve import resolve

CELLS_TO_A_FLAME, MOST_CELLS = 32, 200  # of the fields' grid: in a flame's height, and along a side
SCORCHING = 0.3  # seconds from the simulation's start


class Compositor:
    """What the frames of one run share. Close it afterwards."""

    def __init__(self, preset: Preset, survey: Survey, pool: Pool) -> None:
        self.keys, self.sources, self.pool = preset.plate, sources(preset), pool
        self.warmup = resolve(preset).warmup
        self.period = preset.time.duration if preset.time.loop else None
        self.extent = measured(preset, survey)
        self.placement = cache(partial(Placement, preset, self.sources, self.extent))
        footage, holdout = self.sources.plate, self.sources.holdout
        self._players = [Player(each, pool.size) for each in (footage, holdout) if each]
        # The latest is kept, so that what is still is prepared once.
        self.plate = lru_cache(1)(lambda at, size: _opaque(self._players[0].frame(at), size))
        self.matte = lru_cache(1)(lambda at, size: _matte(self._players[1].frame(at), size))
        middle, size = (
            footage.length // 2,
            (footage.width, footage.height),
        )  # the first may be black
        stand = self.placement(size).stand(middle)
        self.conditions = match.conditions(self.plate(middle, size), stand)
        self.preset = match.matched(preset, self.conditions)
        if not preset.image.transparent:  # the composite does the dimming
            image = self.preset.image.replace(transparent=True, opacity=0.0)
            self.preset = self.preset.replace(image=image)

    def at(self, time: float, size: tuple[int, int]) -> "PlateFrame":
        return PlateFrame(self, time, size)

    def close(self) -> None:
        for player in self._players:
            player.close()


class Mapping(NamedTuple):
    """A pixel (x, y) of the output shows the effect's picture at `scale` * (x, y) + `shift`."""

    framing: Framing
    scale: float
    shift: tuple[float, float]


class PlateFrame:
    """One moment of a run, for an output of one size."""

    def __init__(self, run: Compositor, time: float, size: tuple[int, int]) -> None:
        self._run, self._time, self._size, self._placement = run, time, size, run.placement(size)
        self._number = run.sources.frame_at(time - run.warmup)
        self._stand = self._placement.stand(self._number)
        self.framing = self._placement.framing(self._stand, size)

    @property
    def matte(self) -> np.ndarray | None:
        """From 0 to 1: how much of each pixel is in front of the effect."""
        holdout = self._run.sources.holdout
        return (
            self._run.matte(min(self._number, holdout.length - 1), self._size) if holdout else None
        )

    def composited(self, develop: Callable[[Framing], np.ndarray]) -> np.ndarray:
        """`develop` gives the effect alone, as premultiplied RGBA of the type that is wanted."""
        run, mapping = self._run, self._mapping()
        index = min(self._number, run.sources.plate.length - 1)
        plate, effect = run.plate(index, self._size), develop(mapping.framing)
        cell = math.ceil(
            max(self._stand.height / CELLS_TO_A_FLAME, max(self._size) / MOST_CELLS, 2)
        )
        cells, firelight = self._fields(plate, effect, mapping, cell)
        return composite(
            Ingredients(plate, effect, self.matte, cells),
            run.pool,
            cell=cell,
            is_aligned=mapping.framing == self.framing,
            scale=mapping.scale,
            shift=mapping.shift,
            firelight=firelight,
            opacity=run.keys.opacity,
            grain=run.conditions.grain * run.keys.match,
            seed=index,  # a photograph's own grain stands still
        )

    def _mapping(self) -> Mapping:
        placement, stand = self._placement, self._stand
        if not placement.fixed and math.prod(self._size) <= MOST_PIXELS:
            return Mapping(self.framing, 1.0, (0.0, 0.0))
        drawn, size = placement.fixed or placement.canvas([self._number])
        scale = drawn.height / stand.height
        x, y = (drawn[axis] + (0.5 - stand[axis]) * scale - 0.5 for axis in range(2))
        return Mapping(placement.framing(drawn, size), scale, (x, y))

    def _fields(
        self, plate: np.ndarray, effect: np.ndarray, mapping: Mapping, cell: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The fields on a coarse grid, and the colour of the cast light."""
        run, keys = self._run, self._run.keys
        grid = fields.grid_for(self._stand, self._size, cell)
        columns, rows = (
            np.rint(np.arange(0, side, cell) * mapping.scale + shift).astype(int)
            for side, shift in zip(self._size, mapping.shift, strict=True)
        )
        coarse = effect.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
        light = np.minimum(light_of(coarse[..., :3]), 1)
        coverage = shares_of(coarse[..., 3])
        flame = flame_of(light, coverage)
        cells, firelight = np.zeros((FIELDS, *flame.shape), np.float32), np.zeros(3)
        if keys.light and keys.ground:
            clear = 1 - fields.shadow(coverage, grid)
            if run.extent.is_flame and run.extent.foot:
                burnt = 1 if run.period else min(self._time / SCORCHING, 1)
                clear *= 1 - fields.scorch(grid, run.extent.foot) * burnt
            cells[SHADE] = (1 - clear) * min(keys.light, 1)
        if keys.light and flame.any():
            things = fields.surfaces(light_of(plate[::cell, ::cell, :3]), grid, keys.ground)
            cast = fields.cast_light(flame, grid, things, keys.ground)
            cells[LIGHT] = cast * (keys.light * run.conditions.dimness)
            color = np.einsum("yxc,yx->c", light, flame)
            firelight = color / color.max() / run.conditions.tint
        if keys.haze and flame.any():
            bends = fields.shimmer(flame, grid, self._time, run.period)
            cells[ACROSS:] = bends * (keys.haze * self._stand.height)
        return cells, firelight


def _opaque(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Over black, as a background is. EXR is that already."""
    if pixels.dtype != np.float32 and _has_alpha(pixels):
        pixels = np.rint(pixels * shares_of(pixels[..., 3:])).astype(pixels.dtype)
    return _fitted(pixels, size)


def _matte(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Its alpha if it has any, and otherwise its brightest channel."""
    if _has_alpha(pixels):
        values = pixels[..., 3]
    else:
        values = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    return np.clip(shares_of(_fitted(values[..., None], size)[..., 0]), 0, 1)


def _has_alpha(pixels: np.ndarray) -> bool:
    return bool(shares_of(pixels[..., 3].min()) < 0.998)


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
    return np.rint(scaled.clip(0, np.iinfo(pixels.dtype).max)).astype(pixels.dtype)
