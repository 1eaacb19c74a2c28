"""A few moments of a group in; the size and the levels that all its frames are cut by out.

The moments follow from the effect alone, not from the frames asked for. So bands cannot pump, and a
frame is the same alone as in a clip.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from firesim.fields.filters import blur, cropped, shape
from firesim.preset import lineage
from firesim.renderer.draw.camera import Framing
from firesim.renderer.style import balls, flame
from firesim.renderer.style.subject import Subject, light_of, marks_of
from firesim.scene.style import StyleGroup

MOMENTS = 8
SIDE = 160  # pixels of each picture
LONGEST_WAIT = 10.0  # seconds for a steady effect to fill out
MOST_PUFFS, KEPT_PUFFS = 12, 0.45  # of more puffs than that, an emitter keeps this share
SHOWS = 0.15  # the heat from which a pixel counts as flame
THICKNESS = 22  # u from a flame's edge to its middle, at least


class Levels(NamedTuple):
    """Lengths are in the scene's units."""

    flame_unit: float = 0.0  # 0 where there is no flame
    light: float = 1.0  # the flame's typical light
    bands: tuple[float, ...] = ()
    cloud_unit: float = 0.0
    hottest: float = 0.0  # of the cloud
    puffs: tuple[float, ...] = ()  # the share of each emitter's that is drawn
    sparks: float = 0.0  # how many show at once
    spark_glow: float = 1.0
    depth: float = 0.0  # of its middle, towards the eye

    @property
    def unit(self) -> float:
        """For what its flames and its cloud share, such as an outline."""
        return max(self.flame_unit, 0.6 * self.cloud_unit)


def moments(group: StyleGroup) -> list[float]:
    """Over a loop's period, a one-shot's life, or a steady effect once it has caught."""
    preset = group.part.preset
    shares = [(index + 0.5) / MOMENTS for index in range(MOMENTS)]
    if preset.time.loop:
        start, span = 0.0, preset.time.duration
    elif (span := lineage.last_death(preset)) < math.inf:
        first = min((one.start for one in preset.emitters.values() if not one.parent), default=0)
        start, span, shares = first, span - first, [share**2 for share in shares]
    else:
        span = min(max(lineage.reach(preset).values()), LONGEST_WAIT)
        start = span + max(one.start + one.ignite for one in preset.emitters.values())
    return [group.part.start + start + span * share for share in shares]


def measured(
    group: StyleGroup, subjects: Iterable[Subject], simplify: float, is_rough: bool
) -> Levels:
    """A rough group has no bands."""
    lights, clouds, counts, sparks, depths = [], [], [], [], []
    for subject in subjects:
        for name in group.flames or group.puffs:
            depths += [marks_of(subject, name).centre[2] / subject.camera().scale]
        if close := _close_up(subject, group.flames):
            lights.append((light_of(close, group.flames), close.camera().scale))
        if close := _close_up(subject, group.puffs):
            puffs = [marks_of(close, name) for name in group.puffs]
            cloud = balls.cloud_of(np.hstack([*map(balls.balls_of, puffs)]), SIDE, SIDE)
            clouds.append((cloud, close.camera().scale))
            counts.append([len(marks) for marks in puffs])
        sparks.append(np.hstack([[], *(marks_of(subject, name).glow for name in group.sparks)]))
    levels = _of_flame(lights, simplify * group.simplify, is_rough)
    if len(depth := np.hstack([[], *depths])):
        levels = levels._replace(depth=float(np.median(depth)))
    if clouds:
        area = max(np.count_nonzero(cloud.cover > 0) / scale**2 for cloud, scale in clouds)
        heats = [cloud.heat[cloud.cover > 0] for cloud, _ in clouds if cloud.cover.max() > 0]
        levels = levels._replace(
            cloud_unit=simplify * math.sqrt(area) / 100,
            hottest=max((float(np.quantile(heat, 0.8)) for heat in heats), default=0.0),
            puffs=tuple(max(KEPT_PUFFS, MOST_PUFFS / max(n, 1)) for n in np.max(counts, axis=0)),
        )
    if (glows := np.hstack(sparks)).any():
        levels = levels._replace(
            sparks=max(map(len, sparks)), spark_glow=np.median(glows[glows > 0])
        )
    return levels


def _close_up(subject: Subject, emitters: tuple[str, ...]) -> Subject | None:
    """A square view that these emitters fill, but for their strays."""
    whole = subject.reframed(Framing(SIDE, SIDE))
    every = [marks for name in emitters if len(marks := marks_of(whole, name))]
    if not every:
        return None
    centres = np.hstack([marks.centre[:2] for marks in every])
    low, high = np.quantile(centres, (0.005, 0.995), axis=1).tolist()
    radius = max(float(marks.radius.max()) for marks in every)
    side = 1.3 * max(high[0] - low[0], high[1] - low[1]) + 2.2 * radius
    x, y = ((a + b - SIDE) / 2 for a, b in zip(low, high, strict=True))
    return subject.reframed(Framing(SIDE, SIDE, SIDE / side, x, y)) if side else None


def _of_flame(lights: list[tuple[np.ndarray, float]], simplify: float, is_rough: bool) -> Levels:
    lights = [(light, scale) for light, scale in lights if light.any()]
    if not lights:
        return Levels()
    # The median of the moments' own, so that a flash does not set it.
    typical = float(np.median([_typical(blur(light, 0.7)) for light, _ in lights]))
    sizes = []
    for light, scale in lights:
        depth = shape(blur(light, 1.5) - SHOWS * typical).clip(0, SIDE)
        sizes.append(min(math.sqrt(np.count_nonzero(depth)) / 100, depth.max() / THICKNESS) / scale)
    unit = simplify * float(np.quantile(sizes, 0.8))
    if is_rough or not unit:
        return Levels(unit, typical)
    cores = []
    for light, scale in lights:
        if unit * scale < SIDE / 20:  # or it is a speck, at the start of a blast
            crop = cropped(light > 0.01 * light.max(), flame.PADDING * unit * scale)
            outline, core = flame.outline_and_core(light[crop] / typical, unit * scale)
            cores.append((core[outline > 0], scale**-2))
    values = np.hstack([[0.0], *(core for core, _ in cores)])
    areas = np.hstack([[0.0], *(np.full(len(core), area) for core, area in cores)])
    bands = tuple(_quantile(values, areas, 1 - share) for share in flame.SHARES)
    return Levels(unit, typical, bands)


def _typical(light: np.ndarray) -> float:
    """The level above which half of the light lies."""
    return _quantile(light[light > 0], light[light > 0], 0.5)


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    totals = weights[order].cumsum(dtype=float)
    return float(values[order[totals.searchsorted(share * totals[-1])]]) if len(values) else 1.0
