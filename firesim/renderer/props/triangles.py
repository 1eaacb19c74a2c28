"""Rasterizes triangles into a depth buffer, for the camera's view and for the shadow maps.

A triangle with a corner that is NaN is left out, which is all the clipping that small ones need.
"""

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
from firesim.maths.elementary import clamp
from firesim.renderer.draw.camera import NEAR, Camera, project
from firesim.renderer.props.points import Points

NOTHING = np.float32(-1e30)  # the depth where no triangle is
SEAM = 1e-3  # of a triangle's size; neighbours overlap by this, so that no sample falls between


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
    """Draws the lines from `first` to `last`. `owners` takes each triangle's number plus 1.

    Sixteen triangles are set up at once, and each is then filled sixteen samples at a time.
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
