"""Moves dots and puffs, writing their body, velocity, collision, heading and history.

Particles never read each other, so a packet can take many steps while it is in the cache.
"""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, fma, maximum, some, where
from firesim.effect.components import STUCK, Particles
from firesim.effect.forces import PASS, Dynamics, State, acceleration, glide, in_space, integrate
from firesim.maths.curves import follow
from firesim.maths.elementary import unit
from firesim.maths.solids import expel
from firesim.sim.collisions import Flight, collide
from firesim.sim.life import age_at, end_of, has_moved, lived, share_lived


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
