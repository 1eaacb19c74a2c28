"""Builds an effect's props into displaced vertices and triangles, and rasterizes those."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer, Columns, VectorField, WordColumns, WordField
from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
    absolute,
    floats,
    floor,
    fma,
    lane,
    lane_numbers,
    load,
    maximum,
    minimum,
    some,
    store,
    vec3,
    where,
    words,
)
from firesim.backend.threads import Pool
from firesim.effect.look import working
from firesim.effect.solids import PlacedProp
from firesim.geometry.mesh import Mesh, turned, vectors
from firesim.geometry.shapes import HEART, hearths, meshes_of, scorched
from firesim.maths.elementary import clamp
from firesim.renderer.draw.camera import NEAR, Camera, project
from firesim.renderer.props.materials import MATERIALS, NAMES
from firesim.renderer.props.points import RELIEF_ONLY, Points
from firesim.scene.parts import Pose

NOTHING = np.float32(-1e30)  # the depth where no triangle is
SEAM = 1e-3  # of a triangle's size; neighbours overlap by this, so that no sample falls between

SMOULDER = 0.7  # the burn and heat of a solid that flames are born on
EMPTY = len(NAMES)  # the material of a sample that meets no triangle


class Triangles(Buffer):
    a: WordField
    b: WordField
    c: WordField


class Projected(Buffer):
    at: VectorField  # x and y in samples, and an inverse depth that is linear across them


@kernel
def project_vertices(
    camera: Camera, vertices: Points, projected: Projected, first: int, last: int
) -> None:
    for row in range(first, last, LANES):
        at, scale = project(camera, vertices.place[row])
        ahead = fma(at.z, -camera.inverse_depth, 1.0) > NEAR
        projected.at[row] = vec3(at.x, at.y, where(ahead, at.z * scale / camera.scale, np.nan))


@kernel
def draw_triangles(
    triangles: Triangles,
    projected: Projected,
    widest: float,
    inverse_depth: Columns,
    owners: WordColumns,
    first: int,
    last: int,
) -> None:
    """Rasterizes the lines from `first` to `last`. `owners` takes each triangle's number plus 1.

    Sixteen triangles are set up at once, and each is then filled sixteen samples at a time. One
    with a corner that is NaN is left out, which is all the clipping that small ones need.
    """
    width, keeps_owners = inverse_depth.shape[1], owners.shape[1] > 0
    for row in range(0, len(triangles), LANES):
        a = projected.at[triangles.a[row]]
        b, c = projected.at[triangles.b[row]], projected.at[triangles.c[row]]
        low, high = floor(minimum(a, minimum(b, c)) + 0.5), floor(maximum(a, maximum(b, c)) + 0.5)
        left, right = clamp(low.x, 0.0, width), clamp(high.x, 0.0, width)
        top, bottom = clamp(low.y, first, last), clamp(high.y, first, last)
        b, c = b - a, c - a
        area = b.x * c.y - b.y * c.x
        shown = (left < right) & (top < bottom) & (absolute(area) > 1e-9)
        shown &= (high.x - low.x + high.y - low.y < widest) & (absolute(b.z + c.z) < 1e30)
        shown &= lane_numbers() + row < len(triangles)
        if not some(shown):
            continue
        by_x, by_y = vec3(c.y, -b.y, 0.0) / area, vec3(-c.x, b.x, 0.0) / area
        starts, stops = words(left), words(right)
        tops, bottoms = words(top), where(shown, words(bottom), 0)
        for one in range(LANES):
            for y in range(np.int64(lane(tops, one)), np.int64(lane(bottoms, one))):
                dy = np.float32(y) + 0.5 - lane(a.y, one)
                for x in range(
                    np.int64(lane(starts, one)) & -LANES, np.int64(lane(stops, one)), LANES
                ):
                    dx = floats(lane_numbers() + x) + (0.5 - lane(a.x, one))
                    u = fma(dx, lane(by_x.x, one), dy * lane(by_y.x, one))
                    v = fma(dx, lane(by_x.y, one), dy * lane(by_y.y, one))
                    z = fma(u, lane(b.z, one), fma(v, lane(c.z, one), lane(a.z, one)))
                    held = load(inverse_depth, y, x)
                    wins = (minimum(minimum(u, v), 1.0 - u - v) > -SEAM) & (z > held)
                    store(inverse_depth, y, x, where(wins, z, held))
                    if keeps_owners:
                        store(owners, y, x, where(wins, words(row + one + 1), load(owners, y, x)))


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
