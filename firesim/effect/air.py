"""A `[flow]` table in, the record of its moving air out."""

import math

from firesim.backend.arguments import Record, Triple
from firesim.maths.random import Stream
from firesim.maths.waves import Waves, octave, together
from firesim.preset.resolve.looping import periodic
from firesim.preset.schema import Flow


class Air(Record):
    blows: bool
    base: Triple
    rise: float
    lift: float
    top_speed: float
    climb: float  # the height at which the gas reaches its top speed
    slowest: float  # stands in for a speed of 0 in divisions
    pull: float
    puff: float
    puff_frequency: float
    swirl: float  # radians a second
    swirl_radius: float
    height: float
    wind: Triple
    calm: float
    eddy_speed: float  # turns travel time into the height at which eddies are looked up
    eddy_squash: float  # the same for the height itself, in air that does not rise
    eddies: Waves
    roll_speed: float
    roll_radius: float
    roll_rise: float
    roll_growth: float


def air(flow: Flow, stream: Stream, period: float | None) -> Air:
    rise, typical = min(flow.rise, flow.top_speed), flow.speed_at_height
    eddy_speed = typical / flow.stretch
    waves = [
        wave
        for eddy in flow.eddies
        for wave in octave(
            stream, eddy.size, eddy.speed, eddy.churn, period, eddy.carry * eddy_speed
        )
    ]
    roll = flow.roll
    return Air(
        blows=True,
        base=flow.position,
        rise=rise,
        lift=flow.lift,
        top_speed=flow.top_speed,
        climb=min((flow.top_speed**2 - rise**2) / (2 * flow.lift), 1e18) if flow.lift else 1e18,
        slowest=max(0.1 * typical, 1e-9),
        pull=flow.pull,
        puff=flow.puff,
        puff_frequency=periodic(flow.puff_frequency, period),
        swirl=math.radians(flow.swirl),
        swirl_radius=flow.swirl_radius,
        height=flow.height,
        wind=flow.wind,
        calm=flow.calm,
        eddy_speed=eddy_speed,
        eddy_squash=0 if typical else 1 / flow.stretch,
        eddies=together(waves),
        roll_speed=roll.speed if roll else 0,
        roll_radius=roll.radius if roll else 1,
        roll_rise=roll.rise if roll else 0,
        roll_growth=roll.growth if roll else 0,
    )
