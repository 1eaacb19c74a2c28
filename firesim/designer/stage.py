"""Chooses the camera, times and background that show an imported emitter.

A particle file has none of these. They come from a rough simulation of a few particles, which needs
no kernel.
"""

import cmath
import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import NamedTuple

from firesim.designer.config import Config, Flight, Varied
from firesim.designer.emitter import Blending, Keys
from firesim.designer.texture import Texture
from firesim.preset.emitter import FAR
from firesim.preset.schema import Image

PARTICLES, SAMPLES = 256, 16  # particles, and samples of each
SUBSTEP, MOST_SUBSTEPS = 0.05, 8  # seconds, and steps between two samples
LONGEST = 600  # seconds of warm-up or of a one-shot's clip
LOST = 0.001  # the share of the effect that may lie beyond each edge
MARGIN = 1.12
SHARES = 1, 0.97, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3  # of the effect, which the camera may hold
LEGIBLE = 10  # pixels across a typical particle
CORE = 1 / 3  # of the picture is spanned by the nearer half of the effect, at least
WORTHWHILE = 1.5  # the least magnification for which anything is left out
MOST_ZOOM = 4  # beyond it a texture is only a blur
DARK, DAYLIGHT = 0.15, "#8794a3"  # smoke that is darker than this gets that behind it


class Sample(NamedTuple):
    place: complex
    reach: float  # half the size
    age: float
    weight: float  # how much it shows
    brightness: float


class Camera(NamedTuple):
    scale: float
    x: int
    y: int

    def keys(self) -> Keys:
        return {"scale": self.scale, "target": {"x": self.x, "y": self.y}}


def stage(
    config: Config, blending: Blending, texture: Texture
) -> tuple[dict[str, Keys], list[str]]:
    """The keys of `[image]`, `[time]` and `[camera]`, and a note if some of it is out of view."""
    draws = Random(0)
    seen = [
        sample for _ in range(PARTICLES) for sample in _sample_particle(config, blending, draws)
    ]
    seen = [sample for sample in seen if sample.weight > 0] or [Sample(0, 100, 0, 1, 1)]
    total = sum(sample.weight for sample in seen)
    image: Keys = {"blend_space": "display"}
    brightness = sum(sample.brightness * sample.weight for sample in seen) / total
    if blending.covers and brightness * texture.brightness < DARK:
        image["background"] = DAYLIGHT
    mean_age = sum(sample.age * sample.weight for sample in seen) / total
    camera, share = _framing(seen, texture)
    notes = [f"the camera holds the nearest {share:.0%} of it, so that it is large enough to see."]
    tables = {"image": image, "time": _time(config, mean_age), "camera": camera.keys()}
    return tables, notes if share < 1 else []


def _time(config: Config, mean_age: float) -> Keys:
    """Warms a steady effect up until it is full, and puts a one-shot's still at its middle."""
    life = min(max(config.lifetime.high, 0), LONGEST)
    if config.stop is None or config.stop > LONGEST:
        return {"warmup": max(math.ceil(life), 1)}
    return {
        "warmup": 0,
        "at": max(round(config.stop / 2 + mean_age, 2), 0.02),
        "duration": math.ceil(10 * (config.stop + life)) / 10,
    }


def _framing(seen: list[Sample], texture: Texture) -> tuple[Camera, float]:
    """Leaves out what flies furthest, until the rest can be seen. Also gives the share kept."""
    seen = sorted(seen, key=lambda sample: abs(sample.place))
    sums = list(accumulate(sample.weight for sample in seen))

    def holding(share: float) -> Camera:
        return _camera(seen[: bisect_left(sums, share * sums[-1]) + 1], texture)

    size = 2 * sum(sample.reach * sample.weight for sample in seen) / sums[-1]
    # The editor showed a pixel to a unit, so that much is always enough.
    wanted = min(max(LEGIBLE / size, holding(0.5).scale * CORE), 1)
    whole = holding(1)
    for share in SHARES:
        if (camera := holding(share)).scale >= wanted:
            break
    return (camera, share) if camera.scale > WORTHWHILE * whole.scale else (whole, 1)


def _camera(seen: list[Sample], texture: Texture) -> Camera:
    left, right = (_edge(seen, way, 1) for way in (-1, 1))
    bottom, top = (_edge(seen, way, texture.aspect) for way in (-1j, 1j))
    picture = Image()
    needed = MARGIN * max((right + left) / picture.width, (top + bottom) / picture.height)
    scale = max(1 / max(needed, 1 / MOST_ZOOM), 1e-6)
    x, y = (round(min(max(twice / 2, -FAR), FAR)) for twice in (right - left, top - bottom))
    return Camera(float(f"{scale:.2g}"), x, y)


def _edge(seen: list[Sample], way: complex, stretch: float) -> float:
    """How far the effect extends along a unit vector."""
    ends = sorted(((g.place / way).real + g.reach * stretch, g.weight) for g in seen)
    sums = list(accumulate(weight for _, weight in ends))
    kept = (1 - LOST) * sums[-1]
    return next(end for (end, _), so_far in zip(ends, sums, strict=True) if so_far >= kept)


def _sample_particle(config: Config, blending: Blending, draws: Random) -> Iterator[Sample]:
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
        yield Sample(place, reach, age, strength * reach * min(life, LONGEST), max(color))


def _path(config: Config, life: float, draws: Random) -> Iterator[tuple[float, complex]]:
    """Ages and places, evenly from birth to death."""
    motion, gap = config.motion, min(life, LONGEST) / (SAMPLES - 1)
    way = cmath.rect(1, math.radians(_drawn(config.angle, draws)))
    if not isinstance(motion, Flight):
        radius, turning = _drawn(motion.radius, draws), math.radians(_drawn(motion.turning, draws))
        change = _drawn(motion.radius_end, draws) - radius if motion.radius_end else 0
        for age in (index * gap for index in range(SAMPLES)):
            yield age, way * cmath.rect(radius + change * age / life, turning * age)
        return
    place = complex(*(_drawn(Varied(0, half), draws) for half in motion.box))
    velocity, gravity = way * _drawn(motion.speed, draws), complex(*motion.gravity)
    central = complex(_drawn(motion.radial, draws), _drawn(motion.tangential, draws))
    substeps = min(math.ceil(gap / SUBSTEP), MOST_SUBSTEPS) or 1
    for index in range(SAMPLES):
        yield index * gap, place
        for _ in range(substeps):
            place += velocity * gap / substeps / 2
            velocity += (gravity + central * place / (abs(place) or 1)) * gap / substeps
            place += velocity * gap / substeps / 2


def _drawn(value: Varied, draws: Random) -> float:
    return draws.uniform(value.low, value.high)
