"""Works out how burnt and how hot each point of a prop is, from the fuel near it.

A pile of logs or a bed of coals is a hearth. `burn` is 0 where fire has left no mark, and 1 where
wood is deep char. `heat` is 0 where nothing glows, and 1 for the brightest ember.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from firesim.geometry.mesh import dot, ramp, transformed, unit, vectors
from firesim.geometry.shapes import axes_of
from firesim.preset.prop import Prop

HEART = {"logs": 0.25, "coals": 0.08}  # how far above the ground a hearth is hottest, in radii
SOOT = 1.4  # the burn of what is straight above it


class Hearth(NamedTuple):
    heart: np.ndarray  # (3, 1)
    axes: np.ndarray  # to its own frame, in which its edge is at 1
    radius: float
    has_coals: bool


def hearths(props: Iterable[Prop]) -> list[Hearth]:
    found = []
    for prop in props:
        if prop.shape in HEART and prop.char:
            axes, (wide, _, deep) = axes_of(prop), prop.half_extent()
            heart = vectors(*(prop.position + axes[1] * HEART[prop.shape] * prop.reach))
            radii = np.array([wide, 1.3 * prop.reach, deep])
            found.append(Hearth(heart[:, None], axes.T / radii, prop.reach, prop.shape == "coals"))
    return found


def scorched(
    places: np.ndarray, normals: np.ndarray, prop: Prop, fires: list[Hearth]
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each point's burn and heat. Wood burns most on the side that faces the heart."""
    burn, heat = np.full((2, places.shape[1]), -1, np.float32)
    exposure = 0.45 if prop.shape == "stones" else 0.25  # stones are marked by smoke alone
    for fire in fires if prop.char else ():
        towards = fire.heart - places
        offset = transformed(fire.axes, towards)
        out, facing = np.sqrt(dot(offset, offset)), dot(unit(towards), normals)
        burn = np.maximum(burn, 1.95 - 1.65 * out + exposure * facing + 0.6 * (prop.char - 1))
        soot = SOOT - 0.62 * np.hypot(towards[0], towards[2]) / fire.radius + 0.12 * offset[1]
        burn = np.maximum(burn, soot - ramp(-0.4, 0.15, offset[1]) + 0.6 * (prop.char - 1))
        if prop.shape == "logs":
            heat = np.maximum(heat, 1.02 - 1.1 * out + 0.36 * facing - 0.24 * normals[1])
        elif fire.has_coals:
            heat = np.maximum(heat, ramp(0.97, 0.2, out))
    return burn, heat
