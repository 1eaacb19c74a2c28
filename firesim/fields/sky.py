"""Guesses which parts of a photograph are sky."""

import numpy as np

from firesim.fields.color import LUMA, blurred, smooth

SKY_BY_HEIGHT = (0.7, 1), (0.9, 0.5)  # how sure that looks make it, down the picture
BLACK = 0.004  # light below which a picture tells nothing of its albedo
BLUE = 1.15  # blue over red, from which a pale thing is not a wall


def sky_in(light: np.ndarray) -> np.ndarray:
    """Rates each pixel of a picture about 160 wide as sky: smooth, and either blue or glaring."""
    luma = (light @ LUMA).clip(0, 1)
    roughness = np.abs(luma - blurred(luma, 1)) / (luma + BLACK)
    blueness = (light[..., 2] - light[..., 0]) / (luma + BLACK)
    sky: np.ndarray = np.maximum(smooth(blueness * 2), smooth((luma - 0.35) * 4))
    sky *= smooth(2 - 30 * blurred(np.minimum(roughness, 0.1), 6))  # widely, or poles get halos
    sky *= np.interp(np.linspace(0, 1, len(sky)), *SKY_BY_HEIGHT)[:, None].astype(np.float32)
    return sky


def open_sky(light: np.ndarray) -> np.ndarray:
    """The same, without white walls: sky that is not blue must reach the top of the picture."""
    sky, is_blue = sky_in(light), light[..., 2] > BLUE * light[..., 0]
    reached = blurred(np.minimum.accumulate(smooth(3 * sky)), 2)
    return np.asarray(sky * np.maximum(smooth(2 * reached), is_blue))
