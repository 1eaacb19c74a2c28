"""Defines the forces on a particle, and integrates them. Angles are in turns.

A force that depends only on time and height is a term of `acceleration`. One that needs the
particle's place or heading is said to steer, and is applied in `integrate`. Every kind of particle
goes through those two functions.
"""

from typing import NamedTuple

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
    absolute,
    floats,
    floor,
    fma,
    maximum,
    minimum,
    some,
    sqrt,
    vec3,
    where,
)
from firesim.effect.clock import Clock, History
from firesim.effect.flow import Air, flow_velocity
from firesim.maths.curves import (
    Ramp,
    Track,
    Track3,
    along,
    at_birth,
    at_death,
    follow,
    follow3,
    ramped,
    steady,
    track,
    track3,
)
from firesim.maths.elementary import exp, sine
from firesim.maths.random import Key, scatter, slot, wander
from firesim.maths.solids import Solids
from firesim.maths.vector import cross, dot, length, rotate, unit, vector
from firesim.preset.emitter import Emitter
from firesim.preset.values import periodic

PASS, BOUNCE, STICK, DIE = range(4)
TURBULENCE, ZIGZAG = slot("turbulence"), slot("zigzag")
CENTRAL = "radial", "tangential", "centripetal", "attraction"
SERIES_LIMIT = 0.25  # of drag times seconds; below it `glide`'s closed forms would cancel


class Forces(Record):
    flat: bool
    steered: bool
    gravity: Track
    buoyancy: Track
    wind: Track3
    gust: Ramp  # of `adjust.wind`, outside any flow
    sway: Track
    sway_frequency: float
    sway_number: float  # turns per unit of height
    sway_phase: float
    turbulence: Track3
    turbulence_frequency: float
    zigzag: float
    drag: Track
    speed: Track
    turn: Track
    vortex: Track
    central: bool  # any of the next four
    radial: Track
    tangential: Track
    centripetal: Track
    attraction: Track
    reach: float
    centre: Triple
    axis: Triple
    collide: int
    bounce: Track
    friction: float


def forces(emitter: Emitter, flat: bool, period: float | None) -> Forces:
    central = {name: track(name, getattr(emitter, name)) for name in CENTRAL}
    turning = {name: track(name, getattr(emitter, name), 1 / 360) for name in ("turn", "vortex")}
    sway, (_, speed_end, speed_curve) = emitter.sway, emitter.speed
    steered = any(force.active for force in (central | turning).values())
    return Forces(
        flat=flat,
        steered=steered or bool(speed_end or speed_curve or emitter.zigzag),
        gravity=track("gravity", emitter.gravity),
        buoyancy=track("buoyancy", emitter.buoyancy),
        wind=track3("wind", emitter.wind),
        sway=steady("sway", sway.strength, emitter.sway_over_life),
        sway_frequency=periodic(sway.frequency, period),
        sway_number=1 / sway.wavelength if abs(sway.wavelength) > 1e-9 else 0,
        sway_phase=sway.phase / 360,
        turbulence=track3("turbulence", emitter.turbulence),
        turbulence_frequency=emitter.turbulence_frequency,
        zigzag=emitter.zigzag,
        drag=track("drag", emitter.drag),
        speed=track("speed", emitter.speed),
        **turning,
        central=any(force.active for force in central.values()),
        **central,
        reach=emitter.reach,
        centre=emitter.center or emitter.position.middle,
        axis=emitter.axis or ((0, 0, 1) if flat else (0, 1, 0)),
        collide=[None, "bounce", "stick", "die"].index(emitter.collide),
        bounce=track("bounce", emitter.bounce),
        friction=emitter.friction,
    )


class Dynamics(NamedTuple):
    """Everything that moves one emitter's particles."""

    forces: Forces
    air: Air
    solids: Solids
    clock: Clock
    history: History


class Step(NamedTuple):
    """The part of one step in which a particle is alive. Forces are sampled at its middle."""

    key: Key
    seconds: Floats  # its length
    life: Floats  # its middle, as a share of life
    age: Floats  # the same in seconds
    time: Floats  # the same on the clock
    lives_a_second: Floats


class State(NamedTuple):
    place: Vec3
    velocity: Vec3


@subroutine
def acceleration(forces: Forces, step: Step, y: Floats) -> Vec3:
    """Buoyancy - gravity + gust + wind + sway + turbulence."""
    key, life = step.key, step.life
    total = vec3(0.0, follow(forces.buoyancy, key, life) - follow(forces.gravity, key, life), 0.0)
    if forces.gust.active:
        total += ramped(forces.gust, step.time)
    if forces.wind.active:
        total += follow3(forces.wind, key, life)
    if forces.sway.active:
        turns = fma(step.time, forces.sway_frequency, fma(y, forces.sway_number, forces.sway_phase))
        total += vec3(sine(turns) * follow(forces.sway, key, life), 0.0, 0.0)
    if forces.turbulence.active:
        shove = wander(key, TURBULENCE, step.age * forces.turbulence_frequency)
        total = fma(shove, follow3(forces.turbulence, key, life), total)
    return total


