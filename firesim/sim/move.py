"""The system that moves plain particles. It writes body, velocity, contact and trail.

Particles never read each other, so a gang can take many steps while it is in the cache.
"""

from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    floor,
    fma,
    load,
    maximum,
    some,
    where,
)
from firesim.effect.air import Air
from firesim.effect.clock import Clock
from firesim.effect.components import PACE, POSITION, PREVIOUS, STATE, STUCK, Particles
from firesim.effect.motion import PASS, Motion
from firesim.maths.curves import along, at_birth, follow
from firesim.maths.random import Key, scatter, slot
from firesim.maths.solids import Solids, expel
from firesim.maths.vector import length, load3, rotate, store3, vector
from firesim.sim.contact import collide
from firesim.sim.draught import draught
from firesim.sim.forces import central, glide, in_space, swung, thrust, weather
from firesim.sim.life import age_at, end_of, key_of, midstep, share_lived

ZIGZAG = slot("zigzag")


@kernel
def move(
    motion: Motion,
    air: Air,
    solids: Solids,
    clock: Clock,
    particles: Particles,
    first_step: int,
    last_step: int,
    first: int,
    last: int,
) -> None:
    for row in range(first, last, LANES):
        key, pace = key_of(particles, row), load(particles.lifetime, PACE, row)
        place, velocity = load3(particles.body, POSITION, row), load3(particles.velocity, 0, row)
        centre, previous = load3(particles.anchor, 0, row) + vector(motion.centre), place
        for step in range(first_step, last_step + 1):
            age, previous = age_at(particles, row, step), place
            share = share_lived(age, end_of(particles, row, motion.mortal))
            if motion.collide != PASS:
                share = where(load(particles.contact, STATE, row) == STUCK, 0.0, share)
            if some(share > 0.0):
                began, seconds = maximum(age - 1.0, 0.0), share * clock.tick
                middle, time = midstep(clock, step % clock.period, age, share)
                when = middle * pace, middle * clock.tick, time, pace * clock.rate
                ahead = flight(motion, air, solids, key, when, centre, place, velocity, seconds)
                if motion.collide != PASS:
                    bounce, start = at_birth(motion.bounce, key), (place, velocity, began)
                    drag, tick = follow(motion.drag, key, when[0]), clock.tick
                    ahead = collide(
                        motion, solids, particles, row, start, ahead, seconds, bounce, drag, tick
                    )
                elif air.blows and solids.count:
                    ahead = expel(solids, ahead[0]), ahead[1]
                place = where(share > 0.0, in_space(motion, ahead[0]), place)
                velocity = where(share > 0.0, in_space(motion, ahead[1]), velocity)
            if motion.trail.samples and step % motion.trail.stride == 0:
                sample = step // motion.trail.stride % motion.trail.samples
                store3(particles.trail, 3 * sample, row, place)
        store3(particles.body, POSITION, row, place)
        store3(particles.body, PREVIOUS, row, previous)
        store3(particles.velocity, 0, row, velocity)


@inline
def flight(
    motion: Motion,
    air: Air,
    solids: Solids,
    key: Key,
    when: tuple[Floats, Floats, Floats, Floats],
    centre: Vec3,
    place: Vec3,
    velocity: Vec3,
    seconds: Floats,
) -> tuple[Vec3, Vec3]:
    """The place and velocity after `seconds`, with the forces of the middle of that time.

    `when` is that middle as a share of life, an age and a time, and then 1 / the lifetime.
    """
    life, age, time, lives_a_second = when
    half, drag, axis = seconds * 0.5, follow(motion.drag, key, life), vector(motion.axis)
    half_turn = follow(motion.turn, key, life) * half
    if motion.turn.active:
        velocity = rotate(velocity, axis, half_turn)
    grip = follow(motion.centripetal, key, life)
    if motion.centripetal.active:
        velocity = swung(place - centre, velocity, grip, seconds)
    midway = fma(velocity, half, place)
    push, carried = weather(motion, key, life, age, time, midway.y), velocity * 0.0
    if motion.speed.has_end:
        push += thrust(motion, key, velocity, lives_a_second)
    if motion.central:
        guess = push + central(motion, key, life, place - centre)
        offset = fma(guess, half * half * 0.5, midway) - centre
        push += central(motion, key, life, offset)
    if air.blows and motion.drag.active:
        push = fma(draught(air, solids, midway, time), drag, push)
    elif air.blows:
        midway = fma(in_space(motion, draught(air, solids, place, time - half)), half, midway)
        carried = draught(air, solids, midway, time)
    shift, after = glide(velocity, push, drag, seconds)
    if motion.speed.varies:
        shift *= along(motion.speed.curve, life)
    if motion.zigzag > 0.0:
        swerve = scatter(key, ZIGZAG, floor(age * motion.turbulence_frequency))
        shift = fma(swerve, length(shift) * motion.zigzag, shift)
    place = fma(carried, seconds, place + shift)
    if motion.centripetal.active:
        after = swung(place - centre, after, grip, seconds)
    if motion.turn.active:
        after = rotate(after, axis, half_turn)
    if motion.vortex.active:
        turns = follow(motion.vortex, key, life) * seconds
        place, after = centre + rotate(place - centre, axis, turns), rotate(after, axis, turns)
    return place, after
