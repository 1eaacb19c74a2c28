"""Decides what a toon or pixel style draws each emitter as, and in which colours."""

from collections.abc import Iterator
from typing import NamedTuple

from firesim.media.palettes import Rgb, read_palette
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.preset.values import Color
from firesim.scene.parts import Part
from firesim.scene.tones import Tones, matched, prop_tones, rgb, tones

SPARK = 0.03  # of the picture's height; a larger dot is a part of the flame
THIN = 1.0  # the optical depth below which a puff is left out
FINE = 0.4  # how much letters and lines are simplified, beside a plain fire
COARSER = {"normal": "draft", "high": "normal"}  # flat shapes do not show a fine sheet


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
