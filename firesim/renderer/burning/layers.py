"""Prepares what shows through a burning picture, and gives the finished picture its alpha."""

import numpy as np

from firesim.fields.color import light_of, shares_of
from firesim.fields.texels import FLOAT
from firesim.preset.values import Background
from firesim.renderer.film.develop import backdrop
from firesim.renderer.film.pixel import bleed


def background_pixels(background: Background, size: tuple[int, int]) -> np.ndarray:
    rows = backdrop(background, *size, display=True).reshape(size[1], 3, -1).transpose(0, 2, 1)
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    pixels[..., :3] = np.rint((rows if rows.shape[1] == size[0] else rows[:, :1]) * 255)
    return pixels


def alike(plate: np.ndarray, under: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    """Both in the deeper of their two types."""
    if under is None:
        return plate, None
    return _deepened(plate, under.itemsize), _deepened(under, plate.itemsize)


def _deepened(pixels: np.ndarray, depth: int) -> np.ndarray:
    if pixels.itemsize >= depth:
        return pixels
    if depth != FLOAT:
        return np.asarray(pixels * np.uint16(257))
    alpha = shares_of(pixels[..., 3:])
    return np.dstack([light_of(pixels[..., :3]) * alpha, alpha])


def with_alpha(colors: np.ndarray, coverage: np.ndarray, plate: np.ndarray | None) -> np.ndarray:
    """RGBA, from colours over black.

    Given the unburnt `plate` the alpha is straight, and what is unchanged has the plate's values.
    """
    if colors.dtype == np.float32:
        return np.dstack([colors, coverage])
    white = np.iinfo(colors.dtype).max
    alpha = np.rint(coverage * white).astype(colors.dtype)
    for channel in range(3):  # light hides as much as it gives
        np.maximum(alpha, colors[..., channel], out=alpha)
    pixels = np.dstack([colors, alpha])
    if plate is not None:
        veiled = np.nonzero((alpha > 0) & (alpha < white))
        levels, share = colors[veiled], shares_of(alpha[veiled])[:, None]
        own = shares_of(plate[veiled][:, :3]).clip(0, 1) * white
        is_same = (np.abs(own * share - levels) < 0.51).all(axis=1, keepdims=True)
        pixels[..., :3][veiled] = np.rint(np.where(is_same, own, levels / share))
        bleed(pixels)
    return pixels
