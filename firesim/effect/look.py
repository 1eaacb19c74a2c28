"""Builds the record of an emitter's size, colour and light, in the film's colour space."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import subroutine
from firesim.backend.lanes import Floats, Vec3, floats, fma, vec3, where
from firesim.effect.placing import Placing
from firesim.fields.color import levels_of, light_of, shares_of
from firesim.maths.curves import Gradient, Polyline, Track, curve, gradient, track
from firesim.maths.elementary import saturate
from firesim.maths.random import Key, slot, uniform, uniform3
from firesim.maths.vector import vector
from firesim.preset.color import blackbody, to_linear, to_srgb
from firesim.preset.emitter import Emitter, Sprite
from firesim.preset.kinds.colors import MOST_COLORS
from firesim.preset.values import Color, ColorSpan

# Close together where the hue changes fast: the line between two stops is within 0.01.
PLANCK_STOPS = (900, 1200, 1500, 1850, 2300, 3000, 4200, 5500, 6600, 8500, 13_000, 40_000)
RAMP_KELVINS = 1000, 2200  # the coolest and hottest colours of any other ramp
PALLOR = 0, 0.01, 0.05, 0.2
COLOR, COLOR_END = slot("color"), slot("color_end")

WHITE = ((0.0, Color(1.0, 1.0, 1.0)),)


class Swatch(Record):
    """A range of colours."""

    low: Triple
    width: Triple
    low_alpha: float
    alpha_width: float


class Palette(Record):
    count: int
    varies: bool  # between particles
    each: Annotated[Any, (Swatch.dtype, MOST_COLORS)]


def working(color: Color, display: bool) -> tuple[float, ...]:
    return tuple(color) if display else (*map(to_linear, color[:3]), color.alpha)


def palette(spans: Sequence[ColorSpan], display: bool) -> Palette:
    each = []
    for span in spans:
        low = working(span.low, display)
        width = np.subtract(working(span.high, display), low)
        each.append(Swatch(low=low[:3], width=width[:3], low_alpha=low[3], alpha_width=width[3]))
    varies = len(spans) != 1 or spans[0].low != spans[0].high
    return Palette(count=len(each), varies=varies, each=each)


@subroutine
def picked(colors: Palette, key: Key, address: int) -> tuple[Vec3, Floats]:
    """Draws a particle's colour and alpha from its palette, clamped to 0 to 1."""
    if not colors.varies:
        return saturate(vector(colors.each[0].low)), saturate(floats(colors.each[0].low_alpha))
    color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
    choice = uniform(key, address) * colors.count
    shares, alpha_share = uniform3(key, address + 1), uniform(key, address + 4)
    for index in range(colors.count):
        one = colors.each[index]
        color = where(choice >= index, fma(shares, vector(one.width), vector(one.low)), color)
        alpha = where(choice >= index, fma(alpha_share, one.alpha_width, one.low_alpha), alpha)
    return saturate(color), saturate(alpha)


def heat_ramp(ramp: str | tuple[Color, ...], display: bool) -> Gradient:
    """Builds the gradient that maps a temperature in kelvins to a colour."""
    if isinstance(ramp, str):
        encode = to_srgb if display else float
        return gradient([(at, [*map(encode, blackbody(at))]) for at in PLANCK_STOPS])
    colors = [working(color, display)[:3] for color in ramp]
    if len(colors) == 1:  # a fire of one colour still pales towards its core
        pure = np.divide(colors[0], max(*colors[0], 1e-9))
        colors = [pure + (1 - pure) * pallor for pallor in PALLOR]
    return gradient(list(zip(np.linspace(*RAMP_KELVINS, len(colors)), colors, strict=True)))


def atlas(sprite: Sprite, display: bool) -> np.ndarray:
    """Loads a sprite's cells, premultiplied, as (cells, height, width, 4) from the top left."""
    from firesim.media.reader import still

    stored = still(sprite.image)
    pixels = (levels_of(stored) if display else light_of(stored)).clip(0, 1)
    pixels[..., 3] = shares_of(stored[..., 3]).clip(0, 1)
    if stored.dtype != np.float32:
        pixels[..., :3] *= pixels[..., 3:]
    height, width = len(pixels) // sprite.rows, pixels.shape[1] // sprite.columns
    grid = pixels.reshape(sprite.rows, height, sprite.columns, width, 4)
    return grid.swapaxes(1, 2).reshape(-1, height, width, 4)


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
    opacity_over_life: Polyline  # the alpha of those colours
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
