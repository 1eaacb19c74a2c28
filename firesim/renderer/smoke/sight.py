"""Brings the scene's camera and lights into the cells of a volume."""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from firesim.effect.look import working
from firesim.fluid.history import Volume
from firesim.preset.values import Vector
from firesim.renderer.draw.camera import NEAR, Camera
from firesim.renderer.draw.lighting import Lamp
from firesim.renderer.smoke.light import MOST_LAMPS, Lighting
from firesim.renderer.smoke.march import Eye, fire_of, flame_color

FAR = 1e9  # cells
# The sky lights smoke from three sides, as the camera sees them: right, up and towards the eye.
SKY = ((0.0, 0.97, 0.24), (0.8, 0.42, 0.43), (-0.62, 0.1, 0.78))
SKY_SHARES = 0.5, 0.3, 0.2
FIRELIGHT = 0.3  # how strongly the fire lights its own smoke


class Sight:
    """One volume before one camera. `later` moves a placed effect on by that many seconds."""

    def __init__(self, volume: Volume, camera: Camera, later: float = 0) -> None:
        pose = volume.part.placement.at(volume.seconds + later)
        self.volume, self.camera, self._inverse = volume, camera, pose.inverse()
        self.cell = cell = volume.grid.cell * pose.scale  # in the scene's units
        self.axes = [self.turned(axis) for axis in (camera.right, camera.up, camera.back)]
        self.pixels, spread = camera.scale * cell, camera.inverse_depth * cell
        self.eye = Eye(
            target=self.in_cells(camera.target),
            x=camera.x,
            y=camera.y,
            right=self.axes[0] / self.pixels,
            down=self.axes[1] / -self.pixels,
            forward=-self.axes[2],
            spread=spread,
            nearest=(NEAR - 1) / spread if spread else -FAR,
        )

    def turned(self, direction: Iterable[float]) -> np.ndarray:
        return np.array(self._inverse.direction(Vector(*direction)))

    def in_cells(self, point: Iterable[float]) -> np.ndarray:
        grid, own = self.volume.grid, self._inverse.point(Vector(*point))
        return np.asarray(np.subtract(own, grid.corner) / grid.cell - self.volume.window.corner)

    def on_axes(self, vectors: Any) -> np.ndarray:
        """Right, up and towards the eye. A matrix product would not sum in a fixed order."""
        x, y, z = vectors
        return np.stack([x * a + y * b + z * c for a, b, c in np.array(self.axes).tolist()])

    def projected(self, places: Any) -> tuple[Any, Any, Any]:
        """Where they are in the picture, and their depth behind the camera's target."""
        eye = self.eye
        right, up, back = self.on_axes(
            a - float(b) for a, b in zip(places, eye.target, strict=True)
        )
        scale = self.pixels / np.maximum(1 - back * eye.spread, NEAR)
        return eye.x + right * scale, eye.y - up * scale, -back

    def region(self) -> tuple[slice, slice]:
        """The rows and columns that the volume may cover. They start on even pixels."""
        (high, wide, deep), canvas = self.volume.window.shape, self.camera.canvas
        x, y, depth = self.projected(np.transpose([*product((0, wide), (0, high), (0, deep))]))
        if depth.min() < self.eye.nearest:  # the eye is in or beside it
            x = y = np.array([0, FAR * (depth.max() > self.eye.nearest)])
        rows, columns = (
            slice(*np.clip([ends.min() // 2 * 2, math.ceil(ends.max())], 0, most).astype(int))
            for ends, most in ((y, canvas.height), (x, canvas.width))
        )
        return rows, columns

    def distance(self) -> float:
        """Cells from the camera's target back to the middle of the box."""
        middle = np.take(self.volume.grid.shape, [1, 0, 2]) / 2 - self.volume.window.corner
        return float(self.projected(middle)[2])

    def lighting(self, lamps: Sequence[Lamp]) -> Lighting:
        """The strongest beam is the sun. Each other joins the nearest part of the sky."""
        preset = self.volume.part.preset
        beams = [one for one in lamps if any(one.towards) and not one.falls_off]
        beams = sorted(beams, key=lambda one: -sum(one.color)) or [Lamp(color=0, towards=(0, 1, 0))]
        ambient = sum((one.color for one in lamps if not any(one.towards)), np.zeros(3))
        colors, ways = np.outer(SKY_SHARES, ambient), np.array(SKY) @ self.axes
        pulls = ways * (colors.sum(axis=1, keepdims=True) + 1e-9)
        for one in beams[1:]:
            nearest = np.argmax(ways @ (way := self.turned(one.towards)))
            colors[nearest] += one.color
            pulls[nearest] += way * sum(one.color)
        sun = Lamp(
            color=beams[0].color, towards=self.turned(beams[0].towards), shadow=beams[0].shadow
        )
        sky = [
            Lamp(color=color, towards=pull / math.hypot(*pull), shadow=float(color.any()))
            for color, pull in zip(colors, pulls, strict=True)
        ]
        area, display = self.cell**2, preset.image.blend_space == "display"
        points = [
            Lamp(color=one.color / area, place=self.in_cells(one.place), spread=one.spread / area)
            for one in lamps
            if one.falls_off
        ][:MOST_LAMPS]
        return Lighting(
            beams=[sun, *sky],
            lamp_count=len(points),
            lamps=points,
            firelight=flame_color(fire_of(preset)) * FIRELIGHT,
            soot=working(preset.fluid.soot_color, display)[:3],
            dust=working(preset.fluid.dust_color, display)[:3],
        )
