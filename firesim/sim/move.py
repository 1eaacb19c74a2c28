"""Moves dots and puffs, writing their body, velocity, collision, heading and history.

Particles never read each other, so a packet can take many steps while it is in the cache.
"""

from typing import NamedTuple

from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Mask,
    Vec3,
    floats,
    fma,
    maximum,
    minimum,
    some,
    sqrt,
    vec3,
    where,
)
from firesim.effect.components import (
    STUCK,
    TOUCHED,
    UNTOUCHED,
    Particles,
    age_at,
    end_of,
    has_moved,
    lived,
    share_lived,
)
from firesim.effect.forces import (
    BOUNCE,
    DIE,
    PASS,
    STICK,
    Dynamics,
    State,
    Step,
    acceleration,
    glide,
    in_space,
    integrate,
)
from firesim.maths.curves import at_birth, follow
from firesim.maths.elementary import exp
from firesim.maths.solids import Solids, expel, skin_at, surface
from firesim.maths.vector import dot, length, unit

MOST_HITS = 4  # in one step; a corner takes three
MOST_GUESSES = 8
NEVER = 1e30
DENT = 0.02  # of the skin's thickness; a shallower hit is only rounding error from sliding


class Arc(NamedTuple):
    place: Vec3
    velocity: Vec3
    acceleration: Vec3


class Flight(NamedTuple):
    """A step as it would go with nothing in the way."""

    step: Step
    age: Floats  # at its start, in steps
    start: State
    end: State


@inline
def flown(arc: Arc, seconds: Floats) -> Arc:
    place, velocity, acceleration = arc
    place = fma(fma(acceleration, seconds * 0.5, velocity), seconds, place)
    return Arc(place, fma(acceleration, seconds, velocity), acceleration)


@inline
def time_to_close(gap: Floats, speed: Floats, acceleration: Floats) -> Floats:
    """The first root of gap + speed t + acceleration t^2 / 2, in the forms that keep precision."""
    square = fma(speed, speed, -2.0 * acceleration * gap)
    root = sqrt(maximum(square, 0.0))
    falling = where(acceleration < 0.0, (speed + root) / -acceleration, NEVER)
    return where(speed < 0.0, where(square < 0.0, NEVER, 2.0 * gap / (root - speed)), falling)


@inline
def first_hit(solids: Solids, arc: Arc, limit: Floats) -> tuple[Floats, Vec3]:
    """The time of the first hit, or else `limit`, and the normal there.

    A convex solid lies behind each of its tangent planes, so it is safe to fly as far as one.
    """
    skin, soonest, facing = skin_at(solids, arc.place), limit, vec3(0.0, 0.0, 0.0)
    for index in range(solids.count):
        time = floats(0.0)
        for _ in range(MOST_GUESSES):
            place, velocity, acceleration = flown(arc, time)
            distance, normal = surface(solids.each[index], place)
            speed, press = dot(velocity, normal), dot(acceleration, normal)
            drift, dent = speed * limit, DENT * skin
            sinks = (drift < dent) & (fma(minimum(press, 0.0), limit * limit, drift) < -dent)
            hit = (distance < skin) & sinks & (time < soonest)
            soonest, facing = where(hit, time, soonest), where(hit, normal, facing)
            time += time_to_close(maximum(distance - 0.5 * skin, 0.0), speed, press)
            time = minimum(time, soonest)
            if not some(time < soonest):
                break
    return soonest, facing


@subroutine
def rebounded(dynamics: Dynamics, arc: Arc, normal: Vec3, bounce: Floats, damping: Floats) -> Arc:
    """Coulomb friction. A hop that would be over within a step becomes rest on the surface.

    Part of the acceleration is -damping * velocity, which turns round with the velocity.
    """
    (place, velocity, acceleration), tick = arc, dynamics.clock.tick
    friction = dynamics.forces.friction
    impact, pushed = -dot(velocity, normal), fma(velocity, damping, acceleration)
    weight, rebound = maximum(-dot(pushed, normal), 0.0), maximum(impact * bounce, -impact)
    rests = 2.0 * rebound <= weight * tick
    rebound = where(rests, 0.0, rebound)
    slide, blow = fma(normal, impact, velocity), maximum(impact + rebound, 0.0)
    slide *= maximum(1.0 - friction * blow / maximum(length(slide), 1e-9), 0.0)
    velocity = fma(normal, rebound, slide)
    acceleration = fma(velocity, -damping, pushed)
    supported = fma(normal, weight, acceleration)
    halt = supported + slide / tick  # what friction would have to cancel to stop it
    supported -= halt * minimum(friction * weight / maximum(length(halt), 1e-9), 1.0)
    return Arc(place, velocity, where(rests, supported, acceleration))


@inline
def either(mask: Mask, chosen: Arc, otherwise: Arc) -> Arc:
    """Chooses for each lane between two arcs that start at the same place."""
    velocity = where(mask, chosen.velocity, otherwise.velocity)
    return Arc(chosen.place, velocity, where(mask, chosen.acceleration, otherwise.acceleration))


