"""Declares the components that a particle may have, and reads its random key and age from them.

Ages are counted in steps, so that a life of a whole number of steps ends exactly on one.
"""

from typing import NamedTuple

from firesim.backend.arguments import Buffer, FloatField, VectorField, WordField
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Mask, Vec3, floats, fma, maximum, minimum
from firesim.effect.clock import Clock
from firesim.effect.forces import Step
from firesim.maths.random import Key
from firesim.maths.vector import length

TAGS = (
    "steered",  # by a force that depends on its place or its heading
    "carried",  # by a flow
)
UNTOUCHED, TOUCHED, STUCK = 0.0, 1.0, 2.0

FOREVER = 1e30
STILL, STILL_NEARBY = 1e-5, 1e-3  # relative and absolute rounding error of a position


class Identity(Buffer):
    key_low: WordField
    key_high: WordField
    born: WordField  # the first step to end at or after the birth; signed


class Body(Buffer):
    position: VectorField  # at the end of this step
    previous: VectorField  # and of the last
    lead: FloatField  # the age at the end of the step in which it was born


class Lifetime(Buffer):
    pace: FloatField  # the share of life that a step takes
    end: FloatField  # the age at death, which a hit brings forward


class Velocity(Buffer):
    own: VectorField  # a flow or a vortex may move it besides


class Lineage(Buffer):
    passes: WordField  # times that its ancestry went through an emitter with `generations`


class Tint(Buffer):
    color: VectorField
    alpha: FloatField


class Fade(Buffer):
    share: FloatField  # of its opacity that is taken away


class Collision(Buffer):
    age: FloatField  # at the latest hit that was hard enough to trigger children
    place: VectorField
    state: FloatField  # UNTOUCHED, TOUCHED or STUCK


class Place(Buffer):
    place: VectorField


class Heading(Buffer):
    way: VectorField  # the direction in which it last moved, kept after it stops


class Patch(Buffer):
    """A particle's piece of a sheet."""

    across: VectorField  # to the next particle of its row
    along: VectorField  # to the next of its column
    was_across: VectorField  # a step ago
    was_along: VectorField
    flare: VectorField  # how the own velocity differs across
    mottle: FloatField  # multiplies its alpha
    onset: FloatField  # the share of life before it shows
    area: FloatField  # at birth; smoke thins as it stretches beyond this


class BirthPose(Buffer):
    """The pose that a moving effect had when this particle, or its first ancestor, was born."""

    origin: VectorField
    axes: VectorField  # as in a `Basis`
    origin_ahead: VectorField  # how each differs for the row of a sheet that was born before
    axes_ahead: VectorField


class Initial(Buffer):
    """What keyframes gave a particle at birth. Only the fields that are keyed are filled."""

    size: FloatField
    intensity: FloatField
    spacing: FloatField  # of a sheet's rows, as a multiple of that at its greatest rate


class Particles(NamedTuple):
    """The aligned rows of one run. A component that it lacks has no rows, and reads as 0."""

    identity: Identity
    body: Body
    lifetime: Lifetime  # unless it lives forever
    velocity: Velocity
    emitter: Lineage  # it spawns others
    tint: Tint  # the colour that it was born with, if it inherits one or hands one down
    anchor: Place  # where its emitter was at its birth
    birth_pose: BirthPose
    initial: Initial
    collision: Collision
    heading: Heading
    history: Place  # a ring of earlier places; a ring of 8 is stored as "history*8"
    patch: Patch
    stretch: Velocity  # how that differs along a sheet that bursts
    fade: Fade  # never stored: a view of the world may add it, for drawing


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
