"""Swept collisions: within a step a particle follows a parabola, and is stopped where it lands.

So nothing passes through a thin solid, and a bounce is the same at any rate of steps.
"""

from firesim.backend.kernel import inline
from firesim.backend.lanes import (
    Floats,
    Vec3,
    floats,
    fma,
    greater,
    lesser,
    load,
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
    root = sqrt(greater(square, 0.0))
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
            sinks = (drift < dent) & (fma(lesser(press, 0.0), limit * limit, drift) < -dent)
            hit = (distance < skin) & sinks & (time < soonest)
            soonest, facing = where(hit, time, soonest), where(hit, normal, facing)
            time += time_to_close(greater(distance - 0.5 * skin, 0.0), speed, press)
            time = lesser(time, soonest)
            if not some(time < soonest):
                break
    return soonest, facing


@inline
def rebounded(arc: Arc, normal: Vec3, bounce: Floats, friction: float, tick: float) -> Arc:
    """Coulomb friction. A hop that would be over within a step becomes rest on the surface."""
    place, velocity, acceleration = arc
    impact, weight = -dot(velocity, normal), greater(-dot(acceleration, normal), 0.0)
    rests = 2.0 * impact * bounce <= weight * tick
    rebound = where(rests, 0.0, impact * bounce)
    slide = fma(normal, impact, velocity)
    slide *= greater(1.0 - friction * (impact + rebound) / greater(length(slide), 1e-9), 0.0)
    supported = fma(normal, weight, acceleration)
    halt = supported + slide / tick  # what friction would have to cancel to stop it
    supported -= halt * lesser(friction * weight / greater(length(halt), 1e-9), 1.0)
    return place, fma(normal, rebound, slide), where(rests, supported, acceleration)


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
    tick: float,
) -> tuple[Vec3, Vec3]:
    """The place and velocity after a step from `start` (which has the age too) towards `free`.

    Writes `contact`, and the age at death of those that a hit kills.
    """
    place, velocity, age = start
    bend = (free[0] - place - velocity * seconds) * (2.0 / greater(seconds * seconds, 1e-30))
    arc, left = (place, velocity, bend), seconds
    state, touched = load(particles.contact, STATE, row), seconds < 0.0
    for _ in range(MOST_HITS):
        time, normal = first_hit(solids, arc, left)
        hit = time < left
        arc, left = flown(arc, time), left - time
        if not some(hit):
            break
        # One that lies or rolls on a surface is pressed into it all the time, which is no event.
        hard = dot(arc[1], normal) < 2.0 * tick * lesser(dot(arc[2], normal), 0.0) - solids.skin
        news = hit & ~touched & (hard | (state == UNTOUCHED))
        when = age + (seconds - left) / tick
        store(particles.contact, HIT, row, where(news, when, load(particles.contact, HIT, row)))
        last_place = load3(particles.contact, HIT_PLACE, row)
        store3(particles.contact, HIT_PLACE, row, where(news, arc[0], last_place))
        after = rebounded(arc, normal, bounce, motion.friction, tick)
        arc = arc[0], where(hit, after[1], arc[1]), where(hit, after[2], arc[2])
        touched |= hit
        state = where(hit, STUCK if motion.collide == STICK else TOUCHED, state)
        if motion.collide == DIE:
            store(
                particles.lifetime, END, row, where(hit, when, load(particles.lifetime, END, row))
            )
        if motion.collide != BOUNCE:
            break
    store(particles.contact, STATE, row, state)
    velocity = where(state == STUCK, 0.0, where(touched, arc[1], free[1]))
    return expel(solids, where(touched, arc[0], free[0])), velocity
