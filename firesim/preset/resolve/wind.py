"""A preset and a wind in; the same with that wind in its flows and on its loose particles out."""

from firesim.preset.schema import Preset
from firesim.preset.values import Span, VaryingVector

BREEZE = 0.45  # a wind of 1, as a share of a flow's upward speed
GUST = 0.12  # a wind of 1 on particles outside any flow, in picture heights per second squared


def blown(preset: Preset, wind: float) -> Preset:
    if not wind:
        return preset
    flows, emitters = dict(preset.flows), dict(preset.emitters)
    for name, flow in flows.items():
        drift = wind * BREEZE * flow.speed_at_height
        flows[name] = flow.replace(wind=flow.wind._replace(x=flow.wind.x + drift))
    gust = wind * GUST * preset.image.height / preset.camera.scale
    for name, emitter in emitters.items():
        if emitter.flow is None:
            start, end, curve = emitter.wind
            start = start._replace(x=Span(start.x.low + gust, start.x.high + gust))
            end = end and end._replace(x=Span(end.x.low + gust, end.x.high + gust))
            emitters[name] = emitter.replace(wind=VaryingVector(start, end, curve))
    return preset.replace(flows=flows, emitters=emitters)
