"""Defines the integer clock that a family of emitters shares, and moments between its steps.

Step s covers the time (s - 1, s], in steps. A world that has not started is at step -1.
"""

import math

from firesim.backend.arguments import Record

NEVER = 1 << 40  # the period, in steps, of an effect that is no loop
SLACK = 1e-6  # steps; times closer than this are the same moment
MOST_SAMPLES = 64  # of a history


class Clock(Record):
    rate: float  # steps a second
    tick: float  # seconds a step
    period: int
    start: float  # the scene's time at step 0


class Moment(Record):
    """The time that lies `back` steps before the end of `step`."""

    step: int
    back: float
    tick: float
    time: float  # seconds into the period


class History(Record):
    """Describes a trail, which keeps a place every `stride` steps in a ring of `samples`."""

    samples: int
    stride: int
    steps: float  # its length


def clock(steps_per_second: float, period: float | None, start: float = 0.0) -> Clock:
    """Builds a clock. In a loop its rate is rounded, so that the period is a whole step count."""
    steps = NEVER if period is None else max(round(period * steps_per_second), 1)
    rate = steps_per_second if period is None else steps / period
    return Clock(rate=rate, tick=1 / rate, period=steps, start=start)


def step_at(clock: Clock, seconds: float) -> int:
    return math.ceil((seconds - clock.start) * clock.rate - SLACK)


def moment(clock: Clock, seconds: float, later: float = 0) -> Moment:
    """Converts seconds to a moment, rounded so that equal times give the same picture.

    `later` extrapolates by that many seconds, without taking a step.
    """
    step, steps = step_at(clock, seconds), (seconds - clock.start) * clock.rate
    back = round(max(step - steps, 0.0), 5) - later / clock.tick
    return Moment(
        step=step, back=back, tick=clock.tick, time=(step % clock.period - back) * clock.tick
    )


def history(seconds: float, clock: Clock) -> History:
    if not seconds:
        return History(stride=1)
    steps = seconds * clock.rate
    stride = math.ceil((steps + 1) / (MOST_SAMPLES - 1))
    while clock.period != NEVER and clock.period % stride and stride % clock.period:
        stride += 1  # so that each time round a loop keeps the same places
    return History(samples=math.ceil((steps + 1) / stride) + 1, stride=stride, steps=steps)
