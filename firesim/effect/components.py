"""Declares the components that a particle may have, and the fields of each.

Ages are counted in steps, so that a life of a whole number of steps ends exactly on one.
"""

from typing import NamedTuple

from firesim.backend.arguments import Buffer, FloatField, VectorField, WordField

TAGS = (
    "steered",  # by a force that depends on its place or its heading
    "carried",  # by a flow
)
UNTOUCHED, TOUCHED, STUCK = 0.0, 1.0, 2.0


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
