"""Builds any prop's meshes from a seed, puts them in place, and works out how burnt they are."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firesim.geometry import mesh, scatter
from firesim.geometry.logs import Log, log_mesh, woodpile
from firesim.geometry.mesh import Mesh, dot, ramp, transformed, turned, unit, vectors
from firesim.geometry.scatter import coals
from firesim.maths.random import Stream
from firesim.maths.vector import frame
from firesim.preset.prop import Prop

Maker = Callable[[Prop, float, np.random.Generator], Iterator[Mesh]]

HEART = {"logs": 0.25, "coals": 0.08}  # how far above the ground a hearth is hottest, in radii
SOOT = 1.4  # the burn of what is straight above it


def axes_of(prop: Prop) -> np.ndarray:
    """Rows (side, up, front). A capsule or a cylinder with no `normal` lies along its `size`."""
    lies = prop.shape in ("capsule", "cylinder") and "normal" not in prop.stated
    axis = prop.size if lies and prop.size and any(prop.size) else prop.normal
    return transformed(frame(axis), turned(np.eye(3), math.radians(prop.turn), 1)).T.astype(float)


def generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng(Stream(seed, purpose).bits())


@lru_cache(maxsize=8)
def _pile(prop: Prop, seed: int) -> list[Log]:
    return woodpile(prop, generator(seed, "woodpile"))


def logs_of(prop: Prop, seed: int) -> list[Log]:
    axes = axes_of(prop)
    return [
        log._replace(foot=log.foot @ axes + prop.position, head=log.head @ axes + prop.position)
        for log in _pile(prop, seed)
    ]


def _read(prop: Prop, pitch: float, _random: np.random.Generator) -> Iterator[Mesh]:
    from firesim.geometry.files import read_meshes

    return read_meshes(prop, pitch)


MAKERS: dict[str, Maker] = {
    "plane": mesh.plane,
    "sphere": mesh.sphere,
    "box": mesh.box,
    "capsule": mesh.capsule,
    "cylinder": mesh.cylinder,
    "mesh": _read,
    "coals": coals,
    "stones": scatter.stones,
    "litter": scatter.litter,
    "trees": scatter.trees,
}


def meshes_of(prop: Prop, seed: int, pitch: float) -> Iterator[Mesh]:
    """`pitch` is the gap wanted between vertices. It changes their number, and not the shapes."""
    random, axes = generator(seed, "shape"), axes_of(prop)
    if prop.shape == "logs":
        made = (log_mesh(log, prop.reach, prop.char, pitch, random) for log in _pile(prop, seed))
    else:
        made = (piece for piece in MAKERS[prop.shape](prop, pitch, random))
    shift = vectors(*generator(seed, "pattern").uniform(0, 3000, 3))[:, None]
    for piece in made:
        yield piece._replace(
            places=transformed(axes, piece.places) + vectors(*prop.position)[:, None],
            normals=transformed(axes, piece.normals),
            pattern=piece.pattern if piece.material in ("log", "brick") else piece.pattern + shift,
        )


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
    """Returns each point's burn and heat. Wood burns most on the side that faces the heart.

    A pile of logs or a bed of coals is a hearth. `burn` is 0 where fire has left no mark, and 1
    where wood is deep char. `heat` is 0 where nothing glows, and 1 for the brightest ember.
    """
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
