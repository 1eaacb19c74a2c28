"""Turns a burn's mattes, rectangles and polygons into one mask of what burns."""

import math

import numpy as np
from PIL import Image, ImageDraw

from firesim.errors import InputError
from firesim.fields.color import smooth
from firesim.fields.planes import local_mean, noise, softened
from firesim.maths.random import Stream
from firesim.media.footage import Footage, matte_reading, mattes
from firesim.media.reader import examined
from firesim.preset.burn import Burn, Points
from firesim.preset.kinds.plates import Media

FINER = 2  # times the map's size, at which polygons are drawn
SNAP_REACH = 0.008  # of the picture's longer side
SMALL_REACH = 0.05  # of a small region's width, if that is less
ALIKE = 0.012  # colours nearer than the root of this tell nothing of where an edge is
ROUGHNESS = 0.1


def map_points(points: Points, plate: Footage, size: tuple[int, int]) -> np.ndarray:
    """(points, 2), in the pixels of a map of that size."""
    pixels = [(x.of(plate.width), y.of(plate.height)) for x, y in points]
    places: np.ndarray = np.multiply(pixels, np.divide(size, (plate.width, plate.height)))
    return places


def written(points: Points) -> str:
    shown = (",".join(f"{one.amount:g}{'%' * one.is_percent}" for one in xy) for xy in points[:4])
    return " ".join(shown) + " ..." * (len(points) > 4)


def region_mask(
    keys: Burn, plate: Footage, light: np.ndarray, stream: Stream, notes: list[str]
) -> np.ndarray:
    """From 0 to 1, for each pixel of `light`, which is the plate at the map's size."""
    size = light.shape[1], light.shape[0]
    mask, typed = np.zeros((2, *light.shape[:2]), np.float32)
    for one in keys.region:
        if isinstance(one, Media):
            mask = np.maximum(mask, _matte(one, plate, size, notes))
        else:
            typed = np.maximum(typed, _polygon(one, plate, size))
    if keys.snap and typed.any():
        typed = _snapped(typed, np.sqrt(light.clip(0, 1)), keys.snap, stream)
    return np.asarray(np.maximum(mask, typed))


def _matte(file: Media, plate: Footage, size: tuple[int, int], notes: list[str]) -> np.ndarray:
    matte = examined(file)
    if not matte.is_shaped_like(plate):
        raise InputError(
            f"the region {matte.label} is {matte.width}x{matte.height}, and the picture is "
            f"{plate.width}x{plate.height}. Give it the picture's shape."
        )
    notes += matte_reading(matte).notes
    if not matte.is_still:
        notes.append(f"only the first frame of the region {matte.label} is used. --track moves it.")
    reel = mattes(matte, 1)
    mask = reel.at(0, size)
    reel.close()
    if mask.max() < 0.5:
        raise InputError(f"the region {matte.label} is empty. Make what burns white, or opaque.")
    return mask


def _polygon(points: Points, plate: Footage, size: tuple[int, int]) -> np.ndarray:
    corners = map_points(points, plate, size) * FINER
    if len(corners) == 2:
        (left, top), (right, bottom) = corners
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    canvas = Image.new("L", (size[0] * FINER, size[1] * FINER))
    if np.linalg.matrix_rank(corners - corners[0], tol=1e-3) == 2:
        ImageDraw.Draw(canvas).polygon(corners.ravel().tolist(), fill=255)
    mask = np.asarray(canvas.reduce(FINER), np.float32) / 255
    is_shares = all(0 <= one.amount <= 1 and not one.is_percent for xy in points for one in xy)
    if mask.max() < 0.5 or is_shares:
        raise InputError(
            f'the region "{written(points)}" covers none of the picture, which is '
            f"{plate.width}x{plate.height}. Count from its top left, in pixels or as 40%,60%."
        )
    return mask


def _snapped(mask: np.ndarray, colors: np.ndarray, amount: float, stream: Stream) -> np.ndarray:
    """Near the edge, each pixel joins the side that it is more like. Elsewhere noise decides."""
    reach = amount * min(SNAP_REACH * max(mask.shape), SMALL_REACH * math.sqrt(mask.sum()))
    soft = softened(mask, reach)
    doubtful, step = np.nonzero((soft > 0.02) & (soft < 0.98)), max(int(reach / 2), 1)
    sides = smooth((soft[::step, ::step] - 0.6) / 0.35), smooth((0.4 - soft[::step, ::step]) / 0.35)
    likeness, contrast, coarse = 0.0, ALIKE, (doubtful[0] // step, doubtful[1] // step)
    for plane in colors.transpose(2, 0, 1):
        means = (local_mean(plane[::step, ::step], side, 2 * reach / step) for side in sides)
        inside, outside = (mean[coarse] for mean in means)
        likeness += (plane[doubtful] - (inside + outside) / 2) * (inside - outside)
        contrast += (inside - outside) ** 2
    ragged = noise(doubtful[1] / (3 * reach), doubtful[0] / (3 * reach), stream, 4, 0.7)
    verdict = soft[doubtful] - 0.5 + np.clip(likeness / contrast, -0.4, 0.4) + ROUGHNESS * ragged
    snapped = (soft > 0.5).astype(np.float32)
    snapped[doubtful] = smooth(0.5 + 4 * verdict)
    return snapped if snapped.max() > 0.5 else mask
