"""Builds an effect's props into one list of displaced vertices and one of triangles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.effect.look import working
from firesim.effect.solids import PlacedProp
from firesim.geometry.hearths import HEART, hearths, scorched
from firesim.geometry.mesh import Mesh, turned, vectors
from firesim.geometry.shapes import meshes_of
from firesim.renderer.props.materials import MATERIALS, NAMES
from firesim.renderer.props.points import RELIEF_ONLY, Points
from firesim.renderer.props.triangles import Triangles
from firesim.scene.parts import Pose

SMOULDER = 0.7  # the burn and heat of a solid that flames are born on
EMPTY = len(NAMES)  # the material of a sample that meets no triangle


class Model(NamedTuple):
    vertices: Points
    triangles: Triangles
    casters: Triangles
    materials: np.ndarray  # by a triangle's number plus 1
    ends: list[int]  # of each prop's vertices
    props: np.ndarray  # the prop that each triangle belongs to, indexed alike


def modelled(props: Sequence[PlacedProp], pitches: Sequence[float], pool: Pool) -> Model:
    """Builds each prop in the space of its own effect, with its own gap between vertices."""
    made: list[list[Mesh]] = [[] for _ in props]
    pool.each(
        lambda index: made[index].extend(
            meshes_of(props[index].prop, props[index].seed, pitches[index])
        ),
        range(len(props)),
    )
    meshes = [mesh for each in made for mesh in each]
    vertex_ends = np.cumsum([0, *(mesh.places.shape[1] for mesh in meshes)]).tolist()
    vertices = Points.with_room(vertex_ends[-1]).part(0, vertex_ends[-1])
    triangles = _joined([mesh.triangles for mesh in meshes], vertex_ends)
    casters = _joined([mesh.casters for mesh in meshes], vertex_ends)
    numbers = np.array([EMPTY, *(NAMES.index(mesh.material) for mesh in meshes)], np.uint8)
    counts = [1, *(mesh.triangles.shape[1] for mesh in meshes)]
    materials = numbers.repeat(counts)
    owners = [index for index, each in enumerate(made) for _ in each]

    def fill(index: int) -> None:
        own, owner = vertices.part(*vertex_ends[index : index + 2]), owners[index]
        _finish(own, meshes[index], props[owner], props, pitches[owner])

    pool.each(fill, range(len(meshes)))
    ends = [vertex_ends[count] for count in np.cumsum([len(each) for each in made])]
    whose = np.array([0, *owners], np.uint16).repeat(counts)
    return Model(vertices, triangles, casters, materials, ends, whose)


def _joined(lists: list[np.ndarray], firsts: list[int]) -> Triangles:
    numbers = np.hstack(
        [each + np.uint32(first) for each, first in zip(lists, firsts, strict=False)]
    )
    return Triangles(numbers.view(np.float32))


def posed(model: Model, poses: Sequence[Pose]) -> Model:
    """Moves each prop from its effect's space into the scene's."""
    if all(pose == Pose() for pose in poses):
        return model
    vertices = Points(model.vertices.columns.copy())
    for pose, start, stop in zip(poses, [0, *model.ends], model.ends, strict=False):
        own, angle = vertices.part(start, stop), math.radians(pose.rotation)
        own.place = turned(own.place, angle, 2) * pose.scale + vectors(*pose.position)[:, None]
        own.normal = turned(own.normal, angle, 2)
        own.scale *= pose.scale
    return model._replace(vertices=vertices)


def _finish(
    vertices: Points, mesh: Mesh, placed: PlacedProp, props: Sequence[PlacedProp], pitch: float
) -> None:
    """Colours a mesh, scorches it, and raises its material's relief."""
    prop, material = placed.prop, MATERIALS[mesh.material]
    albedo = working(prop.color, display=False)[:3] if prop.color else material.albedo
    vertices.place, vertices.normal, vertices.pattern = mesh.places, mesh.normals, mesh.pattern
    vertices.color = np.array(albedo, np.float32)[:, None] * mesh.tint
    vertices.bark, vertices.scale = mesh.bark, mesh.scale
    fires = hearths(other.prop for other in props if other.part is placed.part)
    burn, heat = scorched(mesh.places, mesh.normals, prop, fires)
    if placed.burns and prop.shape not in HEART:
        burn, heat = (
            np.maximum(burn, SMOULDER * prop.char - 0.25),
            np.maximum(heat, SMOULDER * prop.char),
        )
    vertices.burn, vertices.heat = burn + mesh.burn, heat + mesh.heat
    if np.any(mesh.relief):
        vertices.blur = np.maximum(mesh.spacing, pitch) / mesh.scale
        material.kernel(vertices, RELIEF_ONLY, 0, len(vertices))
        lift = (vertices.height * vertices.scale).clip(np.negative(mesh.relief), mesh.relief)
        vertices.place += mesh.normals * lift
