"""Dries, chars and dusts with ash the ground around a fire, keeping the plate's own texture.

Distances are in radii of the fire's fuel, along the ground.
"""

import math

import numpy as np

from firesim.fields.color import to_levels
from firesim.fields.levels import LUMA, light_of, smooth
from firesim.fields.planes import noise, softened
from firesim.maths.random import Stream
from firesim.renderer.plate.placement import Anchor

REACH = 2.5
DRIED, CHARRED, ASHEN = (2.2, 0.7), (1.62, 0.5), (1.38, 0.35)  # where each begins; its edge's width
RAGGED, TUFTED = 0.065, 0.4  # how far noise and the plate's own detail move those edges
STRAW = np.array([1.42, 1.0, 0.45], np.float32)  # what is green dries to this, times its luma
CHAR, ASH = 0.22, 1.5  # their light, over that of the ground that they replace
ASH_COLOR = np.array([1.03, 1.0, 0.96], np.float32)
NEARER = 0.13  # perspective: how much more of the ground shows in front than behind
DIMMEST = 1e-3  # light


def scorch(
    pixels: np.ndarray,
    matte: np.ndarray | None,
    anchor: Anchor,
    radius: float,
    squash: float,
    burnt: float,
    seed: int,
) -> None:
    """Changes the plate in place. `radius` is in pixels, and `burnt` grows to 1 as the fire does.

    `squash` is how much the ground is foreshortened.
    """
    tall = min(squash / (1 - REACH * NEARER) + abs(anchor.turn.imag), 1.5)
    rows, columns = (
        slice(max(math.floor(middle - reach), 0), max(math.ceil(middle + reach), 0))
        for middle, reach in ((anchor.y, REACH * radius * tall), (anchor.x, REACH * radius * 1.2))
    )
    if not (patch := pixels[rows, columns, :3]).size:
        return
    down, across = np.ogrid[: patch.shape[0], : patch.shape[1]]
    corner = complex(columns.start, rows.start) - anchor.point
    place = ((across + 1j * down + corner) / (radius * anchor.turn)).astype(np.complex64)
    near = np.maximum(1 + place.imag * (NEARER / squash), 0.1)
    x, z = place.real / near, place.imag / near / squash

    light = light_of(patch)
    luma = np.maximum(light @ LUMA, DIMMEST)
    usual = softened(luma, radius / 5)
    detail = np.clip(luma / usual, 0.3, 2.5)
    grit = noise(x * 9, z * 6, Stream(seed, "ash"), 4, 0.8)
    edge = RAGGED * noise(x * 1.6, z * 1.6, Stream(seed, "scorch"), 4, 0.7) + 0.03 * grit
    distance = (np.hypot(x, z) * (1 + edge) + TUFTED * np.log(detail)) / max(burnt, 1e-3)
    dried, charred, ashen = (
        smooth((start - distance) / width)[..., None] for start, width in (DRIED, CHARRED, ASHEN)
    )
    red, green, blue = light.transpose(2, 0, 1)
    is_green = smooth((green - np.maximum(red, blue)) / luma * 4)[..., None]
    changed = light + (luma[..., None] * STRAW - light) * dried * (0.15 + 0.75 * is_green)
    changed += ((usual * CHAR * detail**2)[..., None] - changed) * charred
    dust = smooth(0.5 + 0.22 * grit + 2.5 * edge)[..., None]
    ash = (np.minimum(usual * ASH, 0.45) * detail * (1 + 0.2 * grit))[..., None] * ASH_COLOR
    changed += (ash - changed) * ashen * dust
    if matte is not None:  # what stands in front is not the ground
        changed += (light - changed) * matte[rows, columns, None]
    if pixels.dtype != np.float32:
        changed = np.rint(to_levels(changed.clip(0, 1)) * np.iinfo(pixels.dtype).max)
    patch[:] = np.where(dried > 0, changed, patch)
