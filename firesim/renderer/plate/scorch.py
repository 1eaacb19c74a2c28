"""Dries, chars and dusts with ash the ground around a fire, keeping the plate's own texture.

Distances are in radii of the fire's fuel, along the ground.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import ByteArray, Columns, Record, WordColumns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    fma,
    load,
    maximum,
    minimum,
    nearest,
    some,
    where,
)
from firesim.fields import texels
from firesim.fields.color import LUMA, LUMA_WEIGHTS, encode_srgb, light_of
from firesim.fields.color import smooth as eased
from firesim.fields.planes import Registration, Warp, flat, noise, on_map, sample, softened
from firesim.maths.elementary import clamp, saturate, smooth
from firesim.maths.random import Stream
from firesim.maths.vector import dot, store3, vector
from firesim.renderer.film.pixel import Process, put_pixels, white_of
from firesim.renderer.plate.placement import Anchor

REACH = 2.6
DRIED, CHARRED, ASHEN = (2.1, 0.9), (1.6, 0.5), (1.38, 0.35)  # where each begins; its edge's width
LOBED, RAGGED, TUFTED = 0.1, 0.06, 0.4  # how far coarse and fine noise, and the plate, move those
STRAW = 1.42, 1.0, 0.45  # what is green dries to this, times its luma
CHAR, ASH, PALEST_ASH = 0.2, 2.0, 0.5  # their light, over that of the ground; the most light
ASH_COLOR = 1.03, 1.0, 0.96
NEARER = 0.13  # perspective: how much more of the ground shows in front than behind
DIMMEST = 1e-3  # light
FINEST, COARSE = 128, 20  # cells to a radius: of the noise at most, and of the ground's usual light


class Burn(Record):
    patch: texels.Picture
    output: Process
    to_map: Warp
    to_usual: Warp
    burnt: float


class Maps(NamedTuple):
    distance: Columns  # from the fire, with a ragged outline
    dust: Columns  # from 0 to 1: where ash may lie
    usual: Columns  # the plate's mean luma nearby


@inline
def burnt_light(light: Vec3, usual: Floats, distance: Floats, dust: Floats) -> Vec3:
    luma = maximum(dot(light, vector(LUMA_WEIGHTS)), DIMMEST)
    detail = clamp(luma / usual, 0.3, 2.5)
    distance = fma((detail - 1.0) / (detail + 1.0), 2.0 * TUFTED, distance)  # bright tufts last
    is_green = smooth((light.y - maximum(light.x, light.z)) / luma * 4.0)
    dried = smooth((DRIED[0] - distance) / DRIED[1]) * fma(is_green, 0.75, 0.15)
    light = fma(vector(STRAW) * luma - light, dried, light)
    light = fma(
        usual * CHAR * detail * detail - light, smooth((CHARRED[0] - distance) / CHARRED[1]), light
    )
    ash = vector(ASH_COLOR) * (minimum(usual * ASH, PALEST_ASH) * detail)
    return fma(ash - light, smooth((ASHEN[0] - distance) / ASHEN[1]) * dust, light)


@kernel
def scorch_patch(
    burn: Burn, maps: Maps, patch: WordColumns, matte: Columns, pixels: ByteArray, planes: Columns
) -> None:
    """Writes sRGB `pixels`, or for a plate of floats a row of `planes` for each channel."""
    shape = burn.patch
    for y in range(shape.height):
        for x in range(0, shape.width, LANES):
            stored, alpha = texels.texels_from(shape, patch, y * shape.width + x)
            across, down = on_map(burn.to_map, x, y)
            distance = sample(maps.distance, burn.to_map.width, across, down) / burn.burnt
            if some(distance < REACH):
                dust = sample(maps.dust, burn.to_map.width, across, down)
                across, down = on_map(burn.to_usual, x, y)
                usual = sample(maps.usual, burn.to_usual.width, across, down)
                light = texels.light_of(shape, stored)
                change = burnt_light(light, usual, distance, dust) - light
                if matte.shape[0]:  # what stands in front is not the ground
                    change *= 1.0 - load(matte, y, x)
                light += change
                new = light if shape.depth == texels.FLOAT else encode_srgb(saturate(light))
                stored = where(dot(change, change) > 0.0, new, stored)
            if shape.depth == texels.FLOAT:
                store3(planes, 3 * y, x, stored)
            else:
                levels, alpha = stored * white_of(burn.output), alpha * white_of(burn.output)
                put_pixels(burn.output, pixels, x, y, shape.width, nearest(levels), alpha)


@lru_cache(maxsize=8)
def _maps(cells: int, squash: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The distance and the dust as the camera sees them, with the fire in the middle."""
    tall = min(REACH * squash / (1 - REACH * NEARER), 1.5 * REACH)
    right, down = (
        np.arange(-side, side, 1 / cells, dtype=np.float32) for side in (1.3 * REACH, tall)
    )
    near = np.maximum(1 + down[:, None] * (NEARER / squash), 0.1)
    x, z = right / near, down[:, None] / near / squash
    grit = noise(x * 9, z * 6, Stream(seed, "ash"), 4, 0.8)
    edge = RAGGED * noise(x * 1.6, z * 1.6, Stream(seed, "scorch"), 4, 0.7)
    lobes = LOBED * noise(x * 0.5, z * 0.5, Stream(seed, "lobes"), 1)
    radius = np.hypot(x, z)
    distance = radius * (1 + lobes + edge + 0.03 * grit) + eased(2 * (radius - REACH) + 1)
    return distance, eased(0.5 + 0.12 * grit + 2.5 * edge) * eased(0.55 + 0.3 * grit)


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
    cells = min(2 ** math.ceil(math.log2(max(radius, 4))), FINEST)
    distance, dust = _maps(cells, squash, seed)
    factor, middle = cells / radius / anchor.turn, complex(*distance.shape[::-1]) / 2
    whole = Registration(pixels.shape[1::-1], factor, middle - factor * anchor.point)
    left, top, right, bottom = box_of(whole, distance.shape)
    patch, nothing = pixels[top:bottom, left:right], np.empty((0, 0), np.float32)
    if not (patch.size and burnt):
        return
    (height, width, _), step = patch.shape, math.ceil(radius / COARSE)
    usual = softened(light_of(patch[::step, ::step, :3]) @ LUMA + DIMMEST, radius / step / 5)
    burn = Burn(
        patch=texels.shape_of(patch),
        output=Process(width=width, height=height, channels=4, depth=pixels.itemsize),
        to_map=whole._replace(shift=whole.shift + factor * complex(left, top)).warp(dust.shape[1]),
        to_usual=Registration((width, height), 1 / step, 0).warp(usual.shape[1]),
        burnt=burnt,
    )
    is_float = pixels.dtype == np.float32
    new = np.empty((height, width, 3 if is_float else 4), pixels.dtype)
    held = nothing if matte is None else matte[top:bottom, left:right]
    given = burn, Maps(flat(distance), flat(dust), flat(usual)), texels.words_of(patch), held
    scorch_patch(
        *given, new.reshape(-1).view("u1"), new.reshape(-1, width) if is_float else nothing
    )
    if is_float:
        new = new.reshape(height, 3, width).transpose(0, 2, 1)
    patch[..., : new.shape[2]] = new


def box_of(to_map: Registration, shape: tuple[int, ...]) -> tuple[int, int, int, int]:
    """The pixels that show the map: left, top, and one past the right and the bottom."""
    (rows, columns), (width, height) = shape, to_map.size
    corners = (
        np.array([0, columns, 1j * rows, columns + 1j * rows]) - to_map.shift
    ) / to_map.factor
    left, right = np.clip([corners.real.min(), corners.real.max() + 1], 0, width).astype(int)
    top, bottom = np.clip([corners.imag.min(), corners.imag.max() + 1], 0, height).astype(int)
    return int(left - left % LANES), int(top), int(right), int(bottom)
