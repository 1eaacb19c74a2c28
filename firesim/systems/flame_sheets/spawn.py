"""Spawns the rows of a flame sheet, with each particle's ghosts in place."""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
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
from firesim.effect.components import Particles
from firesim.effect.flow import blown, flow_velocity, from_base
from firesim.effect.forces import State, Step, in_space, integrate
from firesim.effect.tracks import at_birth3
from firesim.maths.curves import at_birth
from firesim.maths.elementary import clamp, cosine, cross, exp, length, saturate, sine, vector
from firesim.maths.random import descend, slot, uniform3
from firesim.sim.life import key_of
from firesim.sim.origins import origin_of, strength_of
from firesim.sim.spawn import Newborn, Spawning, initialise, launch
from firesim.systems.flame_sheets import FlameSheet, noise_at

PATCH = slot("patch")
APART = 17.0, 5.0, 11.0  # wavelengths between the places where two uses look up one noise
RINGS_APART = 40.0  # and the most between two rings
WOBBLE_GRAIN, RAGGED_GRAIN, FRAY_GRAIN = 0.45, 1.4, 2.7  # how fine they are beside the others
RIDGE, RIDGE_SLOPE = 1.33, -1.66  # fold a noise into sharp crests, and keep its mean and spread
# A frayed sheet has holes where its mottle is below a level, which grows with the fray up to this.
HOLE_LEVEL, HOLE_GROWTH, HOLE_EDGE = 0.15, 10.0, 2.5
TONGUE_LEVELS, MOTTLE_LEVELS = 2.0, 3.0  # noises are cut off here; the first bounds a sheet's life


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
