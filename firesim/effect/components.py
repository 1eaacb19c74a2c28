"""The components that a particle may have, and the fields of each.

Ages are counted in steps, so that a life of a whole number of steps ends exactly on one.
"""

from typing import NamedTuple

from firesim.backend.arguments import Columns, WordColumns

# identity: the 64-bit key, and the first step to end at or after the birth
KEY, BORN = 0, 2
# body: places at the end of this step and of the last, and the age at the end of step BORN
POSITION, PREVIOUS, LEAD = 0, 3, 6
# lifetime: the share of life that a step takes, and the age at death, which a hit brings forward
PACE, END = 0, 1
# contact: the age at the latest hit worth an event, its place, and one of the states below
HIT, HIT_PLACE, STATE = 0, 1, 4
UNTOUCHED, TOUCHED, STUCK = 0.0, 1.0, 2.0
# sheet: the offsets to the next particle of the row and of the column, now and a step ago; how
# the former's own velocity differs; two noises; and the area that the particle was born with
ACROSS, ALONG, WAS_ACROSS, WAS_ALONG, FLARE, MOTTLE, ONSET, AREA = 0, 3, 6, 9, 12, 15, 16, 17

MOST_TRAIL_SAMPLES = 64


class Particles(NamedTuple):
    """The aligned rows of one run. A component that it lacks has no rows, and reads as 0."""

    identity: WordColumns
    body: Columns
    lifetime: Columns
    velocity: Columns
    emitter: WordColumns  # the passes that its line has made through emitters with `generations`
    tint: Columns  # the colour and alpha that it was born with
    anchor: Columns  # where its emitter was at its birth
    contact: Columns
    sheet: Columns
    trail: Columns  # a ring of earlier places


def field_counts(trail_samples: int) -> dict[str, int]:
    counts = 3, 7, 2, 3, 1, 4, 3, 5, 18, 3 * max(trail_samples, 1)
    return dict(zip(Particles._fields, counts, strict=True))
