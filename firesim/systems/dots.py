"""Draws plain particles: each as one ellipse or sprite, and its trail as a chain of streaks.

Each piece of a trail keeps the look that the particle had there, and outlasts the particle.
"""

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Mask,
    Vec3,
    absolute,
    floats,
    floor,
    fma,
    lane_numbers,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
)
from firesim.effect.clock import History
from firesim.effect.compile import Baking, Kind
from firesim.effect.components import Particles, age_at, end_of, has_moved, key_of
from firesim.effect.placing import frame_of, placed, scale_of, turned
from firesim.maths.curves import Track, follow, mean_so_far, track
from firesim.maths.elementary import clamp, cosine, saturate, sine
from firesim.maths.random import slot, uniform
from firesim.renderer.draw.camera import on_the_film, project, splat_blur, visibility
from firesim.renderer.draw.compose import (
    DrawList,
    Paint,
    Viewing,
    age_of,
    color_of,
    emission,
    glow_of,
    rewound,
    size_of,
    smeared,
    travel,
    write_splat,
)
from firesim.renderer.raster.splats import (
    RIMMED_AREA,
    SOFT_AREA,
    SPRITE,
    STREAK_AREA,
    put_ellipse,
    put_place,
    put_streak,
)
from firesim.scene.workload import TRAIL_COST

CELL = slot("cell")

FADING = 0.75  # over half a piece: alpha falls as what is left, and width as its root


class Dot(Record):
    rimmed: bool
    aspect: Track
    rotation: Track  # turns
    spin: Track
    shutter: float  # seconds over which it is smeared
    cells: int  # of its sprite
    cell_aspect: float
    plays: bool


def bake_dot(baking: Baking) -> Kind | None:
    emitter, sprite, atlas = baking.emitter, baking.emitter.sprite, baking.atlas
    if emitter.sheet or emitter.puff or emitter.fluid:
        return None
    cells, height, width, _ = (0, 1, 1, 0) if atlas is None else atlas.shape
    record = Dot(
        rimmed=baking.preset.image.blend_space == "display",
        aspect=track("aspect", emitter.aspect),
        rotation=track("rotation", emitter.rotation, 1 / 360),
        spin=track("spin", emitter.spin, 1 / 360),
        shutter=0 if emitter.trail else baking.preset.camera.shutter,
        cells=cells,
        cell_aspect=height / width,
        plays=sprite is not None and sprite.cell == "life",
    )
    return Kind(record, ("heading",) if sprite and sprite.align else ())


@kernel
def draw_dots(
    dot: Dot, viewing: Viewing, particles: Particles, out: DrawList, first: int, last: int
) -> None:
    look, camera, solids, moment, _ = viewing
    for row in range(first, last, LANES):
        key, (seconds, life, behind, alive) = key_of(particles, row), age_of(moment, particles, row)
        place = rewound(particles.body.position[row], particles.body.previous[row], behind)
        own, size = place, size_of(look, particles, row, key, life)
        frame = frame_of(look.placing, particles, row)
        if look.placing.active:
            place, size = placed(frame, own), size * scale_of(frame)
        centre, scale = project(camera, place)
        color, alpha = color_of(look, particles, row, key, life)
        alpha = where(alive, minimum(alpha, 1.0), 0.0)
        peak = alpha * visibility(camera, solids, place)
        radius, aspect = size * scale * 0.5, follow(dot.aspect, key, life)
        shown = (peak > 0.0) & (radius > 0.0)
        area = radius * radius * aspect * (RIMMED_AREA if dot.rimmed else SOFT_AREA)
        cos, sin, way = floats(1.0), floats(0.0), vec3(0.0, 0.0, 0.0)
        if dot.rotation.active or dot.spin.active:
            turns = fma(mean_so_far(dot.spin, key, life), seconds, follow(dot.rotation, key, life))
            cos, sin = cosine(turns), sine(turns)
        if not len(particles.heading) and (look.placing.active or camera.rolled):
            turn = turned(frame, vec3(cos, sin, 0.0)) / scale_of(frame)
            cos, sin = on_the_film(camera, turn.x, turn.y)
        if len(particles.heading) or dot.shutter > 0.0:
            pace = travel(moment, particles, row)
            if len(particles.heading):
                pace = where(has_moved(pace, own), pace, particles.heading.way[row])
            way = project(camera, place + turned(frame, pace))[0] - centre
        if dot.cells:
            if len(particles.heading):
                cos, sin = aligned(way, cos, sin)
            cell = life * (dot.cells - 1) if dot.plays else floor(uniform(key, CELL) * dot.cells)
            half = maximum(radius, 1.0)  # one too small to draw is dimmed instead
            pose = vec3(cos, sin, half), minimum(cell, dot.cells - 1)
            put_sprite(dot, viewing, out, row, centre, pose, shown)
            peak *= radius * radius / (half * half)
        else:
            steps = minimum(seconds, dot.shutter) / moment.tick
            middle, shape = smeared(centre, ellipse(radius, aspect, cos, sin), way, steps)
            canvas, blur = camera.canvas, splat_blur(camera.lens, centre.z)
            shape += vec3(blur, 0.0, blur)
            peak *= area / put_ellipse(out.splats, row, canvas, middle, shape, dot.rimmed, shown)
        light = emission(look, key, life, seconds, color, glow_of(look, particles, row, key, life))
        write_splat(
            look, out, row, Paint(place, color, light, peak, alpha * area / (scale * scale))
        )


@inline
def ellipse(radius: Floats, aspect: Floats, cos: Floats, sin: Floats) -> Vec3:
    wide, tall = radius * radius, radius * radius * aspect * aspect
    xx, yy = fma(wide * cos, cos, tall * sin * sin), fma(wide * sin, sin, tall * cos * cos)
    return vec3(xx, (tall - wide) * cos * sin, yy)


@inline
def aligned(way: Vec3, cos: Floats, sin: Floats) -> tuple[Floats, Floats]:
    """Adds the angle that points a sprite's top along `way`, whose y is down."""
    speed = sqrt(fma(way.x, way.x, way.y * way.y))
    up, left = where(speed > 0.0, -way.y / speed, 1.0), where(speed > 0.0, -way.x / speed, 0.0)
    return cos * up - sin * left, sin * up + cos * left


@inline
def put_sprite(
    dot: Dot,
    viewing: Viewing,
    out: DrawList,
    row: int,
    centre: Vec3,
    pose: tuple[Vec3, Floats],
    shown: Mask,
) -> None:
    """`pose` is (cos, sin, half the width), and the cell."""
    cos, sin, half, cell = pose[0].x, pose[0].y, pose[0].z, pose[1]
    wide = (absolute(cos) + absolute(sin) * dot.cell_aspect) * half + 1.0
    tall = (absolute(sin) + absolute(cos) * dot.cell_aspect) * half + 1.0
    put_place(out.splats, row, viewing.camera.canvas, centre, wide, tall, shown)
    out.splats.shape[row] = vec3(cos / half, sin / half, cell)
    out.splats.kind[row] = SPRITE + viewing.look.texture


class Trail(Record):
    history: History
    taper: float


def bake_trail(baking: Baking) -> Kind | None:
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
