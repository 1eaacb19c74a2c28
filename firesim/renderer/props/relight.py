"""Turns the flames' glow into a few lamps, and relights a kept view of the props by their power."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple, layout
from firesim.backend.kernel import kernel
from firesim.backend.lanes import (
    LANES,
    floats,
    fma,
    lane,
    load,
    maximum,
    some,
    store,
    vec3,
    where,
    words,
)
from firesim.maths.clusters import clustered, moments
from firesim.maths.elementary import dot, sine, vector
from firesim.renderer.draw.appearance import LightSamples
from firesim.renderer.props.layers import Light, Shares
from firesim.renderer.props.shadow_maps import MOST_LAMPS, Lamp, Lights

MOST_SAMPLES = 4000
EVENNESS = 0.5  # samples are weighted by this power of their light, so small flames get lamps too
BREATHS = (0.37, 0.9, 2.3)  # a second
DEEPEST_BREATH = 0.25  # each quicker one is shallower
SOOT = 0.8, 1.6, 5.0  # how fast flame hides what is behind it, by channel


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


def lamp_powers(lamps: list[Lamp], glows: Sequence[tuple[LightSamples, float]]) -> np.ndarray:
    """Returns each lamp's power as (lamps, 3). Each glow comes with its emitter's `firelight`."""
    lights, total = Lights(lamp_count=len(lamps), lamps=lamps), np.zeros((MOST_LAMPS, 3))
    for glow, gain in glows:
        own = np.zeros_like(total)
        add_powers(lights, glow, own)
        total += own * gain
    return total / np.pi


class Firelight(Record):
    powers: Annotated[Any, (np.float32, 3 * MOST_LAMPS)]  # each over its lamp's usual one, and 255
    embers: Triple  # how brightly they glow, by channel
    breaths: Triple  # turns
    opacity: float  # times the exposure
    stride: int


@kernel
def relight(
    now: Firelight, light: Light, shares: Shares, film: Columns, first: int, last: int
) -> None:
    """`film` is its four planes end to end. The range counts lines."""
    plane = film.shape[0] // 4
    for y in range(first, last):
        for x in range(0, now.stride, LANES):
            row = y * now.stride + x
            coverage = light.coverage[row]
            if not some(coverage > 0.0):
                continue
            low, high, power = shares.low[row], shares.high[row], vec3(0.0, 0.0, 0.0)
            for lamp in range(MOST_LAMPS):
                at = 3 * lamp
                own = vec3(now.powers[at], now.powers[at + 1], now.powers[at + 2])
                power = fma(own, floats(low & 255), power)
                low, high = (low >> 8) | (high << 24), high >> 8
            fire = light.fire[row] * power
            phase, breath = shares.phase[row], floats(1.0)
            for index in range(3):
                turns = fma(phase, fma(floats(index), 0.31, 0.4), now.breaths[index])
                breath = fma(sine(turns), DEEPEST_BREATH * fma(floats(index), -0.33, 1.0), breath)
            embers = vector(now.embers) * vec3(breath, breath * breath, breath * breath)
            color = fma(light.glow[row], embers, light.steady[row] + fire)
            flame = vec3(load(film, y, x), load(film, plane + y, x), load(film, 2 * plane + y, x))
            over = load(film, 3 * plane + y, x)
            soot = maximum(maximum(flame.x, flame.z) * now.opacity - over, 0.0)
            color = fma(color / fma(vec3(SOOT[0], SOOT[1], SOOT[2]), soot, 1.0), 1.0 - over, flame)
            store(film, y, x, color.x)
            store(film, plane + y, x, color.y)
            store(film, 2 * plane + y, x, color.z)
            store(film, 3 * plane + y, x, fma(coverage, 1.0 - over, over))
