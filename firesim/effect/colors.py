"""A preset's colours in; palettes and gradients in the space that the film blends in out."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Record
from firesim.maths.curves import Gradient, gradient
from firesim.preset.color import blackbody, to_linear, to_srgb
from firesim.preset.kinds.colors import MOST_COLORS
from firesim.preset.values import Color, ColorSpan

# Close together where the hue changes fast: the line between two stops is within 0.01.
PLANCK_STOPS = (900, 1200, 1500, 1850, 2300, 3000, 4200, 5500, 6600, 8500, 13_000, 40_000)
RAMP_KELVINS = 1000, 2200  # the coolest and hottest colours of any other ramp
PALLOR = 0, 0.01, 0.05, 0.2


class Palette(Record):
    count: int
    entries: Annotated[Any, (np.float32, 8 * MOST_COLORS)]  # each: lowest RGBA, then the widths


def working(color: Color, display: bool) -> tuple[float, ...]:
    return tuple(color) if display else (*map(to_linear, color[:3]), color.alpha)


def palette(spans: Sequence[ColorSpan], display: bool) -> Palette:
    entries: list[float] = []
    for span in spans:
        low, high = working(span.low, display), working(span.high, display)
        entries += *low, *(top - bottom for bottom, top in zip(low, high, strict=True))
    return Palette(count=len(spans), entries=entries)


def heat_ramp(ramp: str | tuple[Color, ...], display: bool) -> Gradient:
    """Colour by kelvins."""
    if isinstance(ramp, str):
        encode = to_srgb if display else float
        return gradient([(at, [*map(encode, blackbody(at))]) for at in PLANCK_STOPS])
    colors = [working(color, display)[:3] for color in ramp]
    if len(colors) == 1:  # a fire of one colour still pales towards its core
        pure = np.divide(colors[0], max(*colors[0], 1e-9))
        colors = [pure + (1 - pure) * pallor for pallor in PALLOR]
    return gradient(list(zip(np.linspace(*RAMP_KELVINS, len(colors)), colors, strict=True)))
