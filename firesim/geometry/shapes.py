"""Builds any prop's meshes and logs from a seed, and moves them to where the preset puts it."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from firesim.geometry import plants, rocks, solids
from firesim.geometry.logs import Log, log_mesh, woodpile
from firesim.geometry.mesh import Mesh, transformed, turned, vectors
from firesim.geometry.rocks import coals
from firesim.maths.elementary import frame
from firesim.maths.random import Stream
from firesim.preset.prop import Prop

Maker = Callable[[Prop, float, np.random.Generator], Iterator[Mesh]]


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
    "plane": solids.plane,
    "sphere": solids.sphere,
    "box": solids.box,
    "capsule": solids.capsule,
    "cylinder": solids.cylinder,
    "mesh": _read,
    "coals": coals,
    "stones": rocks.stones,
    "litter": plants.litter,
    "trees": plants.trees,
}


def meshes_of(prop: Prop, seed: int, pitch: float) -> Iterator[Mesh]:
    """`pitch` is the gap wanted between vertices. It changes their number, and not the shapes."""
    random, axes = generator(seed, "shape"), axes_of(prop)
    if prop.shape == "logs":
        made = (log_mesh(log, prop.reach, prop.char, pitch, random) for log in _pile(prop, seed))
    else:
        made = (mesh for mesh in MAKERS[prop.shape](prop, pitch, random))
    shift = vectors(*generator(seed, "pattern").uniform(0, 3000, 3))[:, None]
    for mesh in made:
        yield mesh._replace(
            places=transformed(axes, mesh.places) + vectors(*prop.position)[:, None],
            normals=transformed(axes, mesh.normals),
            pattern=mesh.pattern if mesh.material in ("log", "brick") else mesh.pattern + shift,
        )
