"""Applies `[adjust]` and `quality` to a preset's ordinary keys.

Height and width stretch space and leave time alone, so lifetimes and loops keep their meaning.
"""

import math
from typing import NamedTuple

from firesim.preset.emitter import Emitter
from firesim.preset.schema import Adjust, Flow, Preset
from firesim.preset.values import Span, Vector, VectorSpan

# Of the particles in sheets and puffs. No preset can ask for "prepass", which fitting uses.
DENSITY = {"prepass": 0.07, "draft": 0.3, "normal": 1.0, "high": 2.5}
PREPASS_RATE = 20_000  # dots a second

BREEZE = 0.45  # a wind of 1, as a share of a flow's upward speed
GUST = 0.12  # a wind of 1 on particles outside any flow, in picture heights per second squared
SLICES = 16  # of the climb over which a flame's lean is summed


def adjusted(preset: Preset, adjust: Adjust) -> Preset:
    """Applies all but wind and strength, which may be keyframed and so stay in the `Part`."""
    if adjust.replace(wind=0.0, strength=1.0, start=0.0) == Adjust():
        return preset
    return preset.replace(
        flows={name: _flow(flow, adjust) for name, flow in preset.flows.items()},
        emitters={name: _emitter(one, preset, adjust) for name, one in preset.emitters.items()},
    )


def without_hidden(preset: Preset) -> Preset:
    """Makes hidden emitters clear. Prepasses still see them, so nothing is fitted anew."""
    hidden = {name: one for name, one in preset.emitters.items() if not one.visible}
    if not hidden or preset.quality == "prepass":
        return preset
    clear = {name: one.scaled("alpha alpha_end", 0) for name, one in hidden.items()}
    return preset.replace(emitters=preset.emitters | clear)


def refined(preset: Preset) -> Preset:
    if (density := DENSITY[preset.quality]) == 1:
        return preset
    emitters = {name: _refined(emitter, density) for name, emitter in preset.emitters.items()}
    if preset.quality == "prepass":
        parents = {parent for emitter in emitters.values() for parent in emitter.parent}
        emitters |= {name: _thinned(one) for name, one in emitters.items() if name not in parents}
    return preset.replace(emitters=emitters)


def _thinned(emitter: Emitter) -> Emitter:
    """Uses fewer and larger dots, which cover the same area."""
    surplus = emitter.rate / PREPASS_RATE
    if surplus <= 1 or emitter.sheet or emitter.puff or emitter.capacity:
        return emitter
    return emitter.scaled("rate", 1 / surplus).scaled("size size_end", math.sqrt(surplus))


def _refined(emitter: Emitter, density: float) -> Emitter:
    if puff := emitter.puff:
        return emitter.replace(puff=puff.replace(points=round(puff.points * density)))
    return resampled(emitter, math.sqrt(density), math.sqrt(density), 1 / math.sqrt(density))


def resampled(emitter: Emitter, points: float, rows: float, gaps: float) -> Emitter:
    """Scales a sheet's numbers of points and rows, and the gap at which it tears."""
    if not (sheet := emitter.sheet):
        return emitter
    count = max(round(sheet.points * points), min(sheet.points, 6))
    burst = Span(*(math.ceil(count * rows) for count in emitter.burst))
    sheet = sheet.replace(points=count, tear=sheet.tear * gaps)
    return emitter.scaled("rate", rows).replace(burst=burst, sheet=sheet)


def _flow(flow: Flow, adjust: Adjust) -> Flow:
    tall, wide = adjust.height, adjust.width
    flow = flow.scaled("rise lift top_speed height", tall).scaled("stretch", math.sqrt(tall))
    return flow.scaled("swirl_radius", wide).replace(
        eddies=tuple(eddy.scaled("speed", adjust.turbulence) for eddy in flow.eddies),
        roll=flow.roll and flow.roll.scaled("radius growth", wide).scaled("speed rise", tall),
    )


def _emitter(emitter: Emitter, preset: Preset, adjust: Adjust) -> Emitter:
    emitter = _stretched(emitter, preset, adjust)
    emitter = emitter.scaled("turbulence turbulence_end", adjust.turbulence)
    emitter = emitter.replace(ramp=adjust.color or emitter.ramp)
    if emitter.blend == "alpha" and emitter.temperature.start.high == 0:
        emitter = _thickened(emitter, adjust.smoke)
    return emitter


def _thickened(smoke: Emitter, amount: float) -> Emitter:
    """Makes smoke more opaque, and above 1 also wider and longer-lived, as opacity saturates."""
    bulk = max(amount, 1) ** 0.4
    sheet = smoke.sheet and smoke.sheet.scaled("ring_radius tear", bulk)
    smoke = smoke.scaled("alpha alpha_end", amount).scaled("size size_end", bulk)
    return smoke.scaled("lifetime", math.sqrt(bulk)).replace(sheet=sheet)


def _stretched(emitter: Emitter, preset: Preset, adjust: Adjust) -> Emitter:
    tall, wide = adjust.height, adjust.width
    stretch, level = Vector(wide, tall, wide), Vector(wide, 1, wide)
    position = emitter.position
    if not emitter.parent:  # it stretches about the base of the effect
        roots = [other.position.middle for other in preset.emitters.values() if not other.parent]
        base = min(roots, key=lambda place: place.y)
        axes = zip(_spans(position, stretch), base, stretch, strict=True)
        position = VectorSpan(*(_moved(span, at * (1 - by)) for span, at, by in axes))
    emitter = emitter.replace(
        position=position,
        extent=_point(emitter.extent, level),
        path=tuple(_point(corner, level) for corner in emitter.path),
        velocity=_spans(emitter.velocity, stretch),
    ).scaled("radius outward", wide)
    emitter = emitter.scaled("speed speed_end gravity gravity_end buoyancy buoyancy_end", tall)
    if (sheet := emitter.sheet) and sheet.rings:
        emitter = emitter.replace(sheet=sheet.replace(rings=max(round(sheet.rings * wide), 1)))
    points = 1 if sheet and sheet.rings else wide
    return resampled(emitter, points, math.sqrt(tall), math.sqrt(max(tall, 1)))


def _moved(span: Span, shift: float) -> Span:
    return Span(span.low + shift, span.high + shift)


def _spans(spans: VectorSpan, factors: Vector) -> VectorSpan:
    return VectorSpan(*(span.scaled(by) for span, by in zip(spans, factors, strict=True)))


def _point(point: Vector, factors: Vector) -> Vector:
    return Vector(*(axis * by for axis, by in zip(point, factors, strict=True)))


class Windage(NamedTuple):
    speed: float = 0.0  # units/s that the air drifts, once the wind has built up
    height: float = 1.0  # over which it builds up
    head_start: float = 0.0  # how much of that lies below the flow's base
    leeway: float = 0.0  # units downwind that particles are born
    push: float = 0.0  # units/s² on those outside any flow


def windage(emitter: Emitter, preset: Preset) -> Windage:
    """Works out what an `adjust.wind` of 1 does to an emitter.

    Every flow leans by the same angle. Smoke that takes over from a flame is born downwind, where
    the flame has been blown to, and into the wind that has built up by that height.
    """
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
