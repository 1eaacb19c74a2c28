"""An emitter with a pair of GL blend factors in; its colours and blend as a preset has them out.

A preset has two blends, add and alpha, and both weigh colour by alpha. A texture's own alpha
always shapes its colour once, as when it is premultiplied.
"""

from typing import NamedTuple

from firesim.designer.config import Colors, Config
from firesim.designer.settings import Varied

ZERO, ONE, ALPHA, REST_OF_ALPHA = 0, 1, 770, 771
# The screen is opaque, so factors that read its alpha are constants.
ON_OPAQUE = {772: ONE, 773: ZERO, 776: ZERO}
LIGHTENING = ONE, 769, 774  # destination factors that are nearer to adding than to covering
FAINTEST = 0.01  # the alpha below which dividing by it is not tried
STOPS = 17


class Blending(NamedTuple):
    color: Colors
    color_end: Colors
    covers: bool
    intensity_over_life: list[tuple[float, float]]


def blending(config: Config) -> tuple[Blending, list[str]]:
    source, destination = (ON_OPAQUE.get(factor, factor) for factor in config.blend)
    covers, notes = destination not in LIGHTENING, []
    if source not in (ZERO, ONE, ALPHA) or destination not in (ONE, REST_OF_ALPHA):
        pair, kind = "/".join(map(str, config.blend)), "alpha" if covers else "additive"
        notes.append(f"the blend {pair} has no equal here, and is drawn as {kind} blending.")
    start, end, curve = config.color, config.color_end, []
    if source == ZERO:
        start, end = ((*[Varied(0)] * 3, color[3]) for color in (start, end))
    elif source == ONE and not covers:
        start, end = ((*color[:3], Varied(1)) for color in (start, end))
    elif source == ONE and destination == REST_OF_ALPHA and config.blend[0] != ONE:
        # The runtimes multiply colour by alpha for the very pair 1/771, and for no other.
        if start[3].variance or end[3].variance:
            notes.append("the variance of alpha is dropped, since this blend's colour ignores it.")
        first, last = (min(max(color[3].base, FAINTEST), 1) for color in (start, end))
        start, end = (*start[:3], Varied(first)), (*end[:3], Varied(last))
        curve = _reciprocal(first, last)
    return Blending(start, end, covers, curve), notes


def _reciprocal(first: float, last: float) -> list[tuple[float, float]]:
    """1 / alpha over a life. Stops at equal ratios of alpha keep the lines between within 2%."""
    if first == last:
        return [] if first == 1 else [(0, 1 / first)]
    alphas = [first * (last / first) ** (stop / (STOPS - 1)) for stop in range(STOPS)]
    return [(abs((alpha - first) / (last - first)), 1 / alpha) for alpha in alphas]
