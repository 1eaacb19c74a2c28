"""Spawns and draws flame sheets: particles born in rows, each drawn as a patch of one surface.

Each particle carries two ghosts, which stand where its neighbours in the row and the column would.
The air and the forces move all three, so it knows how its patch is stretched without reading
another particle. A fold seen edge on piles many patches into one line, which is what makes a flame
look crisp.
"""

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    absolute,
    floats,
    fma,
    lane_numbers,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
    words,
)
from firesim.effect.compile import Baking, Kind
from firesim.effect.components import Particles, key_of
from firesim.effect.flow import blown, flow_velocity, from_base
from firesim.effect.forces import State, Step, in_space, integrate
from firesim.effect.placing import Basis, frame_of, placed, scale_of, turned
from firesim.maths.curves import at_birth, at_birth3
from firesim.maths.elementary import clamp, cosine, exp, saturate, sine, smooth
from firesim.maths.random import Stream, descend, slot, uniform3
from firesim.maths.vector import cross, dot, length, vector
from firesim.maths.waves import Waves, noise, octave, together
from firesim.renderer.draw.camera import project, splat_blur, visibility
from firesim.renderer.draw.compose import (
    DrawList,
    Paint,
    Viewing,
    age_of,
    color_of,
    emission,
    glow_of,
    opacity,
    rewound,
    size_of,
    smeared,
    travel,
    write_splat,
)
from firesim.renderer.raster.splats import put_ellipse
from firesim.sim.spawn import Newborn, Spawning, initialise, launch, origin_of, strength_of

TONGUE_SIZE = 4  # in wavelengths of the other noises: how much of a flame flickers as one

PATCH = slot("patch")
APART = 17.0, 5.0, 11.0  # wavelengths between the places where two uses look up one noise
RINGS_APART = 40.0  # and the most between two rings
WOBBLE_GRAIN, RAGGED_GRAIN, FRAY_GRAIN = 0.45, 1.4, 2.7  # how fine they are beside the others
RIDGE, RIDGE_SLOPE = 1.33, -1.66  # fold a noise into sharp crests, and keep its mean and spread
# A frayed sheet has holes where its mottle is below a level, which grows with the fray up to this.
HOLE_LEVEL, HOLE_GROWTH, HOLE_EDGE = 0.15, 10.0, 2.5
TONGUE_LEVELS, MOTTLE_LEVELS = 2.0, 3.0  # noises are cut off here; the first bounds a sheet's life

OVERLAP = 1.9  # a patch's radius over the gap to its neighbours; less lets the rows show
WHOLE = 0.4  # up to this share of `tear`, a gap costs no brightness
NEEDLE = 0.09  # a torn patch is blurred by this share, or it would stick out of a tight fold
WHOLE_FLICKER, TONGUE_FLICKER, TIP_FLICKER = 0.05, 0.6, 0.15  # of light, light and life, at depth 1


class FlameSheet(Record):
    row_time: float  # seconds between rows; 0 for a burst
    keyed_rate: bool  # then that is the least, and each row has its own spacing
    burst: float  # its rows
    own_line: bool
    gripped: bool  # it moves with the air from birth, without drag
    taper: float
    close: float
    wobble: float
    tongues: float
    fray: float
    mottle: float
    ragged: float
    grain: float  # 1 / the noises' wavelength
    noise: Waves
    tear: float
    blurred: bool  # by `size`
    shutter: float
    flicker: float
    fire_flicker: Waves  # the same for every sheet in one flow
    tongue_flicker: Waves
    base: Triple  # from where that is looked up


def bake(baking: Baking) -> Kind | None:
    emitter, period = baking.emitter, baking.period
    if not (sheet := emitter.sheet):
        return None

    def flicker(stream: Stream, size: float) -> Waves:
        return together(
            octave(stream, size, 1, sheet.flicker_frequency, period) if sheet.flicker else []
        )

    noises = "wobble", "tongues", "fray", "mottle", "ragged", "flicker"
    record = FlameSheet(
        row_time=1 / emitter.rate if emitter.rate else 0,
        keyed_rate="rate" in emitter.keyframes,
        burst=emitter.burst.high,
        own_line=sheet.rings == 0,
        gripped=emitter.flow is not None and not baking.dynamics.forces.drag.active,
        grain=1 / sheet.noise_size,
        noise=together(octave(baking.stream("weave"), 1, 1, sheet.noise_frequency, period)),
        blurred="size" in emitter.stated,
        base=emitter.position.middle,
        fire_flicker=flicker(
            Stream(baking.preset.seed, f"flicker.{emitter.flow or baking.name}"), 1
        ),
        tongue_flicker=flicker(baking.stream("tongue"), sheet.noise_size * TONGUE_SIZE),
        **{name: getattr(sheet, name) for name in (*noises, "taper", "close", "tear", "shutter")},
    )
    return Kind(record, ("patch", "stretch") if record.burst else ("patch",), in_rows=True)


@subroutine
def noise_at(waves: Waves, place: Vec3, time: Floats) -> Floats:
    return noise(waves, place, time)


