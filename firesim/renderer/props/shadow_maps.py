"""Draws shadow maps, and looks up how much of each light reaches a point.

A lamp's map holds every direction, in Lambert's equal-area projection about straight down. A sun's
is an orthographic view. Both are filtered as widely as the light's size and the blocker's distance
call for (percentage-closer soft shadows), and a blocker must stand above the point's own surface.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floats,
    fma,
    gather,
    maximum,
    minimum,
    some,
    sqrt,
    vec3,
    where,
    words,
)
from firesim.backend.threads import Pool
from firesim.maths.elementary import clamp
from firesim.maths.vector import dot, length, vector
from firesim.renderer.draw.camera import Camera, project
from firesim.renderer.props.model import NOTHING, Model, Projected, draw_triangles, project_vertices
from firesim.renderer.props.points import Points

MOST_LAMPS, MOST_SUNS = 8, 8
LAMP_TEXELS, SUN_TEXELS = 640, 2048  # a side
HOLLOW = 0.75  # of a lamp's radius: what is this near is within the flame, and casts no shadow
WIDEST_PENUMBRA = 0.13  # of a lamp's map's radius
SUN_SIZE = 0.012  # radians; more than the true one, for the glow around it
TAPS = 4  # to find the blockers, and again to filter
NO_OWNERS = np.zeros((1, 0), np.uint32)


class Lamp(Record):
    place: Triple
    radius: float
    power: float  # its usual one, in its brightest channel


class Sun(Record):
    color: Triple
    camera: Camera


class Lights(Record):
    lamp_count: int
    lamps: Annotated[Any, (Lamp.dtype, MOST_LAMPS)]
    sun_count: int
    suns: Annotated[Any, (Sun.dtype, MOST_SUNS)]


class Maps(NamedTuple):
    lamps: Columns
    suns: Columns


@inline
def on_map(way: Vec3) -> tuple[Floats, Floats]:
    """Where a unit vector falls in the unit disc."""
    stretch = 1.0 / sqrt(maximum(2.0 - 2.0 * way.y, 1e-6))
    return way.x * stretch, way.z * stretch


@inline
def texel_of(x: Floats, y: Floats, side: int) -> Any:
    return words(clamp(y, 0.0, side - 1)) * side + words(clamp(x, 0.0, side - 1))


@inline
def next_tap(spoke: Vec3) -> Vec3:
    """Turns a tap's direction by the golden angle."""
    return vec3(spoke.x * -0.7374 - spoke.y * 0.6755, spoke.x * 0.6755 - spoke.y * 0.7374, spoke.z)


@kernel
def project_around(lamp: Lamp, vertices: Points, projected: Projected) -> None:
    for row in range(0, len(vertices), LANES):
        offset = vertices.place[row] - vector(lamp.place)
        distance = length(offset)
        x, y = on_map(offset / distance)
        depth = where(distance > HOLLOW * lamp.radius, -distance, np.nan)
        projected.at[row] = vec3(
            (x + 1.0) * (LAMP_TEXELS / 2), (y + 1.0) * (LAMP_TEXELS / 2), depth
        )


@subroutine
def lamp_reaches(
    lamp: Lamp, maps: Columns, index: int, offset: Vec3, normal: Vec3, spoke: Vec3
) -> Floats:
    """`offset` is from the lamp. `spoke` is the sample's own (cos, sin, share), for its taps."""
    distance = length(offset)
    x, y = on_map(offset / distance)
    floor_level = dot(offset, normal) + distance * (6.0 / LAMP_TEXELS)
    spread = minimum(0.4 * lamp.radius / distance, WIDEST_PENUMBRA)
    blocked = floats(0.0)
    for _ in range(2):
        blocked, distances = floats(0.0), floats(0.0)
        for tap in range(TAPS):
            spoke = next_tap(spoke)
            reach = spread * ((floats(tap) + spoke.z) * (0.8 / TAPS) + 0.2)
            u, v = fma(spoke.x, reach, x), fma(spoke.y, reach, y)
            texel = texel_of(
                (u + 1.0) * (LAMP_TEXELS / 2), (v + 1.0) * (LAMP_TEXELS / 2), LAMP_TEXELS
            )
            found, square = -gather(maps, index, texel), fma(u, u, v * v)
            out = 2.0 * sqrt(maximum(1.0 - square, 0.0))
            above = dot(vec3(u * out, fma(square, 2.0, -1.0), v * out), normal) * found
            blocks = (found < distance) & (above > floor_level)
            blocked += where(blocks, 1.0, 0.0)
            distances += where(blocks, found, 0.0)
        if not some(blocked > 0.0):
            break
        penumbra = maximum(blocked / maximum(distances, 1e-18) - 1.0 / distance, 0.0) * lamp.radius
        spread = minimum(fma(penumbra, 0.4, 2.0 / LAMP_TEXELS), WIDEST_PENUMBRA)
    return 1.0 - blocked * (1.0 / TAPS)


@subroutine
def sun_reaches(
    sun: Sun, maps: Columns, index: int, place: Vec3, normal: Vec3, spoke: Vec3
) -> Floats:
    view = sun.camera
    at, texel = project(view, place)[0], 1.0 / view.scale
    right, up = dot(normal, vector(view.right)), dot(normal, vector(view.up))
    back = dot(normal, vector(view.back))
    mapped = (minimum(at.x, at.y) > 0.0) & (maximum(at.x, at.y) < SUN_TEXELS)
    spread, blocked = floats(4.0), floats(0.0)
    for _ in range(2):
        blocked, gaps = floats(0.0), floats(0.0)
        for tap in range(TAPS):
            spoke = next_tap(spoke)
            reach = spread * ((floats(tap) + spoke.z) * (0.8 / TAPS) + 0.2)
            dx, dy = spoke.x * reach, spoke.y * reach
            gap = gather(maps, index, texel_of(at.x + dx, at.y + dy, SUN_TEXELS)) - at.z
            above = fma(gap, back, (dx * right - dy * up) * texel)
            blocks = mapped & (gap > 0.0) & (above > 1.2 * texel)
            blocked, gaps = blocked + where(blocks, 1.0, 0.0), gaps + where(blocks, gap, 0.0)
        spread = minimum(fma(gaps / maximum(blocked, 1.0), SUN_SIZE * view.scale, 1.0), 24.0)
    return 1.0 - blocked * (1.0 / TAPS)


def shadow_maps(model: Model, lamps: Sequence[Lamp], suns: Sequence[Sun], pool: Pool) -> Maps:
    maps = Maps(
        np.full((max(len(lamps), 1), LAMP_TEXELS**2), NOTHING, np.float32),
        np.full((max(len(suns), 1), SUN_TEXELS**2), NOTHING, np.float32),
    )

    def draw(job: tuple[Any, np.ndarray]) -> None:
        (light, texels), projected = job, Projected.with_room(len(model.vertices))
        if isinstance(light, Sun):
            project_vertices(light.camera, model.vertices, projected, 0, len(model.vertices))
            side, widest = SUN_TEXELS, np.inf
        else:  # straight up is the whole rim, so a triangle that holds it would cover the map
            project_around(light, model.vertices, projected)
            side, widest = LAMP_TEXELS, 0.4 * LAMP_TEXELS
        texels = texels.reshape(side, side)
        draw_triangles(model.casters, projected, widest, texels, NO_OWNERS, 0, side)

    pool.each(draw, [*zip(suns, maps.suns, strict=False), *zip(lamps, maps.lamps, strict=False)])
    return maps