@subroutine
def integrate(dynamics: Dynamics, step: Step, start: State, anchor: Vec3, in_air: bool) -> State:
    """The state after a step under every force; with `in_air`, advected by the flow too."""
    forces, air, solids = dynamics.forces, dynamics.air, dynamics.solids
    key, life, seconds, (place, velocity) = step.key, step.life, step.seconds, start
    half, centre, axis = seconds * 0.5, anchor + vector(forces.centre), vector(forces.axis)
    drag, half_turn = follow(forces.drag, key, life), follow(forces.turn, key, life) * half
    if forces.turn.active:
        velocity = rotate(velocity, axis, half_turn)
    grip = follow(forces.centripetal, key, life)
    if forces.centripetal.active:
        velocity = swung(place - centre, velocity, grip, seconds)
    midway = fma(velocity, half, place)
    push, carried = acceleration(forces, step, midway.y), velocity * 0.0
    if forces.speed.has_end:  # along the way that it is going
        change = absolute(at_death(forces.speed, key)) - absolute(at_birth(forces.speed, key))
        push += unit(velocity) * (change * step.lives_a_second)
    if forces.central:
        guess = push + central(forces, step, place - centre)
        push += central(forces, step, fma(guess, half * half * 0.5, midway) - centre)
    if in_air and forces.drag.active:
        push = fma(flow_velocity(air, solids, midway, step.time), drag, push)
    elif in_air:
        at_start = in_space(forces, flow_velocity(air, solids, place, step.time - half))
        carried = flow_velocity(air, solids, fma(at_start, half, midway), step.time)
    shift, after = glide(velocity, push, drag, seconds)
    if forces.speed.varies:
        shift *= along(forces.speed.curve, life)
    if forces.zigzag > 0.0:
        swerve = scatter(key, ZIGZAG, floor(step.age * forces.turbulence_frequency))
        shift = fma(swerve, length(shift) * forces.zigzag, shift)
    place = fma(carried, seconds, place + shift)
    if forces.centripetal.active:
        after = swung(place - centre, after, grip, seconds)
    if forces.turn.active:
        after = rotate(after, axis, half_turn)
    if forces.vortex.active:
        turns = follow(forces.vortex, key, life) * seconds
        place, after = centre + rotate(place - centre, axis, turns), rotate(after, axis, turns)
    return State(place, after)


@inline
def central(forces: Forces, step: Step, offset: Vec3) -> Vec3:
    """Outwards, radial - attraction min(r / reach, reach^2 / r^2); around the axis, tangential."""
    key, life, reaches, away = step.key, step.life, length(offset) / forces.reach, unit(offset)
    push = follow(forces.radial, key, life)
    push -= follow(forces.attraction, key, life) * minimum(reaches, 1.0 / (reaches * reaches))
    around = unit(cross(vector(forces.axis), away))
    return away * push + around * follow(forces.tangential, key, life)


@subroutine
def swung(offset: Vec3, velocity: Vec3, centripetal: Floats, seconds: Floats) -> Vec3:
    """Applies half a step of the pull centripetal * v'^2 / r, where v' is the velocity across r.

    The kick aims along a chord of the circle, so that an orbit keeps its radius at any step.
    """
    distance, away = length(offset), unit(offset)
    across = velocity - away * dot(velocity, away)
    square = minimum(dot(across, across), distance * distance / maximum(seconds * seconds, 1e-18))
    inner = sqrt(maximum(fma(square, -seconds * seconds, distance * distance), 0.0))
    return velocity - away * (centripetal * square * seconds / maximum(distance + inner, 1e-6))


@inline
def glide(velocity: Vec3, push: Vec3, drag: Floats, seconds: Floats) -> tuple[Vec3, Vec3]:
    """The displacement and the new velocity under dv/dt = push - drag v, exact for any time step.

    With z = drag t, they need (1 - exp(-z)) / z and (z - 1 + exp(-z)) / z^2.
    """
    z = drag * seconds
    second = fma(fma(fma(fma(z, 1.0 / 720.0, -1.0 / 120.0), z, 1.0 / 24.0), z, -1.0 / 6.0), z, 0.5)
    first = fma(-z, second, 1.0)
    if some(z > SERIES_LIMIT):
        first = where(z > SERIES_LIMIT, (1.0 - exp(-z)) / z, first)
        second = where(z > SERIES_LIMIT, (1.0 - first) / z, second)
    change = fma(velocity, -drag, push) * seconds
    return fma(change, second, velocity) * seconds, fma(change, first, velocity)


@inline
def in_space(forces: Forces, value: Vec3) -> Vec3:
    return vec3(value.x, value.y, floats(0.0) if forces.flat else value.z)
