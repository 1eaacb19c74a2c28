"""Moves a sheet's particles and their ghosts through a run of steps, by the forces and the air."""

from collections.abc import Callable
from typing import NamedTuple

from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import LANES, Floats, Mask, Vec3, floats, fma, maximum, some, where
from firesim.effect.components import Particles, age_at, lived, share_lived
from firesim.effect.flow import flow_velocity
from firesim.effect.forces import Dynamics, State, Step, acceleration, glide, in_space, integrate
from firesim.maths.curves import follow
from firesim.maths.elementary import exp
from firesim.maths.solids import Solids, expel
from firesim.maths.vector import dot
from firesim.systems.flame_sheets import FlameSheet

GENTLE = 0.3  # radians a step; guessed midpoints would visibly change a sheet that turns faster


class Trio(NamedTuple):
    """A value for a particle, and how those of its two ghosts differ from it."""

    own: Vec3
    across: Vec3
    along: Vec3


@inline
def coasted(
    sheet: FlameSheet, dynamics: Dynamics, step: Step, places: Trio, speeds: Trio, _: Vec3
) -> tuple[Trio, Trio]:
    """Returns the shifts and new velocities, if a particle and its ghosts accelerate alike."""
    drag, seconds = follow(dynamics.forces.drag, step.key, step.life), step.seconds
    push = acceleration(dynamics.forces, step, places.own.y)
    shift, after = glide(speeds.own, push, drag, seconds)
    widening, flare = glide(speeds.across, push * 0.0, drag, seconds)
    lengthening, stretch = (after - speeds.own) * sheet.row_time, speeds.along  # a row is older
    if sheet.burst > 0.0:
        lengthening, stretch = glide(stretch, push * 0.0, drag, seconds)
    return Trio(shift, widening, lengthening), Trio(after, flare, stretch)


@inline
def steered(
    sheet: FlameSheet, dynamics: Dynamics, step: Step, places: Trio, speeds: Trio, anchor: Vec3
) -> tuple[Trio, Trio]:
    """Like `coasted`, if each feels its own forces. The row ahead is `row_time` older."""
    (place, across, along), (own, flare, stretch) = places, speeds
    key, seconds, life, age, time, lives_a_second = step
    here = integrate(dynamics, step, State(place, own), anchor, False)
    beside = integrate(dynamics, step, State(place + across, own + flare), anchor, False)
    gained = (here.velocity - own) * (sheet.row_time / maximum(seconds, 1e-9))
    life, age = fma(lives_a_second, sheet.row_time, life), age + sheet.row_time
    older = Step(key, seconds, life, age, time, lives_a_second)
    ahead = integrate(dynamics, older, State(place + along, own + stretch + gained), anchor, False)
    moves = floats(where(seconds > 0.0, 1.0, 0.0))  # the dead and the unborn must not even round
    shifts = Trio(
        in_space(dynamics.forces, here.place - place) * moves,
        in_space(dynamics.forces, beside.place - here.place - across) * moves,
        in_space(dynamics.forces, ahead.place - here.place - along) * moves,
    )
    return shifts, Trio(
        where(seconds > 0.0, in_space(dynamics.forces, here.velocity), own),
        where(seconds > 0.0, beside.velocity - here.velocity, flare),
        where(
            (seconds > 0.0) & (floats(sheet.burst) > 0.0), ahead.velocity - here.velocity, stretch
        ),
    )


class Past(NamedTuple):
    places: Trio  # a step ago
    is_whole: Mask  # whether all of that step was lived


@inline
def advected(
    sheet: FlameSheet, dynamics: Dynamics, step: Step, places: Trio, shifts: Trio, past: Past
) -> Trio:
    """dx/dt = own velocity + grip * air, by the midpoint rule. With drag, grip grows with age.

    The particle finds its midpoint by a sample of the air. Its ghosts, which give only its shape,
    guess theirs from their last step, unless the air turns them too fast, or solids may jolt them.
    """
    forces, air, solids, seconds = dynamics.forces, dynamics.air, dynamics.solids, step.seconds
    drag = follow(forces.drag, step.key, step.life)
    slip = exp(-drag * step.age) if forces.drag.active else floats(0.0)
    grip, catching = (1.0 - slip) * seconds, drag * slip * seconds * sheet.row_time
    start, share = fma(seconds, -0.5, step.time), seconds * dynamics.clock.rate
    across = (places.across - past.places.across) * share
    along = (places.along - past.places.along) * share
    unsure = ~past.is_whole | (grip * air.strain > (-1.0 if solids.count else GENTLE))
    if some(unsure):
        own, beside, ahead = carried(dynamics, places, start, shifts, grip, catching)
        across, along = where(unsure, beside, across), where(unsure, ahead, along)
    else:
        own = in_space(forces, fma(flow_velocity(air, solids, places.own, start), grip, shifts.own))
    midway = Trio(
        fma(own, 0.5, places.own), fma(across, 0.5, places.across), fma(along, 0.5, places.along)
    )
    return carried(dynamics, midway, step.time, shifts, grip, catching)


