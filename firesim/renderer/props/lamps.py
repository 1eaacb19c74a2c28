"""Clusters the glow of the flames' particles into a few lamps, and measures their power."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from firesim.backend.arguments import layout
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, lane, some, where, words
from firesim.maths.clusters import clustered, moments
from firesim.maths.vector import dot, vector
from firesim.renderer.draw.appearance import LightSamples
from firesim.renderer.props.shadow_maps import MOST_LAMPS, Lamp, Lights

MOST_SAMPLES = 4000
EVENNESS = 0.5  # samples are weighted by this power of their light, so small flames get lamps too


def placed_lamps(places: np.ndarray, powers: np.ndarray, smallest: float) -> list[Lamp]:
    shining = (powers > 0).nonzero()[0]
    stride = len(shining) // MOST_SAMPLES + 1
    shining = shining[::stride]
    if not len(shining):
        return []
    places, powers = places[:, shining].astype(float), powers[shining].astype(float)
    owners = clustered(places, powers**EVENNESS, MOST_LAMPS)
    middles, variances, totals = moments(places, powers, owners)
    return [
        Lamp(
            place=middles[:, index],
            radius=max(variances[:, index].sum() ** 0.5, smallest),
            power=totals[index] * stride / np.pi,
        )
        for index in totals.nonzero()[0]
    ]


@kernel
def add_powers(
    lights: Lights, glow: LightSamples, powers: Annotated[np.ndarray, layout(np.float64, 2)]
) -> None:
    """Gives each particle's light to its nearest lamp, in order: dead rows change nothing."""
    for row in range(0, len(glow), LANES):
        place, power = glow.place[row], glow.color[row]
        if not some(power.x + power.y + power.z > 0.0):
            continue
        nearest, owners = floats(np.inf), words(0)
        for index in range(lights.lamp_count):
            offset = place - vector(lights.lamps[index].place)
            owners = where(dot(offset, offset) < nearest, words(index), owners)
            nearest = where(dot(offset, offset) < nearest, dot(offset, offset), nearest)
        for one in range(LANES):
            powers[lane(owners, one), 0] += lane(power.x, one)
            powers[lane(owners, one), 1] += lane(power.y, one)
            powers[lane(owners, one), 2] += lane(power.z, one)


def lamp_powers(lights: Lights, glows: Sequence[tuple[LightSamples, float]]) -> np.ndarray:
    """Returns each lamp's power as (lamps, 3). Each glow comes with its emitter's `firelight`."""
    total = np.zeros((MOST_LAMPS, 3))
    for glow, gain in glows:
        own = np.zeros_like(total)
        add_powers(lights, glow, own)
        total += own * gain
    return total / np.pi
