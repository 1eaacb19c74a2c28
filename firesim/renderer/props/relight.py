"""Lights a kept view of the props by the lamps' present powers, and lays it under a film."""

from typing import Annotated, Any

import numpy as np

from firesim.backend.arguments import Columns, Record, Triple
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, fma, load, maximum, some, store, vec3
from firesim.maths.elementary import sine
from firesim.maths.vector import vector
from firesim.renderer.props.layers import Light, Shares
from firesim.renderer.props.shadow_maps import MOST_LAMPS

BREATHS = (0.37, 0.9, 2.3)  # a second
DEEPEST_BREATH = 0.25  # each quicker one is shallower
SOOT = 0.8, 1.6, 5.0  # how fast flame hides what is behind it, by channel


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
