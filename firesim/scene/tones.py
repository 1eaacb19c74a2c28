"""Chooses the few flat colours in which a style draws fire, smoke and props."""

import colorsys
import math
from collections.abc import Sequence
from typing import NamedTuple

from firesim.media.palettes import Rgb
from firesim.preset.color import to_linear
from firesim.preset.emitter import Emitter
from firesim.preset.prop import Prop
from firesim.preset.values import Color

FIRE = (217, 48, 31), (255, 127, 26), (255, 203, 56), (255, 247, 207)
SMOKE = (87, 80, 112), (157, 150, 176)
INK = 43, 22, 38
# Each band of a coloured fire, from the rim: where on its ramp it is taken; how far its hue leans
# to the nearest of yellow, cyan and magenta, in turns; its saturation; its value if vivid or grey.
BANDS = (
    (0.2, -0.02, 0.88, 0.80, 0.45),
    (0.45, 0.015, 0.85, 1.0, 0.68),
    (0.7, 0.05, 0.58, 1.0, 0.86),
    (1.0, 0.07, 0.14, 1.0, 1.0),
)
# A prop's lit colour, by its material or else its shape.
SOLIDS = {
    "wood": (150, 92, 56),
    "logs": (134, 78, 48),
    "coals": (82, 52, 58),
    "stone": (138, 136, 156),
    "stones": (138, 136, 156),
    "brick": (172, 84, 62),
    "earth": (74, 54, 56),
    "litter": (98, 70, 56),
    "trees": (62, 50, 66),
    "metal": (122, 132, 154),
    "wax": (244, 228, 190),
    "cloth": (166, 136, 100),
    "coal": (82, 52, 58),
}
PLAIN = 170, 170, 180
SHADE = 0.6, 0.56, 0.7  # multiplies it: shade is cooler than light
TINTED = 0.25  # the saturation from which smoke keeps its own hue
REPEAT_COST = 0.12  # for two tones that take one colour of a palette, as a distance in Oklab


class Tones(NamedTuple):
    fire: tuple[Rgb, ...]  # from the rim to the core
    smoke: tuple[Rgb, ...]  # in shade, and lit
    ink: Rgb


def tones(
    fire: Emitter | None,
    smoke: Emitter | None,
    given: Sequence[Color],
    palette: Sequence[Rgb],
) -> Tones:
    own = [rgb(color) for color in given]
    bands = own[:4] or _fire(fire)
    shade, lit, ink = own[4:] + [*_smoke(smoke), INK][len(own[4:]) :]
    return Tones(matched(bands, palette), matched((shade, lit), palette), *matched([ink], palette))


def prop_tones(prop: Prop, palette: Sequence[Rgb]) -> tuple[Rgb, ...]:
    """Returns a prop's shaded and lit colours."""
    lit = (
        rgb(prop.color)
        if prop.color
        else SOLIDS.get(prop.shape) or SOLIDS.get(prop.material or "", PLAIN)
    )
    shade = rgb([channel * share / 255 for channel, share in zip(lit, SHADE, strict=True)])
    return matched((shade, lit), palette)


def rgb(color: Sequence[float]) -> Rgb:
    red, green, blue = (round(255 * channel) for channel in color[:3])
    return red, green, blue


def matched(wanted: Sequence[Rgb], palette: Sequence[Rgb]) -> tuple[Rgb, ...]:
    """The nearest colours that keep the order of lightness, and stay apart where they can."""
    if not palette:
        return tuple(wanted)
    places = {color: _oklab(color) for color in (*wanted, *palette)}

    def distance(a: Rgb, b: Rgb) -> float:
        return math.dist(places[a], places[b])

    paths: list[tuple[float, tuple[Rgb, ...]]] = [(0.0, ())]
    for before, tone in zip((wanted[0], *wanted), wanted, strict=False):
        way = places[tone][0] - places[before][0]
        paths = [
            min(
                (cost + distance(tone, color) + REPEAT_COST * (color in path), (*path, color))
                for cost, path in paths
                if not path or way * (places[color][0] - places[path[-1]][0]) >= 0
            )
            for color in palette
        ]
    return min(paths)[1]


def _fire(emitter: Emitter | None) -> Sequence[Rgb]:
    if emitter is None:
        return FIRE
    ramp = emitter.ramp if emitter.temperature.start.high else [_early_color(emitter)]
    if isinstance(ramp, str):
        return FIRE
    vivid = max(colorsys.rgb_to_hsv(*color[:3])[1] for color in ramp) ** 0.5
    bands = []
    for place, lean, saturation, value, grey in BANDS:
        hue = colorsys.rgb_to_hsv(*ramp[round(place * (len(ramp) - 1))][:3])[0]
        brightest = min((1 / 6, 1 / 2, 5 / 6, 7 / 6), key=lambda one: abs(one - hue - 1e-3))
        brightest = 1 / 6 if 1 / 6 < hue <= 0.36 else 7 / 6 if hue > 0.95 else brightest
        hue += math.copysign(1, brightest - hue) * min(lean, abs(brightest - hue))
        hsv = hue % 1, saturation * vivid, grey + (value - grey) * vivid
        bands.append(rgb(colorsys.hsv_to_rgb(*hsv)))
    return bands


def _smoke(emitter: Emitter | None) -> Sequence[Rgb]:
    if emitter is None:
        return SMOKE
    hue, saturation, value = colorsys.rgb_to_hsv(*_early_color(emitter)[:3])
    if saturation < TINTED and value < 0.75:
        return SMOKE
    if saturation < TINTED:  # steam
        return (158, 163, 196), (236, 238, 247)
    shades = (saturation, 0.2 + 0.35 * value), (0.8 * saturation, 0.35 + 0.55 * value)
    return [rgb(colorsys.hsv_to_rgb(hue, *shade)) for shade in shades]


def _early_color(emitter: Emitter) -> Color:
    """Samples the colour a third of the way through life, where fire is not white or black."""
    low, high = emitter.color.start[0]
    stops = emitter.color.over_life or ((0.0, Color(1, 1, 1)),)
    _, tint = min(stops, key=lambda stop: abs(stop[0] - 1 / 3))
    return Color(
        *(min(max((a + b) / 2, 0), 1) * c for a, b, c in zip(low, high, tint, strict=True))
    )


def _oklab(color: Rgb) -> tuple[float, float, float]:
    """Ottosson's space, in which distance follows how different two colours look."""
    red, green, blue = (to_linear(channel / 255) for channel in color)
    long = math.cbrt(0.41222 * red + 0.53633 * green + 0.05145 * blue)
    medium = math.cbrt(0.21190 * red + 0.68070 * green + 0.10740 * blue)
    short = math.cbrt(0.08830 * red + 0.28172 * green + 0.62998 * blue)
    return (
        0.21045 * long + 0.79362 * medium - 0.00407 * short,
        1.97800 * long - 2.42859 * medium + 0.45059 * short,
        0.02590 * long + 0.78277 * medium - 0.80868 * short,
    )