@kernel
def spawn_flame_sheet(
    sheet: FlameSheet, spawning: Spawning, particles: Particles, first: int, last: int
) -> None:
    """Spawns rows. Neighbours share random draws and differ by smooth noise, or they fray.

    The rows of a burst start together and are thrown ever faster, so it unfolds from its base.
    """
    birth, points, dynamics, births, origins = spawning
    patch, waves, apart, count = particles.patch, sheet.noise, vector(APART), len(points)
    for row in range(first, last, LANES):
        at = lane_numbers() + row % count
        wraps = words((floats(at) + 0.5) / count)
        line, at = wraps + row // count, at - wraps * count
        key = descend((births.key_low[line], births.key_high[line]), words(points.ring[at]))
        origin, number = origin_of(births, origins, line), births.number[line]
        time, edge, step, turn = (
            births.time[line],
            points.edge[at],
            points.step[at],
            points.turn[at],
        )
        stagger = floats(number & 1) * 0.5
        point, out = fma(step, stagger, points.start[at]), fma(turn, stagger, points.out[at])
        seconds = at_birth(birth.lifetime, key) * (1.0 - sheet.taper * edge)
        thrown, between = floats(1.0), floats(sheet.row_time)
        if sheet.burst > 0.0:  # its rows have the noise that they would if poured over a life
            thrown, between = (-0.5 - floats(number)) / sheet.burst, seconds / sheet.burst
            time = fma(thrown, -seconds, time)

        spot = fma(point, sheet.grain, uniform3(key, PATCH) * RINGS_APART)
        across, along = step, step * 0.0
        if sheet.wobble > 0.0:
            slow = spot * WOBBLE_GRAIN - apart
            here = noise_at(waves, slow, time) * sheet.wobble
            beside = noise_at(waves, fma(step, sheet.grain * WOBBLE_GRAIN, slow), time)
            across += (out + turn) * (beside * sheet.wobble) - out * here
            along = out * (noise_at(waves, slow, time - between) * sheet.wobble - here)
            point = fma(out, here, point)
        ragged = maximum(noise_at(waves, fma(spot, RAGGED_GRAIN, apart), time) + 1.0, 0.0)
        mottle = clamp(noise_at(waves, spot + apart * 2.0, time), -MOTTLE_LEVELS, MOTTLE_LEVELS)
        tongue, whole = noise_at(waves, spot, time), floats(1.0)
        if sheet.fray > 0.0:
            fine = noise_at(waves, fma(spot, FRAY_GRAIN, apart * 3.0), time * 2.0)
            tongue = fma(fma(absolute(fine), RIDGE_SLOPE, RIDGE), sheet.fray, tongue)
            mottle = minimum(fma(fine, sheet.fray, mottle), MOTTLE_LEVELS)
            level = min(sheet.fray * HOLE_GROWTH - MOTTLE_LEVELS, HOLE_LEVEL)
            whole = saturate(fma(mottle - level, HOLE_EDGE, 1.0))
        tongue = clamp(tongue, -TONGUE_LEVELS, TONGUE_LEVELS)

        (speed, distance), outward = (
            launch(birth, key, origin, seconds),
            at_birth(birth.outward, key),
        )
        cos, sin = cosine(floats(birth.half_spread)), sine(floats(birth.half_spread))
        closing = points.ring_radius[at] * sheet.close / maximum(seconds, 1e-6)
        opening = speed * sin - closing + (outward if sheet.own_line else outward * 0.0)
        throw = vector(birth.direction) * (speed * cos)
        throw += out * opening + points.away[at] * outward
        throw += at_birth3(birth.velocity, key)
        velocity = fma(origin.velocity, birth.inherit_velocity, throw * thrown)
        place = point + at_birth3(birth.position, key) + origin.place
        place = fma(vector(birth.direction) * cos + out * sin, distance, place)
        across = fma(turn, distance * sin, across)
        along = fma(velocity, sheet.row_time, along - origin.velocity * sheet.row_time)
        if sheet.gripped:
            wind = flow_velocity(dynamics.air, dynamics.solids, place, time)
            if len(origins):
                height, keyed = from_base(dynamics.air, place).y, origins.wind[line]
                wind = blown(dynamics.air, wind, height, keyed, origins.breeze[line])
            along = fma(wind, sheet.row_time, along)

        # A fire catches in the middle first, and dies down there last.
        strength = saturate(strength_of(births, line, birth.sweep, point) * 1.5 - 0.5 * edge)
        lifetime = seconds * where(whole > 0.0, exp(tongue * sheet.tongues) * sqrt(strength), 0.0)
        initialise(spawning, particles, row, Newborn(key, origin, State(place, velocity), lifetime))
        depth, flare = vec3(1.0, 1.0, 0.0 if birth.region.flat else 1.0), turn * (opening * thrown)
        patch.across[row], patch.along[row] = across * depth, along * depth
        patch.flare[row], patch.onset[row] = flare * depth, ragged * sheet.ragged
        patch.mottle[row] = exp(mottle * sheet.mottle) * saturate(strength * 3.0) * whole
        if sheet.burst > 0.0:  # as smoke, it has the area that it would reach by half its life
            particles.stretch.own[row] = throw * depth / sheet.burst
            across, along = fma(flare, seconds * 0.5, across), fma(throw, between * 0.5, along)
        patch.area[row] = length(cross(across, along))


