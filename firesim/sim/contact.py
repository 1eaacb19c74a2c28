"""Swept collisions: within a step a particle follows a parabola, and is stopped where it lands.

So nothing passes through a thin solid, and a bounce is the same at any rate of steps.
"""

from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Mask,
    Vec3,
    floats,
    fma,
    load,
    maximum,
    minimum,
    some,
    sqrt,
    store,
    vec3,
    where,
)
from firesim.effect.components import (
    END,
    HIT,
    HIT_PLACE,
    STATE,
    STUCK,
    TOUCHED,
    UNTOUCHED,
    Particles,
)
from firesim.effect.motion import BOUNCE, DIE, STICK, Motion
from firesim.maths.elementary import exp
from firesim.maths.solids import Solids, expel, skin_at, surface
from firesim.maths.vector import dot, length, load3, store3

MOST_HITS = 4  # in one step; a corner takes three
MOST_GUESSES = 8
NEVER = 1e30

Arc = tuple[Vec3, Vec3, Vec3]  # place, velocity and acceleration


@inline
def flown(arc: Arc, seconds: Floats) -> Arc:
    place, velocity, acceleration = arc
    place = fma(fma(acceleration, seconds * 0.5, velocity), seconds, place)
    return place, fma(acceleration, seconds, velocity), acceleration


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
    skin, soonest, facing = skin_at(solids, arc[0]), limit, vec3(0.0, 0.0, 0.0)
    for index in range(solids.count):
        time = floats(0.0)
        for _ in range(MOST_GUESSES):
            place, velocity, acceleration = flown(arc, time)
            distance, normal = surface(solids.each[index], place)
            speed, press = dot(velocity, normal), dot(acceleration, normal)
            # What would not dent the skin is rounding error, from sliding along it.
            drift, dent = speed * limit, 0.02 * skin
            sinks = (drift < dent) & (fma(minimum(press, 0.0), limit * limit, drift) < -dent)
            hit = (distance < skin) & sinks & (time < soonest)
            soonest, facing = where(hit, time, soonest), where(hit, normal, facing)
            time += time_to_close(maximum(distance - 0.5 * skin, 0.0), speed, press)
            time = minimum(time, soonest)
            if not some(time < soonest):
                break
    return soonest, facing


@subroutine
def rebounded(
    arc: Arc, normal: Vec3, bounce: Floats, damping: Floats, friction: float, tick: float
) -> Arc:
    """Coulomb friction. A hop that would be over within a step becomes rest on the surface.

    Part of the acceleration is -damping * velocity, which turns round with the velocity.
    """
    place, velocity, acceleration = arc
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
    return place, velocity, where(rests, supported, acceleration)


@inline
def either(mask: Mask, chosen: Arc, otherwise: Arc) -> Arc:
    """Of two arcs from one place."""
    return chosen[0], where(mask, chosen[1], otherwise[1]), where(mask, chosen[2], otherwise[2])


@inline
def collide(
    motion: Motion,
    solids: Solids,
    particles: Particles,
    row: int,
    start: tuple[Vec3, Vec3, Floats],
    free: tuple[Vec3, Vec3],
    seconds: Floats,
    bounce: Floats,
    drag: Floats,
    tick: float,
) -> tuple[Vec3, Vec3]:
    """The place and velocity after a step from `start` (which has the age too) towards `free`.

    Air, a vortex and the like move a particle without changing its velocity. So one arc is its
    path, which finds the hits, and another is its own motion, which remembers them.
    Writes `contact`, and the age at death of those that a hit kills.
    """
    place, velocity, age = start
    gain, often = free[1] - velocity, 1.0 / maximum(seconds, 1e-9)
    arc = place, fma(free[0] - place, often, gain * -0.5), gain * often
    own, left = (place, velocity, gain * often), seconds
    damping = (1.0 - exp(-drag * seconds)) * often
    state, touched = load(particles.contact, STATE, row), seconds < 0.0
    for _ in range(MOST_HITS):
        time, normal = first_hit(solids, arc, left)
        hit = time < left
        arc, own, left = flown(arc, time), flown(own, time), left - time
        if not some(hit):
            break
        # One that lies or rolls on a surface is pressed into it all the time, which is no event.
        hard = dot(arc[1], normal) < 2.0 * tick * minimum(dot(arc[2], normal), 0.0) - solids.skin
        news = hit & ~touched & (hard | (state == UNTOUCHED))
        # A step owns its end and not its start, so a hit there is told a rounding error later.
        when = maximum(age + (seconds - left) / tick, fma(age, 1.0 + 3e-7, 1e-5))
        store(particles.contact, HIT, row, where(news, when, load(particles.contact, HIT, row)))
        last_place = load3(particles.contact, HIT_PLACE, row)
        store3(particles.contact, HIT_PLACE, row, where(news, arc[0], last_place))
        arc = either(hit, rebounded(arc, normal, bounce, damping, motion.friction, tick), arc)
        own = either(hit, rebounded(own, normal, bounce, damping, motion.friction, tick), own)
        touched |= hit
        state = where(hit, STUCK if motion.collide == STICK else TOUCHED, state)
        if motion.collide == DIE:
            store(
                particles.lifetime, END, row, where(hit, when, load(particles.lifetime, END, row))
            )
        if motion.collide != BOUNCE:
            break
    store(particles.contact, STATE, row, state)
    velocity = where(state == STUCK, 0.0, where(touched, own[1], free[1]))
    return expel(solids, where(touched, arc[0], free[0])), velocity
