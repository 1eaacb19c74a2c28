"""Works out what the effect does to the plate around it: cast light, shade and shimmer."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.fields.levels import flame_of, light_of, shares_of
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.plate import fields
from firesim.renderer.plate.composite import ACROSS, FIELDS, LIGHT, SHADE
from firesim.renderer.plate.match import Conditions
from firesim.renderer.plate.placement import PIXEL_CENTRE, Anchor, Extent, Mapping

if TYPE_CHECKING:
    from firesim.renderer.props.moments import LitProps

CELLS_TO_A_FLAME, MOST_CELLS = 32, 160  # of the grid: in a flame's height, and along a side
FINER = 2  # times as many, around props, whose shadows are sharper
LEAST_TILT = math.sin(math.radians(3))
UNSEEN = 0.005  # a gain in light that is under a level, and is left out
SCORCHING = 0.3  # seconds from the simulation's start


class Layers(NamedTuple):
    """The plate and the effect in one frame, before the composite."""

    time: float
    plate: np.ndarray
    effect: np.ndarray
    props: "LitProps | None"
    anchor: Anchor
    mapping: Mapping


class Fields(NamedTuple):
    cell: int  # pixels between the grid's points
    values: np.ndarray  # (FIELDS, rows, columns)
    firelight: np.ndarray  # the colour of the cast light, as the plate's white would reflect it


class Surroundings:
    """`preset` is the one that has been matched to the plate."""

    def __init__(self, preset: Preset, extent: Extent, conditions: Conditions) -> None:
        self._keys, self._extent, self._conditions = preset.plate, extent, conditions
        self._exposure = preset.image.exposure
        # Seen edge on, the props' own ground shows nothing.
        self._catches = camera(preset, Framing(0, 0), 0).back[1] > LEAST_TILT
        self._period = preset.time.duration if preset.time.loop else None

    def of(self, frame: Layers) -> Fields:
        keys, (height, width, _) = self._keys, frame.plate.shape
        props = frame.props if keys.ground and keys.light and self._catches else None
        spacing = _spacing(frame.anchor.height, (width, height))
        cell = math.ceil(max(spacing / FINER if props else spacing, 2))
        grid = fields.grid_for(frame.anchor, (width, height), cell)
        ground_light = self._ground_light(props, frame.mapping, grid) if props else None
        light, coverage = effect_on_grid(frame.effect, frame.mapping, grid)
        flame = flame_of(light, coverage)
        values, firelight = np.zeros((FIELDS, *flame.shape), np.float32), np.zeros(3)
        if keys.light and keys.ground:
            shade = ground_light.shade if ground_light else self._shade(coverage, grid, frame.time)
            values[SHADE] = fields.frayed(shade, grid) * min(keys.light, 1)
        if keys.light and flame.any():
            things = fields.surfaces(light_of(frame.plate[::cell, ::cell, :3]), grid, keys.ground)
            cast = fields.cast_light(flame, grid, things, keys.ground, ground_light)
            values[LIGHT] = np.maximum(cast * (keys.light * self._conditions.dimness) - UNSEEN, 0)
            color = np.einsum("yxc,yx->c", light, flame)
            firelight = _reflected(color / color.max(), self._conditions.tint)
        if keys.haze and flame.any():
            bends = fields.shimmer(flame, grid, frame.time, self._period)
            values[ACROSS:] = bends * (keys.haze * frame.anchor.height)
        return Fields(cell, values, firelight)

    def _shade(self, coverage: np.ndarray, grid: fields.Grid, time: float) -> np.ndarray:
        """Guessed from the effect's picture."""
        clear = 1 - fields.shadow(coverage, grid)
        if self._extent.is_flame and self._extent.foot:
            burnt = 1 if self._period else min(time / SCORCHING, 1)
            clear *= 1 - fields.scorch(grid, self._extent.foot) * burnt
        shade: np.ndarray = 1 - clear
        return shade

    def _ground_light(
        self, props: "LitProps", mapping: Mapping, grid: fields.Grid
    ) -> fields.GroundLight:
        """From a small picture of the ground, whose framing changes only if the effect's does."""
        from PIL import Image, ImageFilter

        view = mapping.framing
        shrink = max(_spacing(view.zoom * self._extent.height, view[:2]) / FINER, 1)
        width, height = (math.ceil(side / shrink) + 2 for side in view[:2])
        ground = props.ground(view._replace(width=width, height=height, zoom=view.zoom / shrink))
        step = grid.cell * mapping.scale / shrink
        at = (mapping.shift + PIXEL_CENTRE - complex(*view[:2]) / 2) / shrink
        at += complex(width, height) / 2 - step * PIXEL_CENTRE

        def on_grid(plane: np.ndarray) -> np.ndarray:
            # The props are in it too, and would show round their own edges if they did not shrink.
            image = Image.fromarray(plane.astype(np.float32)).filter(ImageFilter.MinFilter(3))
            size, affine = (
                (grid.x.size, grid.y.size),
                (step.real, -step.imag, at.real, step.imag, step.real, at.imag),
            )
            moved = image.transform(size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
            return fields.near(np.asarray(moved), grid)

        return fields.GroundLight(
            on_grid(1 - ground.shade**1.5), on_grid(ground.firelight[0] * self._exposure)
        )


def _reflected(color: np.ndarray, tint: np.ndarray) -> np.ndarray:
    """Divides the flame's colour by the plate's tint, but never so far as to turn its hue."""
    strongest = tint[color.argmax()]
    limited: np.ndarray = (color * strongest / tint).clip(color**2, color**0.5) / strongest
    return limited


def _spacing(flame_height: float, size: tuple[int, int]) -> float:
    return max(flame_height / CELLS_TO_A_FLAME, max(size) / MOST_CELLS)


def effect_on_grid(
    effect: np.ndarray, mapping: Mapping, grid: fields.Grid
) -> tuple[np.ndarray, np.ndarray]:
    """The effect's light and coverage."""
    cells = np.arange(grid.x.size) + 1j * np.arange(grid.y.size)[:, None]
    at, (height, width, _) = (
        np.rint(cells * (grid.cell * mapping.scale) + mapping.shift),
        effect.shape,
    )
    coarse = effect[at.imag.clip(0, height - 1).astype(int), at.real.clip(0, width - 1).astype(int)]
    return np.minimum(light_of(coarse[..., :3]), 1), shares_of(coarse[..., 3])
