"""Gives emitters the shape of a title's text or logo."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from firesim.errors import InputError
from firesim.media.images import ImageFile
from firesim.paths import stamp
from firesim.preset.emitter import Emitter
from firesim.preset.origin import Finding
from firesim.preset.schema import Adjust, Effect, Preset
from firesim.preset.values import Bitmap, Font, Span, periodic

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_OUTLINE = 4  # times the preset's own, which bounds the work; a longer text is set smaller
# A logo above text, in sides of a square with the text's area.
LOGO_WIDTH, LOGO_HEIGHT, LOGO_GAP = 1.6, 0.9, 0.16


def titled(preset: Preset, adjust: Adjust) -> Preset:
    """Replaces a preset's emitter images with the text or logo of its `[adjust]` table.

    A preset's flames are tuned to the strokes of its own image. So the new design is scaled to have
    strokes as wide, and each emitter's births are scaled with its area or its outline.
    """
    shapes = {name: one for name, one in preset.emitters.items() if one.image}
    if not shapes or not (adjust.text or adjust.logo):
        return preset
    cover = _design(preset, adjust)
    design = Bitmap(cover.size, cover.tobytes())
    period = preset.time.period
    emitters, growth = dict(preset.emitters), []
    for name, emitter in shapes.items():
        with preset.blaming("emitter", name, "image"):
            emitters[name], grown = _burning(emitter, design, period)
        growth.append(grown)
    # Pulling back keeps glow and perspective in proportion, and gives fitting a good start.
    camera = preset.camera.scaled("scale", 1 / max(growth))
    return preset.replace(emitters=emitters, camera=camera)


def with_fonts(preset: Preset) -> tuple[Preset, list[Finding]]:
    """Finds the installed fonts that it names, so that a batch hashes and ships their files."""
    tables: dict[tuple[str, ...], Adjust] = {("adjust",): preset.adjust}
    tables |= {("effect", name, "adjust"): one.adjust for name, one in preset.effects.items()}
    faults = []
    for path, adjust in tables.items():
        if adjust.font:
            from firesim.media import fonts

            try:
                layer = Adjust(font=fonts.found(adjust.font))
            except InputError as error:
                faults.append(Finding([(*path, "font")], f"{'.'.join(path)}.font: {error}"))
                continue
            if len(path) == 1:
                preset = preset.merged(Preset(adjust=layer))
            else:
                preset = preset.merged(Preset(effects={path[1]: Effect(adjust=layer)}))
    return preset, faults


def is_fitted(preset: Preset) -> bool:
    """Tells whether the camera frames the whole clip, as it does by default for a title."""
    is_title = bool(preset.adjust.text or preset.adjust.logo) and has_image(preset)
    return preset.camera.fit if "fit" in preset.camera.stated else is_title


def has_image(preset: Preset) -> bool:
    """Tells whether any emitter has an image, in the preset or an effect that it places."""
    return any(e.image for _, one in preset.documents() for e in one.emitters.values())


def _design(preset: Preset, adjust: Adjust) -> "Image":
    covers = []
    if adjust.logo:
        with preset.blaming("adjust", "logo"):
            covers.append(_cropped(adjust.logo))
    if adjust.text:
        with preset.blaming("adjust", "text"):
            stamps = tuple(stamp(font.file) for font in adjust.font or ())
            covers.append(_lettered(adjust.text, adjust.font, stamps))
    return _stacked(*covers) if len(covers) > 1 else covers[0]


def _burning(emitter: Emitter, design: Bitmap, period: float | None) -> tuple[Emitter, float]:
    """Puts the design in place of an emitter's image. Also returns how much larger it is."""
    from firesim.media.ink import ink

    assert emitter.image
    before, after = ink(emitter.image), ink(design)
    old = before.measures.scaled((emitter.extent.x or before.width) / before.cover.width)
    new = after.measures
    within = min(old.width / new.width, old.height / new.height)
    scale = min(max(old.stroke / new.stroke, within), MOST_OUTLINE * old.outline / new.outline)
    new = new.scaled(scale)
    more = new.area / old.area if emitter.shape == "image" else new.outline / old.outline
    lift, y = (new.height - old.height) / 2, emitter.position.y
    emitter = emitter.replace(
        image=design,
        extent=emitter.extent._replace(x=after.width * scale),
        position=emitter.position._replace(y=Span(y.low + lift, y.high + lift)),
    )
    return multiplied(emitter, more, period), max(new.width, new.height) / max(
        old.width, old.height
    )


def multiplied(emitter: Emitter, factor: float, period: float | None) -> Emitter:
    """Gives an emitter that many times the particles, for a shape that much larger."""
    if emitter.rate and not emitter.sheet:  # so that a loop has nothing to round, and to note
        factor = periodic(emitter.rate * factor, period) / emitter.rate

    def count(number: float) -> int:
        return math.ceil(number * factor)

    if sheet := emitter.sheet:
        key = "rings" if sheet.rings else "points"
        return emitter.replace(sheet=sheet.replace(**{key: count(getattr(sheet, key))}))
    return emitter.scaled("rate", factor).replace(
        burst=Span(*map(count, emitter.burst)),
        capacity=emitter.capacity and count(emitter.capacity),
    )


@lru_cache(maxsize=8)
def _lettered(text: str, fonts: tuple[Font, ...] | None, _stamps: object) -> "Image":
    from firesim.media.fonts import lettered

    cover = lettered(text, fonts)
    return cover.crop(cover.getbbox())


def _cropped(logo: ImageFile) -> "Image":
    from firesim.media.ink import ink

    found = ink(logo)
    return found.cover.crop(found.box)


def _stacked(logo: "Image", text: "Image") -> "Image":
    from PIL import Image, ImageOps

    side = math.sqrt(text.width * text.height)
    logo = ImageOps.contain(logo, (round(LOGO_WIDTH * side), round(LOGO_HEIGHT * side)))
    width, gap = max(logo.width, text.width), round(LOGO_GAP * side)
    both = Image.new("L", (width, logo.height + gap + text.height))
    both.paste(logo, ((width - logo.width) // 2, 0))
    both.paste(text, ((width - text.width) // 2, logo.height + gap))
    return both
