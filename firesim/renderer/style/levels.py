"""Measures the size and the levels of light at which a style cuts a group into shapes.

They are measured once, at moments that follow from the effect alone. So bands cannot pump, and a
frame is the same alone as in a clip.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from firesim.fields.filters import blur, cropped, shape
from firesim.renderer.draw.camera import Framing
from firesim.renderer.draw.compose import Marks
from firesim.renderer.raster.splats import prominence
from firesim.renderer.style import forms
from firesim.renderer.view import View
from firesim.scene.style import StyleGroup

WILD = 1e6  # pixels; a mark beyond this has been flung away
SIDE = 160  # pixels of each picture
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


class Sample(NamedTuple):
    """What one moment shows of a group. Close-ups come with their pixels to a unit."""

    depths: list[np.ndarray]
    flame: tuple[np.ndarray, float] | None
    cloud: tuple[forms.Cloud, float] | None
    puffs: list[int]  # how many each emitter has
    sparks: np.ndarray  # their glows


def sampled(group: StyleGroup, view: View) -> Sample:
    scale = view.camera().scale
    depths = [marks_of(view, name).centre[2] / scale for name in group.flames or group.puffs]
    sparks = np.hstack([[], *(marks_of(view, name).glow for name in group.sparks)])
    sample = Sample(depths, None, None, [], sparks)
    if close := _close_up(view, group.flames):
        sample = sample._replace(flame=(light_of(close, group.flames), close.camera().scale))
    if close := _close_up(view, group.puffs):
        puffs = [marks_of(close, name) for name in group.puffs]
        cloud = forms.cloud_of(np.hstack([*map(forms.balls_of, puffs)]), SIDE, SIDE)
        sample = sample._replace(cloud=(cloud, close.camera().scale), puffs=[*map(len, puffs)])
    return sample


def measured(
    group: StyleGroup, samples: Sequence[Sample], simplify: float, is_rough: bool
) -> Levels:
    """Measures a group's levels. A rough one gets no bands, since only its extent is wanted."""
    flames = [one.flame for one in samples if one.flame]
    levels = _of_flame(flames, simplify * group.simplify, is_rough)
    if len(depth := np.hstack([[], *(depth for one in samples for depth in one.depths)])):
        levels = levels._replace(depth=float(np.median(depth)))
    if clouds := [one.cloud for one in samples if one.cloud]:
        area = max(np.count_nonzero(cloud.cover > 0) / scale**2 for cloud, scale in clouds)
        heats = [cloud.heat[cloud.cover > 0] for cloud, _ in clouds if cloud.cover.max() > 0]
        counts = np.max([one.puffs for one in samples if one.cloud], axis=0)
        levels = levels._replace(
            cloud_unit=simplify * math.sqrt(area) / 100,
            hottest=max((float(np.quantile(heat, 0.8)) for heat in heats), default=0.0),
            puffs=tuple(max(KEPT_PUFFS, MOST_PUFFS / max(count, 1)) for count in counts),
        )
    if (glows := np.hstack([one.sparks for one in samples])).any():
        most = max(len(one.sparks) for one in samples)
        levels = levels._replace(sparks=most, spark_glow=np.median(glows[glows > 0]))
    return levels


def light_of(view: View, emitters: Collection[str]) -> np.ndarray:
    """Paints these emitters alone, and returns their total brightness, whatever the colour."""
    splats = view.splats(only=emitters).splats
    with np.errstate(all="ignore"):  # rows that draw nothing may hold anything
        splats.color[0] = prominence(splats, 1.0)
    splats.alpha = 0
    light = view.workspace.pool.fetch(view.paint(splats, as_data=True).light[0])
    return np.asarray(np.nan_to_num(light, posinf=0))


def marks_of(view: View, emitter: str, share: float = 1.0) -> Marks:
    """Returns a share of an emitter's visible marks, the same particles in every frame."""
    marks = view.marks(emitter)
    with np.errstate(all="ignore"):
        tame = np.abs(marks.centre).sum(axis=0) + marks.radius < WILD
        return Marks(
            marks.columns.compress(tame & (marks.alpha > 0) & (marks.rank < share), axis=1)
        )


def _close_up(view: View, emitters: tuple[str, ...]) -> View | None:
    """A square view that these emitters fill, but for their strays."""
    whole = view.reframed(Framing(SIDE, SIDE))
    every = [marks for name in emitters if len(marks := marks_of(whole, name))]
    if not every:
        return None
    centres = np.hstack([marks.centre[:2] for marks in every])
    low, high = np.quantile(centres, (0.005, 0.995), axis=1).tolist()
    radius = max(float(marks.radius.max()) for marks in every)
    side = 1.3 * max(high[0] - low[0], high[1] - low[1]) + 2.2 * radius
    x, y = ((a + b - SIDE) / 2 for a, b in zip(low, high, strict=True))
    return view.reframed(Framing(SIDE, SIDE, SIDE / side, x, y)) if side else None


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
            crop = cropped(light > 0.01 * light.max(), forms.PADDING * unit * scale)
            outline, core = forms.outline_and_core(light[crop] / typical, unit * scale)
            cores.append((core[outline > 0], scale**-2))
    values = np.hstack([[0.0], *(core for core, _ in cores)])
    areas = np.hstack([[0.0], *(np.full(len(core), area) for core, area in cores)])
    bands = tuple(_quantile(values, areas, 1 - share) for share in forms.SHARES)
    return Levels(unit, typical, bands)


def _typical(light: np.ndarray) -> float:
    """The level above which half of the light lies."""
    return _quantile(light[light > 0], light[light > 0], 0.5)


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    totals = weights[order].cumsum(dtype=float)
    return float(values[order[totals.searchsorted(share * totals[-1])]]) if len(values) else 1.0
