"""Finds where an effect shows against its background. Light that is added to white does not."""

from pathlib import Path

import numpy as np

from firesim.renderer.frame import FrameRenderer, Setup

PALE = 0.6  # no channel of a colour is below this, if added light can be lost on it
NOTICEABLE = 6  # levels
SOLID = 64  # the alpha from which a pixel ought to show
MOSTLY_LOST = 0.25  # the share of those that does, below which it is said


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
    """A long title may not fit its plate at the height that was given."""
    if not (plate := setup.plate):
        return []
    from firesim.renderer.plate.placement import title_overhang

    if (overhang := title_overhang(plate.preset, plate.sources, plate.extent)) <= 1:
        return []
    return [
        f"the title runs off the plate, and is {overhang:.2g} times as wide as its room. "
        "Lower --height, move --place, or break the line with \\n."
    ]
