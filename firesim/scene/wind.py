"""Works out what an `adjust.wind` of 1 does to an emitter.

Every flow leans by the same angle. Smoke that takes over from a flame is born downwind, where the
flame has been blown to, and into the wind that has built up by that height.
"""

import math
from typing import NamedTuple

from firesim.preset.emitter import Emitter
from firesim.preset.schema import Flow, Preset
from firesim.preset.values import Vector

BREEZE = 0.45  # a wind of 1, as a share of a flow's upward speed
GUST = 0.12  # a wind of 1 on particles outside any flow, in picture heights per second squared
SLICES = 16  # of the climb over which a flame's lean is summed


class Windage(NamedTuple):
    speed: float = 0.0  # units/s that the air drifts, once the wind has built up
    height: float = 1.0  # over which it builds up
    head_start: float = 0.0  # how much of that lies below the flow's base
    leeway: float = 0.0  # units downwind that particles are born
    push: float = 0.0  # units/s² on those outside any flow


def windage(emitter: Emitter, preset: Preset) -> Windage:
    fire = _fire(preset)
    if emitter.flow is None:
        push = GUST * preset.image.height / preset.camera.scale
        if fire and not emitter.sheet:  # drag takes embers along with the fire's air
            push = max(push, emitter.drag.start.middle * _speed(fire))
        return Windage(push=push)
    flow = preset.flows[emitter.flow]
    if fire is None or (above := _height_in(fire, flow.position)) <= 0:
        return Windage(_speed(flow), flow.height)
    climbed = 0 if emitter.parent else _height_in(fire, emitter.position.middle)
    return Windage(_speed(flow), fire.height, above, _lean(fire, min(max(climbed, 0), above)))


def _fire(preset: Preset) -> Flow | None:
    """The flow of the first sheet of flame that burns steadily in one place."""
    for emitter in preset.emitters.values():
        is_flame = emitter.sheet and emitter.temperature.start.high
        if is_flame and emitter.flow and emitter.rate and not emitter.parent:
            return preset.flows[emitter.flow]
    return None


def _speed(flow: Flow) -> float:
    return BREEZE * max(flow.speed_at_height, abs(flow.roll.rise) if flow.roll else 0)


def _height_in(fire: Flow, place: Vector) -> float:
    axes = zip(place, fire.position, fire.direction, strict=True)
    return sum((at - ground) * up for at, ground, up in axes)


def _lean(fire: Flow, height: float) -> float:
    """How far downwind the gas has come by that height."""
    total = 0.0
    for index in range(SLICES):
        level = height * (index + 0.5) / SLICES
        rise = min(math.sqrt(fire.rise**2 + 2 * fire.lift * level), fire.top_speed)
        total += _speed(fire) * min(level / fire.height, 1) / max(rise, _speed(fire), 1e-9)
    return total * height / SLICES
