"""Matches the effect's exposure and colour to the light in which the plate was taken."""

import math
from typing import NamedTuple

import numpy as np

from firesim.effect.solids import placed_props
from firesim.fields.color import LUMA, levels_of, light_of, shares_of, smooth
from firesim.fields.filters import blur
from firesim.preset import Preset
from firesim.preset.schema import Light, Plate
from firesim.preset.values import Color, Vector
from firesim.renderer.draw.camera import Framing, camera
from firesim.renderer.plate.placement import Anchor
from firesim.renderer.plate.sun import Sun, estimated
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
TALL_TINTING = 0.1  # of that, by day, on a fluid's smoke, which sees more sky than ground
UNLIT = 0.004  # a median light below which a plate tells nothing of that
MOST_BLACK = 0.035  # of the plate's mean light
BLOCK, MOST_BLOCKS = 16, 40  # grain is measured in squares of this side, so many along each
NEARBY = 0.03  # the weight from which a part of the plate is taken to be as far as the effect
HAZY, MOST_HAZE = (
    0.3,
    0.07,
)  # haze is this share of the darkest light there; and of the mean, at most
SAMPLED, PROBES = 200, (0.5, 1.5)  # pixels: how far around edges are measured, and after what blurs
FAINTEST_EDGE, OWN_BLUR, MOST_BLUR = 0.02, 0.6, 2.0  # its slope; a rendered edge's blur; the limit
VEILED_GAIN, VEILED_FIRELIGHT = 0.62, 0.45  # further, by day: a fire is dim beside sunlit things
SUNNY_KEY, SUNNY_FILL = 1.45, 0.85  # times the two lights, under a clear sky
LOW_SUN, LOW_SUN_COLOR = 30.0, (1.0, 0.78, 0.55)  # degrees up, below which it grows that warm
MOST_GRAIN = 0.03  # of white; more would be texture


class Conditions(NamedTuple):
    mean: float  # of all the plate's light
    level: float  # that, weighted towards the effect's surroundings
    tint: np.ndarray  # the colour of the light, with a luma of 1
    black: np.ndarray  # its darkest light: what haze and flare add to everything
    grain: float  # its standard deviation, as a share of white
    sun: Sun
    haze: np.ndarray  # the darkest light that a thing at the effect's distance would have
    softness: float  # the blur that edges have there beyond the effect's own, in its heights

    @property
    def daylight(self) -> float:
        """From 0 at night to 1."""
        return float(smooth(np.log(self.level / NIGHT) / math.log(DAY / NIGHT)))

    @property
    def dimness(self) -> float:
        """How well firelight shows, from 1 at night to nearly 0."""
        return float(1 / (1 + (self.level / TWILIGHT) ** 2.5))


def conditions(pixels: np.ndarray, anchor: Anchor, keys: Plate) -> Conditions:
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
    around = light[weights >= min(NEARBY, weights.max())]
    shadows = around[around @ LUMA <= np.quantile(around @ LUMA, 0.01)].mean(axis=0)
    lifted = min(HAZY * (shadows @ LUMA), MOST_HAZE * mean)
    haze = np.maximum(black, (shadows / (shadows @ LUMA) + 3) / 4 * lifted)
    sun = (
        estimated(light)
        if keys.sun is None
        else Sun(keys.sun[0], keys.sun[1], 1)
        if keys.sun
        else Sun()
    )
    level, tint = math.sqrt(mean * near), tint / (tint @ LUMA)
    return Conditions(
        mean, level, tint, black, _grain(pixels), sun, haze, _softness(pixels, anchor)
    )


def _softness(pixels: np.ndarray, anchor: Anchor) -> float:
    """A further blur flattens a sharp edge more than a soft one, which tells how soft it was."""
    left, top = (max(round(middle) - SAMPLED, 0) for middle in anchor[:2])
    green = levels_of(pixels[top : top + 2 * SAMPLED, left : left + 2 * SAMPLED, 1])
    if min(green.shape) < BLOCK:
        return 0.0
    sharp, soft = (
        np.quantile(np.hypot(*np.gradient(blur(green, sigma)[5:-5, 5:-5])), 0.999)
        for sigma in PROBES
    )
    if sharp < FAINTEST_EDGE:
        return 0.0
    ratio = max((sharp / soft) ** 2, 1.01)  # of the variances that the edge has after each blur
    variance = (PROBES[1] ** 2 - ratio * PROBES[0] ** 2) / (ratio - 1) - OWN_BLUR**2
    return min(math.sqrt(max(variance, 0)), MOST_BLUR) / anchor.height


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
    is_large = preset.burn or resolve(preset).fluids  # such fires outshine the day
    veiled = 0 if is_large else min(preset.plate.veil, 1) * share * seen.daylight
    gain *= VEILED_GAIN**veiled
    bloom = 1 + (DAY_BLOOM - 1) * seen.daylight * share
    image = preset.image.scaled("exposure", gain).scaled("bloom", bloom)
    lights = {
        name: light if light.emitter else light.scaled("intensity", 1 - share)
        for name, light in preset.lights.items()
        if light.emitter or share < 1
    }
    directions = (light.direction for light in preset.lights.values() if not light.emitter)
    tint = seen.tint ** (TALL_TINTING**seen.daylight if resolve(preset).fluids else 1)
    peak = float(tint.max())
    color = Color(*(float(channel / peak) ** (1 / 2.2) for channel in tint))
    # A plate that is paler than that holds sky or snow, and is no better lit.
    strength = share * peak * min(seen.mean / DAY, 1.1) / max(image.exposure, 1e-6)
    strength *= ON_PROPS if placed_props(resolve(preset)) else 1
    key = Light(
        color=color, intensity=KEY * strength, direction=next(filter(None, directions), ABOVE)
    )
    if (sun := seen.sun).strength:
        warmth = np.power(LOW_SUN_COLOR, max(1 - sun.up / LOW_SUN, 0))
        key = key.scaled("intensity", SUNNY_KEY**sun.strength).replace(
            color=Color(*(warmth * color[:3]).tolist()),
            direction=sun.direction(camera(preset, Framing(0, 0), 0)),
        )
    lights["plate key"] = key
    lights["plate fill"] = Light(color=color, intensity=FILL * strength * SUNNY_FILL**sun.strength)
    firelight = (1 + (DAY_FIRELIGHT - 1) * seen.daylight * share) * VEILED_FIRELIGHT**veiled
    emitters = {name: each.scaled("firelight", firelight) for name, each in preset.emitters.items()}
    return preset.replace(image=image, lights=lights, emitters=emitters)
