"""Draws the path behind each particle as a chain of streaks, which join without beads.

Each piece keeps the look that the particle had there, and stays after the particle has died.
"""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
    floats,
    fma,
    lane_numbers,
    load,
    maximum,
    minimum,
    sqrt,
    where,
)
from firesim.draw.appearance import Sketch, ink, pigment, shine
from firesim.draw.camera import Camera, project, visibility
from firesim.effect.clock import Moment
from firesim.effect.components import PACE, POSITION, Particles
from firesim.effect.look import Look
from firesim.maths.curves import follow
from firesim.maths.elementary import clamp, saturate
from firesim.maths.solids import Solids
from firesim.maths.vector import load3
from firesim.raster.splats import STREAK_AREA, put_streak
from firesim.sim.life import age_at, end_of, key_of


@kernel
def draw_trails(
    look: Look,
    camera: Camera,
    solids: Solids,
    moment: Moment,
    particles: Particles,
    sketch: Sketch,
    spacing: int,
    first: int,
    last: int,
) -> None:
    """A particle's pieces lie `spacing` rows apart in the sketch, oldest first."""
    trail = look.trail
    newest, since = divmod(moment.step, trail.stride)
    for row in range(first, last, LANES):
        key, pace = key_of(particles, row), load(particles.lifetime, PACE, row)
        latest, end = age_at(particles, row, moment.step), end_of(particles, row, look.mortal)
        age, present = latest - moment.back, lane_numbers() + row < particles.body.shape[1]
        head, head_age = load3(particles.body, POSITION, row), minimum(latest, end)
        for piece in range(trail.samples):
            tail = load3(particles.trail, 3 * ((newest - piece) % trail.samples), row)
            tail_age = minimum(maximum(latest - (since + piece * trail.stride), 0.0), end)
            start = clamp(age - trail.steps, tail_age, head_age)
            stop = clamp(age, start, head_age)
            per_step = (head - tail) / maximum(head_age - tail_age, 1e-6)
            place = fma(per_step, (start + stop) * 0.5 - tail_age, tail)
            from_, _ = project(camera, fma(per_step, start - tail_age, tail))
            to, scale = project(camera, fma(per_step, stop - tail_age, tail))
            head, head_age = tail, tail_age

            then = (start + stop) * 0.5
            life, seconds = saturate(then * pace), age * moment.tick
            left = saturate(1.0 - (age - then) * (trail.taper / trail.steps))
            color, alpha = pigment(look, particles, row, key, life)
            alpha = where((stop > start) & present, minimum(alpha, 1.0) * left, 0.0)
            peak = alpha * visibility(camera, solids, place)
            radius, span = follow(look.size, key, life) * sqrt(left) * scale * 0.5, to - from_
            area = sqrt(fma(span.x, span.x, span.y * span.y)) * radius * STREAK_AREA
            slope = (stop - start) * (0.75 * trail.taper / trail.steps) / maximum(left, 1e-6)
            at, shown = (trail.samples - 1 - piece) * spacing + row, peak * area > 0.0
            peak *= area / put_streak(
                sketch.splats, at, camera.canvas, (from_, to), radius, slope, shown
            )
            light = shine(look, key, life, seconds, color, floats(1.0))
            ink(look, sketch, at, place, color, light, peak, alpha * area / (scale * scale))
