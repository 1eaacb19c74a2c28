"""Draws the path behind each particle, as a chain of streaks that join smoothly.

Each piece keeps the look that the particle had there, and stays after the particle has died.
"""

from firesim.backend.arguments import Record
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, fma, lane_numbers, maximum, minimum, sqrt, where
from firesim.effect.clock import History
from firesim.effect.components import Particles
from firesim.effect.placing import frame_of, placed, scale_of
from firesim.effect.system import Baking, Kind
from firesim.maths.elementary import clamp, saturate
from firesim.renderer.draw.appearance import (
    DrawList,
    Paint,
    Viewing,
    color_of,
    emission,
    glow_of,
    size_of,
    write_splat,
)
from firesim.renderer.draw.camera import project, splat_blur, visibility
from firesim.renderer.raster.splats import STREAK_AREA, put_streak
from firesim.scene.population import TRAIL_COST
from firesim.sim.life import age_at, end_of, key_of

FADING = 0.75  # over half a piece: alpha falls as what is left, and width as its root


class Trail(Record):
    history: History
    taper: float


def bake(baking: Baking) -> Kind | None:
    if not (samples := baking.dynamics.history.samples):
        return None
    record = Trail(history=baking.dynamics.history, taper=baking.emitter.trail_taper)
    return Kind(record, (f"history*{samples}",), layers=samples, cost=TRAIL_COST)


@kernel
def draw_trails(
    trail: Trail, viewing: Viewing, particles: Particles, out: DrawList, first: int, last: int
) -> None:
    """Draws each piece of the trails in a layer of its own, oldest first."""
    look, camera, solids, moment, layer = viewing
    samples, stride, steps = trail.history.samples, trail.history.stride, trail.history.steps
    newest, since = divmod(moment.step, stride)
    for row in range(first, last, LANES):
        key, pace = key_of(particles, row), particles.lifetime.pace[row]
        latest, end = age_at(particles, row, moment.step), end_of(particles, row)
        age, present = latest - moment.back, lane_numbers() + row < len(particles.body)
        head, head_age = particles.body.position[row], minimum(latest, end)
        frame = frame_of(look.placing, particles, row)
        if look.placing.active:
            head = placed(frame, head)
        for piece in range(samples):
            tail = particles.history.place[(newest - piece) % samples, row]
            if look.placing.active:
                tail = placed(frame, tail)
            tail_age = minimum(maximum(latest - (since + piece * stride), 0.0), end)
            start = clamp(age - steps, tail_age, head_age)
            stop = clamp(age, start, head_age)
            per_step = (head - tail) / maximum(head_age - tail_age, 1e-6)
            place = fma(per_step, (start + stop) * 0.5 - tail_age, tail)
            from_, _ = project(camera, fma(per_step, start - tail_age, tail))
            to, scale = project(camera, fma(per_step, stop - tail_age, tail))
            head, head_age = tail, tail_age

            then = (start + stop) * 0.5
            life, left = saturate(then * pace), saturate(1.0 - (age - then) * (trail.taper / steps))
            color, alpha = color_of(look, particles, row, key, life)
            alpha = where((stop > start) & present, minimum(alpha, 1.0) * left, 0.0)
            peak = alpha * visibility(camera, solids, place)
            size = size_of(look, particles, row, key, life) * scale_of(frame)
            radius, span = size * sqrt(left) * scale * 0.5, to - from_
            area = sqrt(fma(span.x, span.x, span.y * span.y)) * radius * STREAK_AREA
            slope = (stop - start) * (FADING * trail.taper / steps) / maximum(left, 1e-6)
            at, shown, ends = (samples - 1 - piece) * layer + row, peak * area > 0.0, (from_, to)
            if camera.lens.blur > 0.0:
                radius = sqrt(fma(radius, radius, splat_blur(camera.lens, to.z)))
            peak *= area / put_streak(out.splats, at, camera.canvas, ends, radius, slope, shown)
            light = emission(
                look, key, life, age * moment.tick, color, glow_of(look, particles, row, key, life)
            )
            area = alpha * area / (scale * scale)
            write_splat(look, out, at, Paint(place, color, light, peak, area))
