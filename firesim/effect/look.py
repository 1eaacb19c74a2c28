"""Builds the record of an emitter's size, colour and light, which every kind of particle has."""

from firesim.backend.arguments import Record
from firesim.effect.colors import Palette, heat_ramp, palette, working
from firesim.effect.placing import Placing
from firesim.effect.tracks import track
from firesim.maths.curves import Curve, Gradient, Track, curve, gradient
from firesim.preset.emitter import Emitter
from firesim.preset.values import Color

WHITE = ((0.0, Color(1.0, 1.0, 1.0)),)


class Look(Record):
    covers: bool
    lit: bool
    placing: Placing
    keyed_size: bool  # then each particle has its own start
    keyed_intensity: bool
    size: Track
    colors: Palette
    end_colors: Palette
    color_over_life: Gradient
    opacity_over_life: Curve  # the alpha of those colours
    alpha: Track
    intensity: Track
    temperature: Track
    ramp: Gradient
    flicker: float
    flicker_frequency: float
    texture: int  # the number of its sprite's atlas; -1 for none


def look(emitter: Emitter, display: bool, texture: int, placing: Placing) -> Look:
    color, temperature = emitter.color, track("temperature", emitter.temperature)
    stops = [(at, working(stop, display)) for at, stop in color.over_life or WHITE]
    return Look(
        covers=emitter.blend == "alpha",
        lit=emitter.lit,
        placing=placing,
        keyed_size="size" in emitter.keyframes,
        keyed_intensity="intensity" in emitter.keyframes,
        size=track("size", emitter.size),
        colors=palette(color.start, display),
        end_colors=palette(color.end or (), display),
        color_over_life=gradient(stops),
        opacity_over_life=curve([(at, stop[3]) for at, stop in stops]),
        alpha=track("alpha", emitter.alpha),
        intensity=track("intensity", emitter.intensity),
        temperature=temperature,
        ramp=heat_ramp(emitter.ramp, display) if temperature.active else Gradient(),
        flicker=emitter.flicker,
        flicker_frequency=emitter.flicker_frequency,
        texture=texture,
    )
