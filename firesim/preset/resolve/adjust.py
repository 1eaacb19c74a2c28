"""A preset in; the same with `[adjust]` and `quality` worked into its ordinary keys out.

Height and width stretch space and leave time alone, so lifetimes and loops keep their meaning.
"""

import math

from firesim.preset.emitter import Emitter
from firesim.preset.schema import Adjust, Flow, Preset
from firesim.preset.values import Span, Varying, VaryingVector, Vector, VectorSpan

# Of the particles in sheets and puffs. No preset can ask for "survey", which fitting uses.
DENSITY = {"survey": 0.07, "draft": 0.3, "normal": 1.0, "high": 2.5}
BREEZE = 0.45  # a wind of 1, as a share of a flow's upward speed
GUST = 0.12  # a wind of 1 on particles outside any flow, in picture heights per second squared


def adjusted(preset: Preset) -> Preset:
    emitters, adjust = preset.emitters, preset.adjust
    flows = preset.flows
    if adjust != Adjust():
        flows = {name: _flow(flow, adjust) for name, flow in flows.items()}
        emitters = {name: _emitter(emitter, preset) for name, emitter in emitters.items()}
    if (density := DENSITY[preset.quality]) != 1:
        emitters = {name: _refined(emitter, density) for name, emitter in emitters.items()}
    return preset.replace(flows=flows, emitters=emitters)


def _refined(emitter: Emitter, density: float) -> Emitter:
    if puff := emitter.puff:
        return emitter.replace(puff=puff.replace(points=round(puff.points * density)))
    return _resampled(emitter, math.sqrt(density), math.sqrt(density), 1 / math.sqrt(density))


def _resampled(emitter: Emitter, points: float, rows: float, gaps: float) -> Emitter:
    """Scales a sheet's numbers of points and rows, and the gap at which it tears."""
    if not (sheet := emitter.sheet):
        return emitter
    count = max(round(sheet.points * points), min(sheet.points, 6))
    return emitter.replace(
        rate=emitter.rate * rows, sheet=sheet.replace(points=count, tear=sheet.tear * gaps)
    )


def _flow(flow: Flow, adjust: Adjust) -> Flow:
    tall, wide, roll = adjust.height, adjust.width, flow.roll
    drift = adjust.wind * BREEZE * flow.speed_at_height * tall
    if roll:
        roll = roll.replace(
            radius=roll.radius * wide,
            growth=roll.growth * wide,
            speed=roll.speed * tall,
            rise=roll.rise * tall,
        )
    return flow.replace(
        rise=flow.rise * tall,
        lift=flow.lift * tall,
        top_speed=flow.top_speed * tall,
        height=flow.height * tall,
        stretch=flow.stretch * math.sqrt(tall),
        swirl_radius=flow.swirl_radius * wide,
        wind=flow.wind._replace(x=flow.wind.x + drift),
        eddies=tuple(eddy.replace(speed=eddy.speed * adjust.turbulence) for eddy in flow.eddies),
        roll=roll,
    )


def _emitter(emitter: Emitter, preset: Preset) -> Emitter:
    adjust = preset.adjust
    emitter = _stretched(emitter, preset)
    start, end, curve = emitter.turbulence
    wilder = Vector(*[adjust.turbulence] * 3)
    emitter = emitter.replace(
        turbulence=VaryingVector(_spans(start, wilder), end and _spans(end, wilder), curve),
        ramp=adjust.color or emitter.ramp,
    )
    if emitter.flow is None:
        gust = adjust.wind * GUST * preset.image.height / preset.camera.scale
        start, end, curve = emitter.wind
        start = start._replace(x=_moved(start.x, gust))
        end = end and end._replace(x=_moved(end.x, gust))
        emitter = emitter.replace(wind=VaryingVector(start, end, curve))
    if emitter.blend == "alpha" and emitter.temperature.start.high == 0:
        emitter = _thickened(emitter, adjust.smoke)
    return emitter


def _thickened(smoke: Emitter, amount: float) -> Emitter:
    """Opacity alone soon has nothing left to hide, so more smoke is also wider and lasts longer."""
    bulk = max(amount, 1) ** 0.4
    if sheet := smoke.sheet:
        sheet = sheet.replace(ring_radius=sheet.ring_radius.scaled(bulk), tear=sheet.tear * bulk)
    return smoke.replace(
        alpha=_scaled(smoke.alpha, amount),
        size=_scaled(smoke.size, bulk),
        lifetime=smoke.lifetime.scaled(math.sqrt(bulk)),
        sheet=sheet,
    )


def _stretched(emitter: Emitter, preset: Preset) -> Emitter:
    tall, wide = preset.adjust.height, preset.adjust.width
    stretch, level = Vector(wide, tall, wide), Vector(wide, 1, wide)
    position = emitter.position
    if not emitter.parent:  # it stretches about the base of the effect
        roots = [other.position.middle for other in preset.emitters.values() if not other.parent]
        base = min(roots, key=lambda place: place.y)
        axes = zip(_spans(position, stretch), base, stretch, strict=True)
        position = VectorSpan(*(_moved(span, at * (1 - by)) for span, at, by in axes))
    emitter = emitter.replace(
        position=position,
        radius=emitter.radius * wide,
        extent=_point(emitter.extent, level),
        path=tuple(_point(corner, level) for corner in emitter.path),
        velocity=_spans(emitter.velocity, stretch),
        outward=emitter.outward.scaled(wide),
        speed=_scaled(emitter.speed, tall),
        gravity=_scaled(emitter.gravity, tall),
        buoyancy=_scaled(emitter.buoyancy, tall),
    )
    if (sheet := emitter.sheet) and sheet.rings:
        emitter = emitter.replace(sheet=sheet.replace(rings=max(round(sheet.rings * wide), 1)))
    points = 1 if sheet and sheet.rings else wide
    return _resampled(emitter, points, math.sqrt(tall), math.sqrt(max(tall, 1)))


def _scaled(value: Varying, factor: float) -> Varying:
    start, end, curve = value
    return Varying(start.scaled(factor), end and end.scaled(factor), curve)


def _moved(span: Span, shift: float) -> Span:
    return Span(span.low + shift, span.high + shift)


def _spans(spans: VectorSpan, factors: Vector) -> VectorSpan:
    return VectorSpan(*(span.scaled(by) for span, by in zip(spans, factors, strict=True)))


def _point(point: Vector, factors: Vector) -> Vector:
    return Vector(*(axis * by for axis, by in zip(point, factors, strict=True)))
