"""Estimates where a plate's sun is, from a thumbnail of its sky."""

import math
from typing import NamedTuple

import numpy as np

from firesim.fields.color import LUMA, blurred
from firesim.preset.values import Vector
from firesim.renderer.draw.camera import Camera

FOCAL_LENGTH = 0.9  # of the plate's longer side
HORIZON = 0.45  # of the plate's height, from its top
SKY = 0.4  # of the plate's height: the top part, which is taken for sky
BURNT_OUT = 0.95  # the light of the sun's disc
DISC = 0.001, 0.06  # the least and the most of the plate that the disc may cover
GLARE = 0.6  # a sky with a disc in it is no brighter than this, or the disc may be a cloud
LOWEST, USUAL_HEIGHT, USUAL_SIDE = 12.0, 38.0, 110.0  # degrees
BLUE = 0.15, 0.5  # how far blue leads red in a sky, from overcast to clear
DAYLIT = 0.08, 0.2  # the sky's light, from dusk to day


class Sun(NamedTuple):
    around: float = 0.0  # degrees to the right of straight ahead
    up: float = 0.0  # degrees above the horizon
    strength: float = 0.0  # from 0 for none to 1 in a clear sky

    def direction(self, camera: Camera) -> Vector:
        """Towards it, in the world that this camera looks at."""
        around, up, (x, _, z) = math.radians(self.around), math.radians(self.up), camera.right
        right, ahead = math.sin(around) * math.cos(up), math.cos(around) * math.cos(up)
        return Vector(float(right * x + ahead * z), math.sin(up), float(right * z - ahead * x))


def estimated(light: np.ndarray) -> Sun:
    """Finds a sun that is in the picture, or else puts one beyond a blue sky's paler side."""
    (height, width, _), luma = light.shape, light @ LUMA
    sky = light[: math.ceil(SKY * height)]
    brightness = float(np.median(sky @ LUMA))
    rows, columns = np.nonzero(blurred(luma, 1)[: math.ceil(0.7 * height)] > BURNT_OUT)
    is_disc = DISC[0] < len(rows) / luma.size < DISC[1] and DAYLIT[0] < brightness < GLARE
    if is_disc and max(rows.std(), columns.std()) < 0.5 * math.sqrt(len(rows)):
        focal = FOCAL_LENGTH * max(height, width)
        around = math.degrees(math.atan2(columns.mean() - width / 2, focal))
        up = math.degrees(math.atan2(HORIZON * height - rows.mean(), focal))
        return Sun(around, max(up, LOWEST), 1.0)
    blueness = float(np.median(1 - sky[..., 0] / sky[..., 2]))
    strength = np.interp(blueness, BLUE, (0, 1)) * np.interp(brightness, DAYLIT, (0, 1))
    left, right = (np.median(half) for half in np.array_split(sky[..., 0].repeat(2, 1), 2, axis=1))
    return Sun(math.copysign(USUAL_SIDE, right - left), USUAL_HEIGHT, float(strength))