@inline
def carried(
    dynamics: Dynamics, at: Trio, time: Floats, shifts: Trio, grip: Floats, catching: Floats
) -> Trio:
    """Adds the air's motion to `shifts`. The older row ahead has caught more of it: `catching`."""
    forces, air, solids = dynamics.forces, dynamics.air, dynamics.solids
    wind = flow_velocity(air, solids, at.own, time)
    beside = flow_velocity(air, solids, at.own + at.across, time)
    ahead = flow_velocity(air, solids, at.own + at.along, time)
    return Trio(
        in_space(forces, fma(wind, grip, shifts.own)),
        in_space(forces, fma(beside - wind, grip, shifts.across)),
        in_space(forces, fma(ahead - wind, grip, shifts.along + wind * catching)),
    )


@subroutine
def slid(solids: Solids, places: Trio, moving: Mask) -> Trio:
    """Pushes a particle out of the solids, and its ghosts too where the air ignores a solid."""
    place = where(moving, expel(solids, places.own), places.own)
    pushed = dot(place - places.own, place - places.own) > 0.0
    if solids.parting == solids.count or not some(pushed):
        return Trio(place, places.across, places.along)
    across = where(pushed, expel(solids, places.own + places.across) - place, places.across)
    along = where(pushed, expel(solids, places.own + places.along) - place, places.along)
    return Trio(place, across, along)


@inline
def take_steps(
    own_motion: Callable[..., tuple[Trio, Trio]],
    sheet: FlameSheet,
    dynamics: Dynamics,
    particles: Particles,
    row: int,
    steps: tuple[int, int],
) -> None:
    (forces, air, solids, clock, _), patch, body = dynamics, particles.patch, particles.body
    places = Trio(body.position[row], patch.across[row], patch.along[row])
    before = Trio(body.previous[row], patch.was_across[row], patch.was_along[row])
    speeds = Trio(particles.velocity.own[row], patch.flare[row], particles.stretch.own[row])
    for number in range(steps[0], steps[1] + 1):
        earlier, before, age = before, places, age_at(particles, row, number)
        share = share_lived(age, particles.lifetime.end[row])
        if not some(share > 0.0):
            continue
        step = lived(clock, number % clock.period, particles, row, age, share)
        anchor = particles.anchor.place[row]
        shifts, speeds = own_motion(sheet, dynamics, step, places, speeds, anchor)
        if air.blows:
            shifts = advected(sheet, dynamics, step, places, shifts, Past(earlier, age >= 2.0))
        place = places.own + in_space(forces, shifts.own)
        places = Trio(place, places.across + shifts.across, places.along + shifts.along)
        if air.blows and solids.count:
            places = slid(solids, places, share > 0.0)
    body.position[row], patch.across[row], patch.along[row] = places
    body.previous[row], patch.was_across[row], patch.was_along[row] = before
    particles.velocity.own[row], patch.flare[row], particles.stretch.own[row] = speeds


@kernel
def advect_flame_sheet(
    sheet: FlameSheet,
    dynamics: Dynamics,
    particles: Particles,
    start: int,
    end: int,
    first: int,
    last: int,
) -> None:
    for row in range(first, last, LANES):
        take_steps(coasted, sheet, dynamics, particles, row, (start, end))


@kernel
def steer_flame_sheet(
    sheet: FlameSheet,
    dynamics: Dynamics,
    particles: Particles,
    start: int,
    end: int,
    first: int,
    last: int,
) -> None:
    for row in range(first, last, LANES):
        take_steps(steered, sheet, dynamics, particles, row, (start, end))
