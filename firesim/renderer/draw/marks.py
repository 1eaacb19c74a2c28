"""Draws each particle as a plain mark, from which a toon or pixel style makes its own shapes."""

from firesim.backend.buffers import Buffer, FloatField, VectorField
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, maximum, vec3, where
from firesim.effect.components import Particles
from firesim.effect.placing import frame_of, placed, scale_of
from firesim.maths.random import slot, uniform, uniform3
from firesim.renderer.draw.appearance import (
    Viewing,
    age_of,
    color_of,
    emission,
    glow_of,
    rewound,
    size_of,
)
from firesim.renderer.draw.camera import project, visibility
from firesim.sim.life import key_of

DRAWS, RANK = slot("mark"), slot("rank")
GRAIN = 4096  # particles


class Marks(Buffer):
    centre: VectorField  # x, y and depth towards the eye, all in pixels
    radius: FloatField
    life: FloatField
    alpha: FloatField  # 0 for one that is dead or hidden
    glow: FloatField
    rank: FloatField  # random for life, from 0 to 1: keep the lowest to thin the marks out
    draws: VectorField  # three more random numbers


@kernel
def draw_marks(viewing: Viewing, particles: Particles, marks: Marks, first: int, last: int) -> None:
    look, camera, solids, moment, _ = viewing
    for row in range(first, last, LANES):
        key, (seconds, life, behind, alive) = key_of(particles, row), age_of(moment, particles, row)
        place = rewound(particles.body.position[row], particles.body.previous[row], behind)
        size, frame = (
            size_of(look, particles, row, key, life),
            frame_of(look.placing, particles, row),
        )
        if look.placing.active:
            place, size = placed(frame, place), size * scale_of(frame)
        centre, scale = project(camera, place)
        color, alpha = color_of(look, particles, row, key, life)
        light = emission(look, key, life, seconds, color, glow_of(look, particles, row, key, life))
        marks.centre[row] = vec3(centre.x, centre.y, centre.z * camera.scale)
        marks.radius[row] = size * scale * 0.5
        marks.life[row] = life
        marks.alpha[row] = where(alive, alpha * visibility(camera, solids, place), 0.0)
        marks.glow[row] = maximum(light.x, maximum(light.y, light.z))
        marks.rank[row], marks.draws[row] = uniform(key, RANK), uniform3(key, DRAWS)
