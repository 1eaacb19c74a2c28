"""Matches the effect's exposure and colour to the light in which the plate was taken."""

import math
from typing import NamedTuple

import numpy as np

from firesim.effect.props import placed_props
from firesim.fields.levels import LUMA, light_of, shares_of, smooth
from firesim.preset import Preset
from firesim.preset.schema import Light
from firesim.preset.values import Color, Vector
from firesim.renderer.plate.placement import Anchor
from firesim.scene import resolve

THUMBNAIL = 128  # samples along the longer side
NIGHT, DAY = 0.02, 0.3  # a plate's mean light
NIGHT_GAIN, DAY_GAIN = 1.4, 0.85  # a camera stops down by day, and flame then shows deep orange
DAY_BLOOM = 0.4  # of the preset's
TWILIGHT = 0.09  # the mean light at which firelight shows half as well as in the dark
KEY, FILL = 0.55, 0.25  # the intensities of the two lights on smoke, by day
ABOVE = Vector(-0.6, 0.7, 0.39)  # towards the key light, unless the preset has one
ON_PROPS = 1.8  # times those; light wraps round smoke, which therefore needs less
DAY_FIRELIGHT = 0.45  # on props, of the preset's
TINTING = 0.6  # the power of a plate's mean colour that is taken for its light's
UNLIT = 0.004  # a median light below which a plate tells nothing of that
MOST_BLACK = 0.035  # of the plate's mean light
BLOCK, MOST_BLOCKS = 16, 40  # grain is measured in squares of this side, so many along each
MOST_GRAIN = 0.03  # of white; more would be texture


class Conditions(NamedTuple):
    mean: float  # of all the plate's light
    level: float  # that, weighted towards the effect's surroundings
    tint: np.ndarray  # the colour of the light, with a luma of 1
    black: np.ndarray  # its darkest light: what haze and flare add to everything
    grain: float  # its standard deviation, as a share of white

    @property
    def daylight(self) -> float:
        """From 0 at night to 1."""
        return float(smooth(np.log(self.level / NIGHT) / math.log(DAY / NIGHT)))

    @property
    def dimness(self) -> float:
        """How well firelight shows, from 1 at night to nearly 0."""
        return float(1 / (1 + (self.level / TWILIGHT) ** 2.5))


def conditions(pixels: np.ndarray, anchor: Anchor) -> Conditions:
    step = -(-max(pixels.shape) // THUMBNAIL)
    light = light_of(pixels[::step, ::step, :3]).clip(0, 1) + np.float32(1e-4)
    y, x = np.indices(light.shape[:2]) * step
    weights = (1 + ((x - anchor.x) ** 2 + 4 * (y - anchor.y) ** 2) / anchor.height**2) ** -3
    luma, color = light @ LUMA, light.mean(axis=(0, 1))
    mean, near = float(luma.mean()), float(np.average(luma, weights=weights + 1e-12))
    # Some of a plate's colour is its things', not its light's. In the dark, all of it is lamps'.
    tint = (color / mean).clip(0.1) ** (TINTING * smooth(np.median(luma) / UNLIT))
    darkest = light[luma <= np.quantile(luma, 0.003)].mean(axis=0)
    # Half its colour may be its own, and a plate may hold nothing black.
    black = (darkest / (darkest @ LUMA) + 1) / 2 * min(darkest @ LUMA, MOST_BLACK * mean)
    return Conditions(mean, math.sqrt(mean * near), tint / (tint @ LUMA), black, _grain(pixels))


def _grain(pixels: np.ndarray) -> float:
    """From the Laplacian in the plainest blocks that are neither black nor burnt out."""
    if pixels.dtype == np.float32 or min(pixels.shape[:2]) < BLOCK:
        return 0.0
    blocks = np.lib.stride_tricks.sliding_window_view(pixels[..., 1], (BLOCK, BLOCK))
    step = max(BLOCK, max(pixels.shape) // MOST_BLOCKS)
    green = shares_of(blocks[::step, ::step].reshape(-1, BLOCK, BLOCK))
    green = green[np.abs(green.mean(axis=(1, 2)) - 0.5) < 0.46]
    around = green[:, :-2, 1:-1] + green[:, 2:, 1:-1] + green[:, 1:-1, :-2] + green[:, 1:-1, 2:]
    if not len(green):
        return 0.0
    spreads = (4 * green[:, 1:-1, 1:-1] - around).std(axis=(1, 2)) / math.sqrt(4**2 + 4)
    return min(float(np.quantile(spreads, 0.3)), MOST_GRAIN)


def matched(preset: Preset, seen: Conditions) -> Preset:
    """Exposed as the plate was, with the plate's light in place of any that is not the fire's."""
    share = preset.plate.match
    if not share:
        return preset
    gain = (NIGHT_GAIN + (DAY_GAIN - NIGHT_GAIN) * seen.daylight) ** share
    bloom = 1 + (DAY_BLOOM - 1) * seen.daylight * share
    image = preset.image.scaled("exposure", gain).scaled("bloom", bloom)
    lights = {
        name: light if light.emitter else light.scaled("intensity", 1 - share)
        for name, light in preset.lights.items()
        if light.emitter or share < 1
    }
    directions = (light.direction for light in preset.lights.values() if not light.emitter)
    peak = float(seen.tint.max())
    color = Color(*(float(channel / peak) ** (1 / 2.2) for channel in seen.tint))
    # A plate that is paler than that holds sky or snow, and is no better lit.
    strength = share * peak * min(seen.mean / DAY, 1.1) / max(image.exposure, 1e-6)
    strength *= ON_PROPS if placed_props(resolve(preset)) else 1
    lights["plate key"] = Light(
        color=color, intensity=KEY * strength, direction=next(filter(None, directions), ABOVE)
    )
    lights["plate fill"] = Light(color=color, intensity=FILL * strength)
    firelight = 1 + (DAY_FIRELIGHT - 1) * seen.daylight * share
    emitters = {name: each.scaled("firelight", firelight) for name, each in preset.emitters.items()}
    return preset.replace(image=image, lights=lights, emitters=emitters)