@inline
def collide(dynamics: Dynamics, particles: Particles, row: int, flight: Flight) -> State:
    """Sweeps a particle along a parabola, and returns its state after the step and any hits.

    So nothing passes through a thin solid, and a bounce is the same at any rate of steps. It writes
    `collision`, and the age at death of those that a hit kills.

    Air, a vortex and the like move a particle without changing its velocity. So one arc is its
    path, which finds the hits, and another is its own motion, which remembers them.
    """
    forces, solids, tick = dynamics.forces, dynamics.solids, dynamics.clock.tick
    (step, age, (place, velocity), free), collision = flight, particles.collision
    seconds, bounce = step.seconds, at_birth(forces.bounce, step.key)
    gain, often = free.velocity - velocity, 1.0 / maximum(seconds, 1e-9)
    arc = Arc(place, fma(free.place - place, often, gain * -0.5), gain * often)
    own, left = Arc(place, velocity, gain * often), seconds
    damping = (1.0 - exp(-follow(forces.drag, step.key, step.life) * seconds)) * often
    state, touched = collision.state[row], seconds < 0.0
    for _ in range(MOST_HITS):
        time, normal = first_hit(solids, arc, left)
        hit = time < left
        arc, own, left = flown(arc, time), flown(own, time), left - time
        if not some(hit):
            break
        # One that lies or rolls on a surface is pressed into it all the time, which is no event.
        pressed = 2.0 * tick * minimum(dot(arc.acceleration, normal), 0.0)
        hard = dot(arc.velocity, normal) < pressed - solids.skin
        is_event = hit & ~touched & (hard | (state == UNTOUCHED))
        # A step excludes its start, so a hit exactly there is recorded slightly later.
        when = maximum(age + (seconds - left) / tick, fma(age, 1.0 + 3e-7, 1e-5))
        collision.age[row] = where(is_event, when, collision.age[row])
        collision.place[row] = where(is_event, arc.place, collision.place[row])
        arc = either(hit, rebounded(dynamics, arc, normal, bounce, damping), arc)
        own = either(hit, rebounded(dynamics, own, normal, bounce, damping), own)
        touched |= hit
        state = where(hit, STUCK if forces.collide == STICK else TOUCHED, state)
        if forces.collide == DIE:
            particles.lifetime.end[row] = where(hit, when, particles.lifetime.end[row])
        if forces.collide != BOUNCE:
            break
    collision.state[row] = state
    velocity = where(state == STUCK, 0.0, where(touched, own.velocity, free.velocity))
    return State(expel(solids, where(touched, arc.place, free.place)), velocity)


@kernel
def move(
    dynamics: Dynamics, particles: Particles, first_step: int, last_step: int, first: int, last: int
) -> None:
    forces, air, solids, clock, history = dynamics
    for row in range(first, last, LANES):
        place, velocity = particles.body.position[row], particles.velocity.own[row]
        anchor, previous = particles.anchor.place[row], place
        for number in range(first_step, last_step + 1):
            age, previous = age_at(particles, row, number), place
            share = share_lived(age, end_of(particles, row))
            if forces.collide != PASS:
                share = where(particles.collision.state[row] == STUCK, 0.0, share)
            if some(share > 0.0):
                step = lived(clock, number % clock.period, particles, row, age, share)
                start = State(place, velocity)
                ahead = integrate(dynamics, step, start, anchor, air.blows)
                if forces.collide != PASS:
                    flight = Flight(step, maximum(age - 1.0, 0.0), start, ahead)
                    ahead = collide(dynamics, particles, row, flight)
                elif air.blows and solids.count:
                    ahead = State(expel(solids, ahead.place), ahead.velocity)
                place = where(share > 0.0, in_space(forces, ahead.place), place)
                velocity = where(share > 0.0, in_space(forces, ahead.velocity), velocity)
                if len(particles.heading):
                    shift, way = place - previous, particles.heading.way
                    way[row] = where(has_moved(shift, place), unit(shift), way[row])
            if history.samples and number % history.stride == 0:
                particles.history.place[number // history.stride % history.samples, row] = place
        particles.body.position[row], particles.body.previous[row] = place, previous
        particles.velocity.own[row] = velocity


@kernel
def move_ballistic(
    dynamics: Dynamics, particles: Particles, first_step: int, last_step: int, first: int, last: int
) -> None:
    """Moves under `acceleration` and drag alone. Unlike `move`, it fits in the registers."""
    forces, clock, body, own = (
        dynamics.forces,
        dynamics.clock,
        particles.body,
        particles.velocity.own,
    )
    for number in range(first_step, last_step + 1):
        phase = number % clock.period
        for row in range(first, last, LANES):
            age = age_at(particles, row, number)
            share = share_lived(age, end_of(particles, row))
            body.previous[row] = body.position[row]
            if not some(share > 0.0):
                continue
            step = lived(clock, phase, particles, row, age, share)
            y = fma(own[row].y, step.seconds * 0.5, body.position[row].y)
            push, drag = acceleration(forces, step, y), follow(forces.drag, step.key, step.life)
            # No time passes for the dead and the unborn, so they stay as they are.
            shift, after = glide(own[row], push, drag, step.seconds)
            body.position[row] = in_space(forces, body.position[row] + shift)
            own[row] = in_space(forces, after)
