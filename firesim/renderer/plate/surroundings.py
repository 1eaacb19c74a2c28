"""Works out what the effect does to the plate around it: cast light, shade and shimmer."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.fields.color import flame_of, light_of, shares_of
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.plate import fields
from firesim.renderer.plate.composite import ACROSS, FIELDS, LIGHT, SHADE
from firesim.renderer.plate.match import Conditions
from firesim.renderer.plate.placement import PIXEL_CENTRE, Anchor, Fire, Mapping
from firesim.renderer.plate.scorch import scorch
from firesim.renderer.plate.sun import Sun
from firesim.scene import resolve

if TYPE_CHECKING:
    from firesim.renderer.props.moments import LitProps

CELLS_TO_A_FLAME, MOST_CELLS = 32, 160  # of the grid: in a flame's height, and along a side
FINER = 2  # times as many, around props, whose shadows are sharper
LEAST_TILT = math.sin(math.radians(3))
UNSEEN = 0.005  # a gain in light that is under a level, and is left out
SCORCHING, SPREADING = 0.3, 1.2  # seconds for a flame to blacken its foot, and the ground around
PERSPECTIVE, FLATTEST = 1.5, 0.27  # ground is foreshortened to this times the tilt's sine, or more
LARGE_FIRE = 0.25  # how well a fluid's firelight shows by day, beside at night
BRIGHT_CLOUD = Sun(-120, 50)  # where an overcast sky's light is taken to come from


class Fields(NamedTuple):
    cell: int  # pixels between the grid's points
    values: np.ndarray  # (FIELDS, rows, columns)
    firelight: np.ndarray  # the colour of the cast light, as the plate's white would reflect it


class Surroundings:
    """`preset` is the one that has been matched to the plate."""

    def __init__(self, preset: Preset, fires: Sequence[Fire], conditions: Conditions) -> None:
        self._preset, self._fires, self._conditions = preset, fires, conditions
        self._period = preset.time.period
        self._tilt = float(camera(preset, Framing(0, 0), 0).back[1])  # its sine
        self._scorch = preset.plate.scorch * preset.plate.ground * (preset.style.kind == "none")
        self._sun, self._dimness = conditions.sun, conditions.dimness
        if resolve(preset).fluids:  # so large a fire lights and shades the ground on any day
            self._dimness = max(self._dimness, LARGE_FIRE)
            if preset.plate.sun is None:
                sun = self._sun if self._sun.strength else BRIGHT_CLOUD
                self._sun = sun._replace(strength=max(sun.strength, conditions.daylight))

    def of(
        self,
        plate: np.ndarray,
        effect: np.ndarray,
        props: "LitProps | None",
        origin: Anchor,
        mapping: Mapping,
        time: float,
    ) -> Fields:
        keys, (height, width, _) = self._preset.plate, plate.shape
        # Seen edge on, the props' own ground shows nothing; and several fires share no ground.
        catches = keys.ground and keys.light and self._tilt > LEAST_TILT and len(self._fires) == 1
        props = props if catches else None
        anchors = [one.at(origin) for one in self._fires]
        spacing = _spacing(min(anchor.height for anchor in anchors), (width, height))
        cell = math.ceil(max(spacing / FINER if props else spacing, 2))
        grids = [fields.grid_for(anchor, (width, height), cell) for anchor in anchors]
        light, coverage = effect_on_grid(effect, mapping, grids[0])
        flame, seen = flame_of(light, coverage), light_of(plate[::cell, ::cell, :3])
        # Each cell belongs to the fire whose middle is nearest.
        owners = np.argmin([np.hypot(grid.x, (grid.y + 0.5) / 2) for grid in grids], axis=0)
        values, firelight = np.zeros((FIELDS, *flame.shape), np.float32), np.zeros(3)
        for index, (fire, anchor, grid) in enumerate(zip(self._fires, anchors, grids, strict=True)):
            own, is_own = flame * (owners == index), owners == index
            ground = self._ground_light(props, mapping, grid) if props else None
            if keys.light and keys.ground:
                shade = self._shade(fire, coverage * is_own, grid, ground, time)
                if (sun := self._sun).strength:
                    shade = np.maximum(shade, fields.sun_shadow(coverage * is_own, seen, grid, sun))
                np.maximum(values[SHADE], shade * min(keys.light, 1), out=values[SHADE])
            if keys.light and own.any():
                things = fields.surfaces(seen, grid, keys.ground)
                cast = fields.cast_light(own, grid, things, keys.ground, ground)
                values[LIGHT] += np.maximum(cast * (keys.light * self._dimness) - UNSEEN, 0)
            if keys.haze and own.any():
                bends = fields.shimmer(own, grid, time, self._period)
                values[ACROSS:] += bends * (keys.haze * anchor.height)
        if keys.light and flame.any():
            color = np.einsum("yxc,yx->c", light, flame)
            firelight = _reflected(color / color.max(), self._conditions.tint)
        return Fields(cell, values, firelight)

    def scorched(
        self, plate: np.ndarray, matte: np.ndarray | None, anchor: Anchor, time: float
    ) -> np.ndarray:
        """Returns the plate with the ground burnt around each fire."""
        burning = [fire for fire in self._fires if fire.radius and self._scorch]
        plate = plate.copy() if burning else plate
        for fire in burning:
            own, squash = fire.at(anchor), max(self._tilt * PERSPECTIVE, FLATTEST)
            radius = fire.radius * own.height * self._scorch
            scorch(
                plate,
                matte,
                own,
                radius,
                squash,
                self._burnt(fire, time, SPREADING),
                self._preset.seed,
            )
        return plate

    def _burnt(self, fire: Fire, time: float, seconds: float) -> float:
        return 1 if self._period else min(max(time - fire.start, 0) / seconds, 1)

    def _shade(
        self,
        fire: Fire,
        coverage: np.ndarray,
        grid: fields.Grid,
        ground: fields.GroundLight | None,
        time: float,
    ) -> np.ndarray:
        """What the props' own ground shows, or else a guess from the effect's picture."""
        clear = 1 - (ground.shade if ground else fields.shadow(coverage, grid))
        if fire.extent.is_flame and fire.extent.foot and not (ground or self._scorch):
            clear *= 1 - fields.scorch(grid, fire.extent.foot) * self._burnt(fire, time, SCORCHING)
        return fields.frayed(1 - clear, grid)

    def _ground_light(
        self, props: "LitProps", mapping: Mapping, grid: fields.Grid
    ) -> fields.GroundLight:
        """Samples a small picture of the props' ground, which is framed as the effect is."""
        from PIL import Image, ImageFilter

        view = mapping.framing
        shrink = max(_spacing(view.zoom * self._fires[0].extent.height, view[:2]) / FINER, 1)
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
            on_grid(1 - ground.shade**1.5),
            on_grid(ground.firelight[0] * self._preset.image.exposure),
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
    """Samples the effect's light and coverage at the grid's points."""
    cells = np.arange(grid.x.size) + 1j * np.arange(grid.y.size)[:, None]
    at, (height, width, _) = (
        np.rint(cells * (grid.cell * mapping.scale) + mapping.shift),
        effect.shape,
    )
    coarse = effect[at.imag.clip(0, height - 1).astype(int), at.real.clip(0, width - 1).astype(int)]
    return np.minimum(light_of(coarse[..., :3]), 1), shares_of(coarse[..., 3])
