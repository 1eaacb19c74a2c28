"""Decides what a toon or pixel style draws each emitter as, and in which flat colours."""

import colorsys
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from firesim.media.palettes import Rgb, read_palette
from firesim.preset.color import to_linear
from firesim.preset.emitter import Emitter
from firesim.preset.prop import Prop
from firesim.preset.schema import Preset
from firesim.preset.values import Color
from firesim.scene.parts import Part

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

SPARK = 0.03  # of the picture's height; a larger dot is a part of the flame
THIN = 1.0  # the optical depth below which a puff is left out
FINE = 0.4  # how much letters and lines are simplified, beside a plain fire
COARSER = {"normal": "draft", "high": "normal"}  # flat shapes do not show a fine sheet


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


class StyleGroup(NamedTuple):
    """One effect's emitters by what they become. Thin smoke becomes nothing."""

    part: Part
    flames: tuple[str, ...]  # their light is cut into bands
    puffs: tuple[str, ...]  # drawn as shaded balls
    sparks: tuple[str, ...]
    tones: Tones
    simplify: float  # of its flames
    note: str


def styled(preset: Preset) -> Preset:
    """Turns off exposure, tone, lens effects and litter, so that a style's colours stay exact.

    Pixel art also gets a background of one palette colour.
    """
    if preset.style.kind == "none":
        return preset
    lens = dict.fromkeys(("bloom", "glare", "vignette", "sharpen", "grain"), 0.0)
    image = preset.image.replace(exposure=1.0, tone="none", blend_space="linear", **lens)
    if preset.style.kind == "pixel" and isinstance(colors := image.background, tuple):
        middle = rgb([sum(channel) / len(colors) for channel in zip(*colors, strict=True)])
        (flat,) = matched([middle], palette_of(preset))
        image = image.replace(background=(Color(*(channel / 255 for channel in flat)),))
    props = {name: prop for name, prop in preset.props.items() if prop.shape != "litter"}
    camera = preset.camera.replace(shutter=0.0, defocus=0.0)
    quality = COARSER.get(preset.quality, preset.quality)
    return preset.replace(image=image, camera=camera, props=props, quality=quality)


def steadied(part: Part) -> Part:
    """Removes flicker, which would make the colour bands pulse."""
    emitters = {
        name: one.replace(flicker=0.0, sheet=one.sheet and one.sheet.replace(flicker=0.0))
        for name, one in part.preset.emitters.items()
    }
    return part._replace(preset=part.preset.replace(emitters=emitters))


def palette_of(preset: Preset) -> tuple[Rgb, ...]:
    return read_palette(preset.style.palette) if preset.style.palette else ()


def colors_of(preset: Preset, drawn: tuple[StyleGroup, ...]) -> tuple[Rgb, ...]:
    """Lists an indexed file's colours, in the palette's order or else in that of the tones."""
    own = (color for one in drawn for color in (*one.tones.fire, *one.tones.smoke, one.tones.ink))
    solids = (color for prop in preset.props.values() for color in prop_tones(prop, ()))
    return palette_of(preset) or tuple(dict.fromkeys((*own, *solids)))


def style_groups(preset: Preset, parts: tuple[Part, ...]) -> Iterator[StyleGroup]:
    if preset.style.kind != "none":
        palette = palette_of(preset)
        yield from (_group(preset, part, palette) for part in parts if part.preset.emitters)


def _group(preset: Preset, part: Part, palette: tuple[Rgb, ...]) -> StyleGroup:
    own, camera = part.preset.emitters, part.preset.camera
    smallest = SPARK * part.preset.image.height / camera.scale
    puffs = {k: e for k, e in own.items() if e.puff and e.puff.density * e.alpha.start.high >= THIN}
    glowing = {name: e for name, e in own.items() if not e.puff and _glows(e)}
    flames = {k: e for k, e in glowing.items() if e.sheet or e.size.start.high > smallest}
    veils = {name: e for name, e in own.items() if name not in puffs | glowing}
    has_sheets = any(emitter.sheet for emitter in flames.values())
    if not has_sheets:
        flames |= {
            name: e for name, e in glowing.items() if e.trail or not (puffs or flames or veils)
        }
    fire = max([*flames.values(), *filter(_glows, puffs.values())], key=_weight, default=None)
    smoke = max((puffs or veils).values(), key=_weight, default=None)
    colors, trouble = tones(fire, smoke, preset.style.colors or (), palette), ""
    if not (flames or puffs):
        flames, glowing, colors = veils, {}, colors._replace(fire=colors.smoke)
        trouble = "has only thin smoke, which a style draws as a ribbon"
    elif flames and not has_sheets:
        trouble = "glows by dots, which a style merges into shapes of one hue"
    elif any(emitter.image for emitter in flames.values()):
        trouble = "burns an image, whose details a style may run together"
    subject = f"effect.{part.prefix[:-1]}" if part.prefix else "this effect"
    return StyleGroup(
        part,
        flames=tuple(part.prefix + name for name in flames),
        puffs=tuple(part.prefix + name for name in puffs),
        sparks=tuple(part.prefix + name for name in glowing if name not in flames),
        tones=colors,
        simplify=FINE if trouble else 1.0,
        note=trouble
        and f"{subject} {trouble}. Styles suit flame sheets and puffs: see toon-torch.",
    )


def _glows(emitter: Emitter) -> bool:
    return bool(emitter.temperature.start.high) or (emitter.blend == "add" and not emitter.lit)


def _weight(emitter: Emitter) -> tuple[bool, float]:
    """A guess at which emitter gives a group its colour."""
    shown = emitter.lifetime.middle * emitter.intensity.start.high * emitter.alpha.start.high
    return emitter.temperature.start.high > 0, shown
