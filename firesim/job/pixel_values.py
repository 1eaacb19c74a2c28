"""Develops a frame into the pixels of one file, and tells whether the effect shows in them."""

from importlib import import_module
from pathlib import Path

import numpy as np

from firesim.job.request import PASSES, Encoding
from firesim.renderer.frame import FrameRenderer, Setup
from firesim.renderer.raster.film import Film

FASTEST = 4.0  # picture heights a second: the speed that fills a motion vector's range

PALE = 0.6  # no channel of a colour is below this, if added light can be lost on it
NOTICEABLE = 6  # levels
SOLID = 64  # the alpha from which a pixel ought to show
MOSTLY_LOST = 0.25  # the share of those that does, below which it is said


def pixels_of(renderer: FrameRenderer, encoding: Encoding, fps: float) -> np.ndarray:
    if not encoding.channel:
        return developed(renderer, encoding)
    module, function = PASSES[encoding.channel].function.split(".")
    render = getattr(import_module(f"firesim.job.passes.{module}"), function)
    pixels: np.ndarray = render(renderer, encoding, fps)
    return pixels


def developed(renderer: FrameRenderer, encoding: Encoding, layer: Film | None = None) -> np.ndarray:
    if encoding.linear:
        return renderer.linear(encoding.alpha != "opaque", layer)
    return renderer.picture(encoding.alpha, encoding.bits, layer)


def quantised(levels: np.ndarray, encoding: Encoding) -> np.ndarray:
    whole: np.ndarray = np.rint(levels).astype(f"uint{encoding.bits}")
    return whole


def stored(planes: np.ndarray | list[np.ndarray], encoding: Encoding) -> np.ndarray:
    """One plane of numbers, or a list of them, as pixels. Outside an EXR they run from 0 to 1."""
    values = np.stack(planes, axis=2, dtype=np.float32) if isinstance(planes, list) else planes
    if encoding.linear:
        return values
    return quantised(values.clip(0, 1) * (2**encoding.bits - 1), encoding)


def motion_scale(height: int, fps: float) -> float:
    """Pixels a frame at either end of the range.

    It does not depend on the effect, so frames can be written as they come, in any process.
    """
    return FASTEST * height / fps


def rest_level(encoding: Encoding) -> int:
    """The value of a pixel where there is nothing: mid-grey for motion, and otherwise 0."""
    return 1 << (encoding.bits - 1) if encoding.channel == "motion" and not encoding.linear else 0


def showing(renderer: FrameRenderer) -> np.ndarray | None:
    """Which pixels differ from the bare background. None where that could hide nothing."""
    image = renderer.effect.preset.image
    colors = image.background
    is_pale = isinstance(colors, Path) or any(min(color[:3]) > PALE for color in colors)
    if image.transparent or not is_pale:
        return None
    change = np.abs(renderer.picture().astype(np.int16) - renderer.empty().picture())
    shows: np.ndarray = (change >= NOTICEABLE).any(axis=2)
    return shows


def visibility_notes(renderer: FrameRenderer) -> list[str]:
    if (shows := showing(renderer)) is None:
        return []
    solid = renderer.picture("straight")[..., 3] >= SOLID
    if not solid.any() or shows[solid].mean() >= MOSTLY_LOST:
        return []
    hint = "Choose a darker one"
    if not renderer.effect.preset.image.opacity:
        hint = "Set image.opacity = 1, which lets flame dim it, or choose a darker one"
    return [f"the effect can hardly be seen on its background. {hint}."]


def title_notes(setup: Setup) -> list[str]:
    """On a plate a title is sized by its height alone, so a long one may not fit."""
    if not (plate := setup.plate) or not (plate.preset.adjust.text or plate.preset.adjust.logo):
        return []
    from firesim.renderer.plate.placement import Placement

    preset, footage = setup.effect.preset, plate.sources.plate
    size = footage.width, footage.height
    anchor = Placement(plate.preset, plate.sources, plate.extent, size).anchor(0)
    widest = max((one.extent.x for one in preset.emitters.values() if one.image), default=0)
    width = widest * preset.camera.scale * anchor.height / plate.extent.height
    if width / 2 <= min(anchor.x, footage.width - anchor.x):
        return []
    return [
        f"the title is {width:,.0f} pixels wide at x = {anchor.x:,.0f}, and runs off the plate's "
        f"{footage.width:,}. Lower --height, move --place, or break the line with \\n."
    ]
