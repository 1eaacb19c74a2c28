"""Draws each particle as a billow of thousands of dots. They exist only while it is drawn."""

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import LANES, Floats, Vec3, floats, fma, lane, load, vec3, where, words
from firesim.draw.appearance import NORMAL, Sketch, aged, ink, opacity, pigment, rewound, shine
from firesim.draw.camera import Camera, project, visibility
from firesim.effect import billow
from firesim.effect.clock import Moment
from firesim.effect.components import POSITION, PREVIOUS, Particles
from firesim.effect.look import Look
from firesim.maths.curves import follow, mean_so_far
from firesim.maths.elementary import saturate
from firesim.maths.random import slot, uniform3
from firesim.maths.solids import Solids
from firesim.maths.vector import cross, load3, on_sphere, rotate, store3, unit
from firesim.maths.waves import curl
from firesim.raster.splats import put_ellipse
from firesim.sim.life import key_of

POSE, SWIRL = slot("pose"), slot("swirl")
SILHOUETTE = 2.3  # the area that a billow of radius 1 covers
SHADE = 0.3  # of the light, what reaches the bottom of a crevice


@inline
def first_lane(value: Floats) -> Floats:
    return floats(lane(value, 0))


@inline
def first_vector(value: Vec3) -> Vec3:
    return vec3(first_lane(value.x), first_lane(value.y), first_lane(value.z))


@kernel
def draw_puffs(
    look: Look,
    camera: Camera,
    solids: Solids,
    moment: Moment,
    particles: Particles,
    sketch: Sketch,
    dots: Columns,
    first: int,
    last: int,
) -> None:
    """Here the lanes are the dots of one puff, and the range counts the dots of all."""
    count = dots.shape[1]
    for puff in range(first // count, (last + count - 1) // count):
        key = key_of(particles, puff)
        age, life, behind, alive = aged(look, moment, particles, puff)
        color, alpha = pigment(look, particles, puff, key, life)
        middle = first_vector(rewound(particles.body, POSITION, PREVIOUS, puff, behind))
        key = words(lane(key[0], 0)), words(lane(key[1], 0))
        seconds, life = first_lane(age) * moment.tick, first_lane(life)
        color, alpha = first_vector(color), first_lane(where(alive, alpha, 0.0))
        radius, fray = follow(look.size, key, life) * 0.5, follow(look.fray, key, life)
        skin = follow(look.skin, key, life)
        mass = radius * radius * alpha * (SILHOUETTE * look.density)

        # It starts any way up, and rolls like the rim of a smoke ring: up inside, down outside.
        draws, patch = uniform3(key, POSE), uniform3(key, SWIRL) * 40.0
        pole = on_sphere(fma(draws.x, 2.0, -1.0), draws.y)
        aside = unit(
            vec3(middle.x - look.axis_x, 0.0, middle.z - look.axis_z) + pole * (radius * 0.25)
        )
        axle = unit(cross(vec3(0.0, 1.0, 0.0), aside))
        turns = mean_so_far(look.spin, key, life) * seconds
        x = rotate(rotate(vec3(1.0, 0.0, 0.0), pole, draws.z), axle, turns)
        y = rotate(rotate(vec3(0.0, 1.0, 0.0), pole, draws.z), axle, turns)
        z = cross(x, y)

        for row in range(max(first, puff * count), min(last, (puff + 1) * count), LANES):
            dot_row = row - puff * count
            point, normal = load3(dots, billow.PLACE, dot_row), load3(dots, billow.NORMAL, dot_row)
            swirl = curl(look.swirls, point + patch, seconds)
            offset = fma(swirl, fray, x * point.x + y * point.y + z * point.z)
            place = fma(offset, radius, middle)
            centre, scale = project(camera, place)
            area = mass * load(dots, billow.SHARE, dot_row)
            blur = load(dots, billow.RADIUS, dot_row) * radius * scale * (fray + 1.0)
            shape = vec3(blur * blur, 0.0, blur * blur)
            depth = area * scale * scale * visibility(camera, solids, place)
            depth /= put_ellipse(
                sketch.splats, row, camera.canvas, centre, shape, False, depth > 0.0
            )
            openness = load(dots, billow.OPENNESS, dot_row)
            warmth = saturate(1.0 - skin * fma(swirl.x, 0.25, openness * 1.3))
            light = shine(look, key, life, seconds, color, warmth)
            peak = opacity(depth) if look.covers else depth
            ink(
                look,
                sketch,
                row,
                place,
                color * fma(openness, 1.0 - SHADE, SHADE),
                light,
                peak,
                area,
            )
            store3(sketch.motes, NORMAL, row, x * normal.x + y * normal.y + z * normal.z)
