"""The nearness of each of the camera's samples in; two depths and a share for each pixel out.

With one depth, a log's edge against a flame would be jagged. The samples around a pixel are split
into the nearest surface and what lies beyond it.
"""

from firesim.backend.arguments import Columns, Record
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    floats,
    fma,
    gather,
    lane_numbers,
    maximum,
    minimum,
    store,
    where,
)
from firesim.props.triangles import NOTHING

APART = 3.0  # pixels of depth, between two surfaces
NEIGHBOURS = 0.3  # the weight of a sample beside the pixel, for each sample across the pixel


class Outlining(Record):
    fineness: int
    nearness: float
    scale: float  # pixels to a unit, at the target


@inline
def depth_at(
    outlining: Outlining, samples: Columns, x: int, y: int, right: int, down: int
) -> Floats:
    line = min(max(y * outlining.fineness + down, 0), samples.shape[0] - 1)
    columns = maximum((lane_numbers() + x) * outlining.fineness + (right + 1), 1) - 1
    found = gather(samples, line, minimum(columns, samples.shape[1] - 1))
    return where(found > NOTHING, found / fma(found, outlining.nearness, 1.0), NOTHING)


@kernel
def outline(
    outlining: Outlining,
    samples: Columns,
    near: Columns,
    far: Columns,
    share: Columns,
    first: int,
    last: int,
) -> None:
    fineness = outlining.fineness
    for y in range(first, last):
        for x in range(0, near.shape[1], LANES):
            nearest = floats(NOTHING)
            for down in range(-1, fineness + 1):
                for right in range(-1, fineness + 1):
                    nearest = maximum(depth_at(outlining, samples, x, y, right, down), nearest)
            limit, beyond = nearest - APART / outlining.scale, floats(NOTHING)
            past, total, side = floats(0.0), floats(0.0), floats(fineness) * NEIGHBOURS
            for down in range(-1, fineness + 1):
                for right in range(-1, fineness + 1):
                    weight = floats(1.0) if 0 <= right < fineness else side
                    weight *= floats(1.0) if 0 <= down < fineness else side
                    depth = depth_at(outlining, samples, x, y, right, down)
                    beyond = maximum(where(depth < limit, depth, NOTHING), beyond)
                    past, total = past + where(depth < limit, weight, 0.0), total + weight
            # Flame is many times brighter than white, so a sliver of it would fill the pixel.
            past /= total
            store(near, y, x, nearest)
            store(far, y, x, where(past > 0.0, beyond, nearest))
            store(share, y, x, 1.0 - past * past)
