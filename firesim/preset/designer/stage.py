"""An imported emitter in; the camera, times and background that show it out.

A file says none of these. They come from a rough flight of a few particles, which needs no kernel.
"""

import cmath
import math
from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import NamedTuple

from firesim.preset.designer.blending import Blending
from firesim.preset.designer.config import Config, Flight
from firesim.preset.designer.emitter import Keys
from firesim.preset.designer.settings import Varied
from firesim.preset.designer.texture import Texture
from firesim.preset.emitter import FAR
from firesim.preset.schema import Image

SCOUTS, GLIMPSES = 256, 16  # particles, and looks at each
SUBSTEP, MOST_SUBSTEPS = 0.05, 8  # seconds, and steps between two looks
LONGEST = 600  # seconds of warm-up or of a one-shot's clip
LOST = 0.001  # the share of the effect that may lie beyond each edge
MARGIN = 1.12
MOST_ZOOM = 4  # beyond it a texture is only a blur
DARK, DAYLIGHT = 0.15, "#8794a3"  # smoke that is darker than this gets that behind it


class Glimpse(NamedTuple):
    place: complex
    reach: float  # half the size
    age: float
    weight: float  # how much it shows
    brightness: float


def stage(config: Config, blending: Blending, texture: Texture) -> dict[str, Keys]:
    """The keys of `[image]`, `[time]` and `[camera]`."""
    draws = Random(0)
    seen = [glimpse for _ in range(SCOUTS) for glimpse in _scout(config, blending, draws)]
    seen = [glimpse for glimpse in seen if glimpse.weight > 0] or [Glimpse(0, 100, 0, 1, 1)]
    total = sum(glimpse.weight for glimpse in seen)
    image: Keys = {"blend_space": "display"}
    brightness = sum(glimpse.brightness * glimpse.weight for glimpse in seen) / total
    if blending.covers and brightness * texture.brightness < DARK:
        image["background"] = DAYLIGHT
    mean_age = sum(glimpse.age * glimpse.weight for glimpse in seen) / total
    return {"image": image, "time": _time(config, mean_age), "camera": _camera(seen, texture)}


def _time(config: Config, mean_age: float) -> Keys:
    """A steady effect warms up until it is full. A one-shot's still is the middle of its light."""
    life = min(max(config.lifetime.high, 0), LONGEST)
    if config.stop is None or config.stop > LONGEST:
        return {"warmup": max(math.ceil(life), 1)}
    return {
        "warmup": 0,
        "at": max(round(config.stop / 2 + mean_age, 2), 0.02),
        "duration": math.ceil(10 * (config.stop + life)) / 10,
    }


def _camera(seen: list[Glimpse], texture: Texture) -> Keys:
    left, right = (_edge(seen, way, 1) for way in (-1, 1))
    bottom, top = (_edge(seen, way, texture.aspect) for way in (-1j, 1j))
    picture = Image()
    needed = MARGIN * max((right + left) / picture.width, (top + bottom) / picture.height)
    scale = max(1 / max(needed, 1 / MOST_ZOOM), 1e-6)
    x, y = (round(min(max(twice / 2, -FAR), FAR)) for twice in (right - left, top - bottom))
    return {"scale": float(f"{scale:.2g}"), "target": {"x": x, "y": y}}


def _edge(seen: list[Glimpse], way: complex, stretch: float) -> float:
    """How far the effect extends along a unit vector."""
    ends = sorted(((g.place / way).real + g.reach * stretch, g.weight) for g in seen)
    sums = list(accumulate(weight for _, weight in ends))
    kept = (1 - LOST) * sums[-1]
    return next(end for (end, _), so_far in zip(ends, sums, strict=True) if so_far >= kept)


def _scout(config: Config, blending: Blending, draws: Random) -> Iterator[Glimpse]:
    life, size = _drawn(config.lifetime, draws), max(_drawn(config.size, draws), 0)
    size_end = max(_drawn(config.size_end, draws), 0) if config.size_end else size
    start, end = (
        [min(max(_drawn(channel, draws), 0), 1) for channel in color]
        for color in (blending.color, blending.color_end)
    )
    for age, place in _path(config, life, draws) if life > 0 else ():
        share = age / life
        *color, alpha = (a + (b - a) * share for a, b in zip(start, end, strict=True))
        reach = (size + (size_end - size) * share) / 2
        strength = alpha if blending.covers else alpha * max(color)
        yield Glimpse(place, reach, age, strength * reach * min(life, LONGEST), max(color))


def _path(config: Config, life: float, draws: Random) -> Iterator[tuple[float, complex]]:
    """Ages and places, evenly from birth to death."""
    motion, gap = config.motion, min(life, LONGEST) / (GLIMPSES - 1)
    way = cmath.rect(1, math.radians(_drawn(config.angle, draws)))
    if not isinstance(motion, Flight):
        radius, turning = _drawn(motion.radius, draws), math.radians(_drawn(motion.turning, draws))
        change = _drawn(motion.radius_end, draws) - radius if motion.radius_end else 0
        for age in (look * gap for look in range(GLIMPSES)):
            yield age, way * cmath.rect(radius + change * age / life, turning * age)
        return
    place = complex(*(_drawn(Varied(0, half), draws) for half in motion.box))
    velocity, gravity = way * _drawn(motion.speed, draws), complex(*motion.gravity)
    central = complex(_drawn(motion.radial, draws), _drawn(motion.tangential, draws))
    substeps = min(math.ceil(gap / SUBSTEP), MOST_SUBSTEPS) or 1
    for look in range(GLIMPSES):
        yield look * gap, place
        for _ in range(substeps):
            place += velocity * gap / substeps / 2
            velocity += (gravity + central * place / (abs(place) or 1)) * gap / substeps
            place += velocity * gap / substeps / 2


def _drawn(value: Varied, draws: Random) -> float:
    return draws.uniform(value.low, value.high)
