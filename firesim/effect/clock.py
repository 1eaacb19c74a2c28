"""The integer clock that a family of emitters shares, and moments between its steps.

Step s covers the time (s - 1, s], in steps. A world that has not started is at step -1.
"""

import math

from firesim.backend.arguments import Record

NEVER = 1 << 40  # the period, in steps, of an effect that is no loop
SLACK = 1e-6  # steps; times closer than this are the same moment


class Clock(Record):
    rate: float  # steps a second
    tick: float  # seconds a step
    period: int


class Moment(Record):
    """`back` steps before the end of `step`."""

    step: int
    back: float
    tick: float


def clock(steps_per_second: float, period: float | None) -> Clock:
    """In a loop the rate bends, to fit a whole number of steps into the period."""
    steps = NEVER if period is None else max(round(period * steps_per_second), 1)
    rate = steps_per_second if period is None else steps / period
    return Clock(rate=rate, tick=1 / rate, period=steps)


def moment(clock: Clock, seconds: float) -> Moment:
    """Rounded, so that two sums that give the same time give the same picture."""
    steps = seconds * clock.rate
    step = math.ceil(steps - SLACK)
    return Moment(step=step, back=round(max(step - steps, 0.0), 5), tick=clock.tick)
