"""Gives kernels a particle's random key, age and remaining life. Ages are in steps."""

from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Mask, Vec3, floats, fma, maximum, minimum
from firesim.effect.clock import Clock
from firesim.effect.components import Particles
from firesim.effect.forces import Step
from firesim.maths.elementary import length
from firesim.maths.random import Key

FOREVER = 1e30
STILL, STILL_NEARBY = 1e-5, 1e-3  # relative and absolute rounding error of a position


@inline
def key_of(particles: Particles, row: int) -> Key:
    return particles.identity.key_low[row], particles.identity.key_high[row]


@inline
def age_at(particles: Particles, row: int, step: int) -> Floats:
    """Gives the age at the end of `step`: negative before birth, and still rising after death."""
    return floats(step - particles.identity.born[row]) + particles.body.lead[row]


@inline
def end_of(particles: Particles, row: int) -> Floats:
    return particles.lifetime.end[row] if len(particles.lifetime) else floats(FOREVER)


@inline
def share_lived(age: Floats, end: Floats) -> Floats:
    """How much of the step that ends at `age` lies between birth and death."""
    return maximum(minimum(age, 1.0) - maximum(age - end, 0.0), 0.0)


@inline
def lived(
    clock: Clock, phase: int, particles: Particles, row: int, age: Floats, share: Floats
) -> Step:
    """Describes the `share` of step number `phase` in which a particle is alive."""
    middle, pace = fma(share, 0.5, maximum(age - 1.0, 0.0)), particles.lifetime.pace[row]
    key, time, tick = key_of(particles, row), floats(phase) - (age - middle), clock.tick
    return Step(key, share * tick, middle * pace, middle * tick, time * tick, pace * clock.rate)


@inline
def has_moved(shift: Vec3, place: Vec3) -> Mask:
    """Whether a step's shift is large enough to have a direction."""
    return length(shift) > fma(length(place), STILL, STILL_NEARBY)
