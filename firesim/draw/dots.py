"""Draws each particle as one splat: a soft ellipse, smeared by its motion, or a sprite."""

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
    maximum,
    minimum,
    sqrt,
    store,
    vec3,
    where,
)
from firesim.draw.appearance import Sketch, aged, ink, pigment, rewound, shine
from firesim.draw.camera import Camera, project, visibility
from firesim.effect.clock import Moment
from firesim.effect.components import POSITION, PREVIOUS, Particles
from firesim.effect.look import Look
from firesim.maths.curves import follow, mean_so_far
from firesim.maths.elementary import cosine, sine
from firesim.maths.random import Key, slot, uniform
from firesim.maths.solids import Solids
from firesim.maths.vector import load3, store3
from firesim.raster.splats import (
    KIND,
    RIMMED_AREA,
    SHAPE,
    SOFT_AREA,
    SPRITE,
    put_ellipse,
    put_place,
)
from firesim.sim.life import age_at, end_of, key_of, share_lived

CELL = slot("cell")


@kernel
def draw_dots(
    look: Look,
    camera: Camera,
    solids: Solids,
    moment: Moment,
    particles: Particles,
    sketch: Sketch,
    first: int,
    last: int,
) -> None:
    for row in range(first, last, LANES):
        key, splats = key_of(particles, row), sketch.splats
        age, life, behind, alive = aged(look, moment, particles, row)
        seconds, place = age * moment.tick, rewound(particles.body, POSITION, PREVIOUS, row, behind)
        centre, scale = project(camera, place)
        color, alpha = pigment(look, particles, row, key, life)
        alpha = where(alive, minimum(alpha, 1.0), 0.0)
        peak = alpha * visibility(camera, solids, place)
        size = follow(look.size, key, life)
        radius, aspect = size * scale * 0.5, follow(look.aspect, key, life)
        shown = (peak > 0.0) & (radius > 0.0)
        area = radius * radius * aspect * (RIMMED_AREA if look.rimmed else SOFT_AREA)
        cos, sin, way = floats(1.0), floats(0.0), vec3(0.0, 0.0, 0.0)
        if look.rotation.active or look.spin.active:
            start = follow(look.rotation, key, life)
            turns = fma(mean_so_far(look.spin, key, life), seconds, start)
            cos, sin = cosine(turns), sine(turns)
        if look.aligned or look.shutter > 0.0:
            way = project(camera, place + pace_of(look, moment, particles, row))[0] - centre
        if look.texture >= 0:
            if look.aligned:
                cos, sin = aligned(way, cos, sin)
            pose = vec3(cos, sin, radius)
            peak *= put_sprite(look, camera, sketch, row, key, life, centre, pose, shown)
        else:
            smear = way * (minimum(seconds, look.shutter) / moment.tick)
            shape = ellipse(radius, aspect, cos, sin) + smeared(smear)
            middle = vec3(fma(smear.x, -0.5, centre.x), fma(smear.y, -0.5, centre.y), centre.z)
            rimmed = look.rimmed
            peak *= area / put_ellipse(splats, row, camera.canvas, middle, shape, rimmed, shown)
        light = shine(look, key, life, seconds, color, floats(1.0))
        ink(look, sketch, row, place, color, light, peak, alpha * area / (scale * scale))


@inline
def ellipse(radius: Floats, aspect: Floats, cos: Floats, sin: Floats) -> Vec3:
    wide, tall = radius * radius, radius * radius * aspect * aspect
    xx, yy = fma(wide * cos, cos, tall * sin * sin), fma(wide * sin, sin, tall * cos * cos)
    return vec3(xx, (tall - wide) * cos * sin, yy)


@inline
def smeared(way: Vec3) -> Vec3:
    """Added to an ellipse, this spreads its light as widely as an even sweep along `way` would.

    The sweep's variance is a twelfth of its length squared, and a dot's a tenth of its radius's.
    """
    return vec3(way.x * way.x, way.x * way.y, way.y * way.y) * (10 / 12)


@inline
def pace_of(look: Look, moment: Moment, particles: Particles, row: int) -> Vec3:
    """Units a step. One that is only just born has not moved, and has its velocity to go by."""
    lived = share_lived(age_at(particles, row, moment.step), end_of(particles, row, look.mortal))
    moved = load3(particles.body, POSITION, row) - load3(particles.body, PREVIOUS, row)
    return where(lived > 0.01, moved / lived, load3(particles.velocity, 0, row) * moment.tick)


@inline
def aligned(way: Vec3, cos: Floats, sin: Floats) -> tuple[Floats, Floats]:
    """Adds the angle that points a sprite's top along `way`, whose y is down."""
    speed = sqrt(fma(way.x, way.x, way.y * way.y))
    up, left = where(speed > 0.0, -way.y / speed, 1.0), where(speed > 0.0, -way.x / speed, 0.0)
    return cos * up - sin * left, sin * up + cos * left


@inline
def put_sprite(
    look: Look,
    camera: Camera,
    sketch: Sketch,
    row: int,
    key: Key,
    life: Floats,
    centre: Vec3,
    pose: Vec3,
    shown: Mask,
) -> Floats:
    """`pose` is (cos, sin, half the width). Returns the dimming of one too small to draw."""
    cos, sin, half = pose.x, pose.y, maximum(pose.z, 1.0)
    wide = (absolute(cos) + absolute(sin) * look.cell_aspect) * half + 1.0
    tall = (absolute(sin) + absolute(cos) * look.cell_aspect) * half + 1.0
    put_place(sketch.splats, row, camera.canvas, centre, wide, tall, shown)
    cell = life * (look.cells - 1) if look.plays else floor(uniform(key, CELL) * look.cells)
    store3(
        sketch.splats.values,
        SHAPE,
        row,
        vec3(cos / half, sin / half, minimum(cell, look.cells - 1)),
    )
    store(sketch.splats.values, KIND, row, SPRITE + look.texture)
    return pose.z * pose.z / (half * half)
