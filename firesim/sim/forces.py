"""The accelerations that an emitter's keys ask for, and motion under them with drag."""

from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
    absolute,
    floats,
    fma,
    maximum,
    minimum,
    some,
    sqrt,
    vec3,
    where,
)
from firesim.effect.motion import Motion
from firesim.effect.tracks import Track3
from firesim.maths.curves import at_birth, at_death, follow
from firesim.maths.elementary import exp, sine
from firesim.maths.random import Key, slot, wander
from firesim.maths.vector import cross, dot, length, unit, vector

TURBULENCE = slot("turbulence")


@inline
def follow3(track: Track3, key: Key, life: Floats) -> Vec3:
    return vec3(follow(track.x, key, life), follow(track.y, key, life), follow(track.z, key, life))


@subroutine
def weather(motion: Motion, key: Key, life: Floats, age: Floats, time: Floats, y: Floats) -> Vec3:
    """Buoyancy - gravity + wind + sway + turbulence. `age` is in seconds."""
    total = vec3(0.0, follow(motion.buoyancy, key, life) - follow(motion.gravity, key, life), 0.0)
    if motion.wind.active:
        total += follow3(motion.wind, key, life)
    if motion.sway.active:
        turns = fma(time, motion.sway_frequency, fma(y, motion.sway_number, motion.sway_phase))
        total += vec3(sine(turns) * follow(motion.sway, key, life), 0.0, 0.0)
    if motion.turbulence.active:
        gust = wander(key, TURBULENCE, age * motion.turbulence_frequency)
        total = fma(gust, follow3(motion.turbulence, key, life), total)
    return total


@inline
def central(motion: Motion, key: Key, life: Floats, offset: Vec3) -> Vec3:
    """Outwards, radial - attraction min(r / reach, reach^2 / r^2); around the axis, tangential."""
    reaches, away = length(offset) / motion.reach, unit(offset)
    push = follow(motion.radial, key, life)
    push -= follow(motion.attraction, key, life) * minimum(reaches, 1.0 / (reaches * reaches))
    around = unit(cross(vector(motion.axis), away))
    return away * push + around * follow(motion.tangential, key, life)


@subroutine
def swung(offset: Vec3, velocity: Vec3, centripetal: Floats, seconds: Floats) -> Vec3:
    """After half a step of the pull centripetal v'^2 / r, where v' is the velocity across r.

    The kick aims along a chord of the circle, so that an orbit keeps its radius at any step.
    """
    distance, away = length(offset), unit(offset)
    across = velocity - away * dot(velocity, away)
    square = minimum(dot(across, across), distance * distance / maximum(seconds * seconds, 1e-18))
    inner = sqrt(maximum(fma(square, -seconds * seconds, distance * distance), 0.0))
    return velocity - away * (centripetal * square * seconds / maximum(distance + inner, 1e-6))


@inline
def thrust(motion: Motion, key: Key, velocity: Vec3, lives_a_second: Floats) -> Vec3:
    """Takes the speed to `speed_end`, along the way that the particle is going."""
    change = absolute(at_death(motion.speed, key)) - absolute(at_birth(motion.speed, key))
    return unit(velocity) * (change * lives_a_second)


@inline
def glide(velocity: Vec3, acceleration: Vec3, drag: Floats, seconds: Floats) -> tuple[Vec3, Vec3]:
    """The displacement and the new velocity under dv/dt = a - drag v, exact for any time step.

    With z = drag t, they need (1 - exp(-z)) / z and (z - 1 + exp(-z)) / z^2.
    """
    z = drag * seconds
    second = fma(fma(fma(fma(z, 1.0 / 720.0, -1.0 / 120.0), z, 1.0 / 24.0), z, -1.0 / 6.0), z, 0.5)
    first = fma(-z, second, 1.0)
    if some(z > 0.25):
        first = where(z > 0.25, (1.0 - exp(-z)) / z, first)
        second = where(z > 0.25, (1.0 - first) / z, second)
    change = fma(velocity, -drag, acceleration) * seconds
    return fma(change, second, velocity) * seconds, fma(change, first, velocity)


@inline
def in_space(motion: Motion, value: Vec3) -> Vec3:
    return vec3(value.x, value.y, floats(0.0) if motion.flat else value.z)
