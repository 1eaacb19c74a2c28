"""Describes convex solids by their signed distance, for collisions, flows and holdouts."""

from typing import Annotated, Any

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, absolute, fma, maximum, minimum, some, vec3, where
from firesim.maths.vector import dot, length, vector

MOST_SOLIDS = 192


class Solid(Record):
    """A plane, or a box grown by a radius. A sphere is a grown point and a capsule a grown line."""

    is_plane: bool
    hides: bool
    centre: Triple
    side: Triple
    up: Triple  # a plane's normal
    front: Triple
    half: Triple
    radius: float
    girth: float  # radius of a sphere that would part a flow about as widely
    softness: float


class Solids(Record):
    count: int
    parting: int  # the first so many turn a flow aside; particles only slide round the rest
    skin: float  # within this distance a particle is touching
    each: Annotated[Any, (Solid.dtype, MOST_SOLIDS)]


@inline
def in_frame(solid: Solid, offset: Vec3) -> Vec3:
    side, up, front = vector(solid.side), vector(solid.up), vector(solid.front)
    return vec3(dot(offset, side), dot(offset, up), dot(offset, front))


@subroutine
def surface(solid: Solid, point: Vec3) -> tuple[Floats, Vec3]:
    """The distance to the surface, negative inside, and the outward normal there."""
    offset, up = point - vector(solid.centre), vector(solid.up)
    if solid.is_plane:
        return dot(offset, up), up
    side, front, local = vector(solid.side), vector(solid.front), in_frame(solid, offset)
    beyond = absolute(local) - vector(solid.half)
    outside = maximum(beyond, 0.0)
    gap, deepest = length(outside), maximum(beyond.x, maximum(beyond.y, beyond.z))
    face = where(beyond.x == deepest, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0))
    face = where(beyond.y == deepest, vec3(0.0, 1.0, 0.0), face)
    way = where(gap > 0.0, outside / gap, face)
    normal = (
        side * where(local.x < 0.0, -way.x, way.x)
        + up * where(local.y < 0.0, -way.y, way.y)
        + front * where(local.z < 0.0, -way.z, way.z)
    )
    return where(gap > 0.0, gap, deepest) - solid.radius, normal


@inline
def skin_at(solids: Solids, point: Vec3) -> Floats:
    """The skin thickens far from the origin, to stay above a float32's rounding."""
    return fma(length(point), 1e-6, solids.skin)


@inline
def may_touch(solid: Solid, point: Vec3, skin: Floats) -> bool:
    """Tests quickly whether a point is within a capsule around the solid."""
    offset, up = point - vector(solid.centre), vector(solid.up)
    along = dot(offset, up)
    if solid.is_plane:
        return some(along < skin)
    offset = fma(up, -minimum(maximum(along, -solid.half[1]), solid.half[1]), offset)
    reach = skin + (solid.radius + solid.half[0] + solid.half[2])
    return some(dot(offset, offset) < reach * reach)


@subroutine
def expel(solids: Solids, point: Vec3) -> Vec3:
    """Moves a point that is inside any solid out into its skin. It goes twice, for corners."""
    skin = skin_at(solids, point)
    for _ in range(2):
        moved = False
        for index in range(solids.count):
            if may_touch(solids.each[index], point, skin):
                distance, normal = surface(solids.each[index], point)
                inside = distance < skin * 0.25
                point = where(inside, point + normal * (skin * 0.5 - distance), point)
                moved |= some(inside)
        if not moved:
            break
    return point