@kernel
def aim_flame_sheet(
    sheet: FlameSheet, spawning: Spawning, particles: Particles, first: int, last: int
) -> None:
    """Corrects a newborn's ghost for how far steering has already moved the row ahead."""
    patch, now, span = particles.patch, floats(0.0), floats(sheet.row_time)
    for row in range(first, last if sheet.row_time > 0.0 else first, LANES):
        start = State(particles.body.position[row], particles.velocity.own[row])
        step = Step(key_of(particles, row), span, now, now, now, now)
        ahead = integrate(spawning.dynamics, step, start, particles.anchor.place[row], False)
        shift = ahead.place - start.place - start.velocity * span
        patch.along[row] += in_space(spawning.dynamics.forces, shift)
        patch.area[row] = length(cross(patch.across[row], patch.along[row]))


@kernel
def draw_flame_sheet(
    sheet: FlameSheet, viewing: Viewing, particles: Particles, out: DrawList, first: int, last: int
) -> None:
    """Draws the patches. Flame is as bright however it stretches, while smoke thins."""
    (look, camera, solids, moment, _), patch = viewing, particles.patch
    now, whole = floats(moment.time), floats(0.0)
    if sheet.flicker > 0.0:
        whole = noise_at(sheet.fire_flicker, vec3(0.0, 0.0, 0.0), now)
    for row in range(first, last, LANES):
        key, (seconds, life, behind, alive) = key_of(particles, row), age_of(moment, particles, row)
        place = rewound(particles.body.position[row], particles.body.previous[row], behind)
        across = rewound(patch.across[row], patch.was_across[row], behind)
        along = rewound(patch.along[row], patch.was_along[row], behind)
        life = saturate((life - patch.onset[row]) / maximum(1.0 - patch.onset[row], 1e-3))
        strength = patch.mottle[row]
        if sheet.flicker > 0.0:  # most at the tips, which also burn out early as a tongue dims
            tongue = noise_at(sheet.tongue_flicker, place - vector(sheet.base), now)
            surge = clamp(fma(tongue, TONGUE_FLICKER * life, whole * WHOLE_FLICKER), -1.0, 1.0)
            strength *= exp(surge * sheet.flicker)
            life = saturate(life * fma(maximum(-tongue, 0.0), sheet.flicker * TIP_FLICKER, 1.0))
        mass, frame = patch.area[row], frame_of(look.placing, particles, row)
        if sheet.keyed_rate:
            spacing = particles.initial.spacing[row]
            along, mass = along * spacing, mass * spacing
        if look.placing.active:  # the row ahead was born where the effect stood a little earlier
            ahead = Basis(
                particles.birth_pose.origin_ahead[row], particles.birth_pose.axes_ahead[row]
            )
            across, along = turned(frame, across), turned(frame, along) + placed(ahead, place)
            place, mass = placed(frame, place), mass * scale_of(frame) * scale_of(frame)
        torn = sqrt(dot(across, across) + dot(along, along)) / (sheet.tear * scale_of(frame))
        color, alpha = color_of(look, particles, row, key, life)
        area = mass if look.covers else length(cross(across, along))
        area = where(alive, area * (alpha * strength * smooth((1.0 - torn) / (1.0 - WHOLE))), 0.0)

        centre, scale = project(camera, place)
        a = (project(camera, place + across)[0] - centre) * OVERLAP
        b = (project(camera, place + along)[0] - centre) * OVERLAP
        blur = floats(0.0)
        if sheet.blurred:
            blur = size_of(look, particles, row, key, life) * scale_of(frame) * scale * 0.5
        extent = fma(a.x, a.x, fma(a.y, a.y, fma(b.x, b.x, b.y * b.y)))
        blur = fma(extent, torn * torn * NEEDLE, blur * blur) + splat_blur(camera.lens, centre.z)
        xx, yy = fma(a.x, a.x, fma(b.x, b.x, blur)), fma(a.y, a.y, fma(b.y, b.y, blur))
        shape = vec3(xx, fma(a.x, a.y, b.x * b.y), yy)
        if sheet.shutter > 0.0:
            way = project(camera, place + turned(frame, travel(moment, particles, row)))[0] - centre
            centre, shape = smeared(
                centre, shape, way, minimum(seconds, sheet.shutter) / moment.tick
            )
        peak = area * scale * scale * visibility(camera, solids, place)
        peak /= put_ellipse(out.splats, row, camera.canvas, centre, shape, False, peak > 0.0)
        light = emission(look, key, life, seconds, color, glow_of(look, particles, row, key, life))
        write_splat(look, out, row, Paint(place, color, light, opacity(look, peak), area))
