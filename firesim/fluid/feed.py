"""Stamps blobs of fuel, smoke and heat into the gas."""

import numpy as np

from firesim.backend.arguments import Buffer, FloatField, IntTable, VectorField
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Vec3,
    floats,
    fma,
    lane_numbers,
    maximum,
    minimum,
    read,
    some,
    vec3,
    where,
    write,
)
from firesim.fluid.grids import (
    Cells,
    Fields,
    Matrix,
    cell_count,
    read3,
    sample_tiled,
    write3,
)
from firesim.fluid.physics import FASTEST, FIELD_COUNT, SOOT, Physics, Wind, wind_at
from firesim.maths.elementary import saturate
from firesim.maths.vector import dot, length, vector

REACH = 1.7  # radii, within which a blob's ragged edge lies
RAGGED_SIZE = 24.0  # cells to a tile of the noise on that edge
# A moving blob drags the gas towards this share of its speed, by this much in a step.
SLIP, GRIP = 0.6, 0.5


class Blobs(Buffer):
    """What the particles sweep through in a step, in cells of the box."""

    head: VectorField
    tail: VectorField
    radius: FloatField  # 0 for a particle that is not alive
    seen: VectorField  # soot, dust and glow
    heat: FloatField
    fuel: FloatField


HEAD, TAIL, RADIUS, SEEN, _, _ = (field.offset for field in Blobs.fields.values())


def bounds_of(blobs: Blobs) -> np.ndarray:
    """For each, the lowest and then the highest place that it may touch, along y, x and z."""
    ends, reach = np.stack([blobs.head, blobs.tail])[:, [1, 0, 2]], blobs.radius * REACH
    return np.concatenate([ends.min(axis=0) - reach, ends.max(axis=0) + reach + 1]).T


@kernel
def feed(
    physics: Physics,
    wind: Wind,
    noise: Cells,
    blobs: Matrix,
    bounds: IntTable,
    gas: Fields,
    first: int,
    last: int,
) -> None:
    """Tops the gas up within each blob. The range counts levels, so no cell has two writers."""
    count, (_, _, wide, deep) = cell_count(gas), gas.shape
    for y in range(first, last):
        for blob in range(bounds.shape[0]):
            if not bounds[blob, 0] <= y < bounds[blob, 3]:
                continue
            tail = _triple(blobs, TAIL, blob)
            way, radius = _triple(blobs, HEAD, blob) - tail, blobs[RADIUS, blob]
            speed = length(way)
            pace = fma(way, minimum(SLIP, FASTEST / speed), -wind_at(wind, floats(y)))
            for x in range(bounds[blob, 1], bounds[blob, 4]):
                for z in range(bounds[blob, 2] // LANES * LANES, bounds[blob, 5], LANES):
                    at = (y * wide + x) * deep + z
                    place = vec3(x, y, floats(lane_numbers() + z)) + vector(physics.corner)
                    along = saturate(dot(place - tail, way) / fma(speed, speed, 1e-6))
                    far = length(place - fma(way, along, tail)) / radius
                    if not some(far < REACH):
                        continue
                    drifted = fma(place, 1.0 / RAGGED_SIZE, vector(physics.stirred_from) * 3.0)
                    swirl, _ = sample_tiled(noise, drifted)
                    inside = where(far < REACH, saturate(fma(far, -3.0, 3.5 + swirl.z * 0.8)), 0.0)
                    velocity, grip = read3(gas, at), inside * minimum(speed * 2.0, GRIP)
                    write3(gas, at, fma(fma(swirl, 0.25, pace) - velocity, grip, velocity))
                    for field in range(SOOT, FIELD_COUNT):
                        held = read(gas, field * count + at)
                        amount = inside * blobs[SEEN + field - SOOT, blob]
                        more = where(amount < 0.0, minimum(held, amount), maximum(held, amount))
                        write(gas, field * count + at, where(inside > 0.0, more, held))


@inline
def _triple(blobs: np.ndarray, field: int, blob: int) -> Vec3:
    return vec3(blobs[field, blob], blobs[field + 1, blob], blobs[field + 2, blob])
