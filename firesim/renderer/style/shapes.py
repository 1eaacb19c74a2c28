"""Cuts a view of one group into flat shapes, from back to front.

Shapes are worked out at a resolution that follows the group's size and not the picture's, so they
cost and look about the same in any picture.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from firesim.fields.filters import blur, cropped, shape
from firesim.media.palettes import Rgb
from firesim.renderer.draw.camera import Framing
from firesim.renderer.draw.compose import Marks
from firesim.renderer.raster.splats import prominence
from firesim.renderer.style import forms
from firesim.renderer.view import View
from firesim.scene.style import StyleGroup, Tones

WILD = 1e6  # pixels; a mark beyond this has been flung away
SIDE = 160  # pixels of each picture
MOST_PUFFS, KEPT_PUFFS = 12, 0.45  # of more puffs than that, an emitter keeps this share
SHOWS = 0.15  # the heat from which a pixel counts as flame
THICKNESS = 22  # u from a flame's edge to its middle, at least

FLAME_DETAIL, CLOUD_DETAIL = 1.0, 1.4  # working pixels to a u, in a small picture
MOST_ENLARGED = 3  # the picture's pixels to a working one, until the detail has doubled
MOST_WORKING_PIXELS = 4e6
INK = 2.2  # u: the width of an outline
BRIGHTEST = 1e4  # heat, so that sums of it stay finite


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
    """Measures a group's levels. A rough one gets no bands, since only its extent is wanted.

    They are measured once, at moments that follow from the effect alone. So bands cannot pump, and
    a frame is the same alone as in a clip.
    """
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


class Place(NamedTuple):
    """Where a field lies in the picture, in the picture's pixels."""

    left: float
    top: float
    step: float  # the size of one of the field's pixels


class Shape(NamedTuple):
    distances: np.ndarray  # positive inside, in its own pixels
    place: Place
    color: Rgb
    ink: float = 0.0  # the width of its outline in the picture; 0 for a shape inside another


class Sketch(NamedTuple):
    """One group, or the props, ready to be painted."""

    shapes: list[Shape]
    sparks: Marks
    tones: Tones
    u: float  # in the picture's pixels
    mask: np.ndarray | None = None  # only props have one: the share of each pixel to lay them on


def shapes_of(view: View, group: StyleGroup, levels: Levels, finest: float) -> list[Shape]:
    """`finest` is the most working pixels to one of the picture's."""
    ink = INK * levels.unit * view.camera().scale
    smoke, fire = _cloud(view, group, levels, finest) if levels.cloud_unit else ([], [])
    flames = _flame(view, group, levels, finest) if levels.flame_unit else []
    for layer in filter(None, (smoke, flames)):
        layer[0] = layer[0]._replace(ink=ink)
    return smoke + flames + fire


def sparks_of(view: View, group: StyleGroup, levels: Levels, count: float) -> Marks:
    """Picks about `count` sparks. Their radii, from 0 to 1, grow and then shrink as they cool."""
    share = count / max(levels.sparks, 1)
    every = [marks_of(view, name, share).columns for name in group.sparks]
    sparks = Marks(np.hstack([Marks.zeros(0).columns, *every]))
    swell = np.minimum(np.minimum(sparks.life * 8, (1 - sparks.life) * 3), 1)
    warmth = np.sqrt(np.sqrt(np.minimum(sparks.glow * sparks.alpha / levels.spark_glow, 1)))
    sparks.radius = np.where(sparks.life > 0, swell, 1) * warmth * (0.7 + 0.3 * sparks.draws[0])
    return sparks


def _working(view: View, unit: float, detail: float, finest: float) -> tuple[View, Place, float]:
    """The same view with a border, at the resolution for this unit; and the unit in its pixels."""
    framing, u = view.framing, unit * view.camera().scale
    ratio = min(min(max(u / MOST_ENLARGED, detail), 2 * detail) / u, finest)
    ratio = min(ratio, math.sqrt(MOST_WORKING_PIXELS / (framing.width * framing.height)))
    border = math.ceil(forms.PADDING * u * ratio) + 4
    width, height = (math.ceil(side * ratio) + 2 * border for side in framing[:2])
    place = Place(
        (framing.width - width / ratio) / 2, (framing.height - height / ratio) / 2, 1 / ratio
    )
    bordered = framing._replace(width=width, height=height, zoom=framing.zoom * ratio)
    return view.reframed(bordered), place, u * ratio


def _cropped(shown: np.ndarray, place: Place, border: float) -> tuple[tuple[slice, slice], Place]:
    rows, columns = crop = cropped(shown, border)
    left, top, step = place
    return crop, Place(left + columns.start * step, top + rows.start * step, step)


def _flame(view: View, group: StyleGroup, levels: Levels, finest: float) -> list[Shape]:
    working, place, u = _working(view, levels.flame_unit, FLAME_DETAIL, finest)
    heat = np.clip(light_of(working, group.flames) / np.float32(levels.light), 0, BRIGHTEST)
    if not (shown := heat > SHOWS / 3).any():
        return []
    crop, place = _cropped(shown, place, forms.PADDING * u)
    colors = group.tones.fire
    if not levels.bands:
        return [Shape(forms.flame_extent(heat[crop], u), place, colors[0])]
    cuts = _spread(levels.bands, len(colors) - 1)
    bands = forms.flame_bands(heat[crop], u, cuts)
    return [Shape(band, place, color) for band, color in zip(bands, colors, strict=True)]


def _cloud(
    view: View, group: StyleGroup, levels: Levels, finest: float
) -> tuple[list[Shape], list[Shape]]:
    working, place, u = _working(view, levels.cloud_unit, CLOUD_DETAIL, finest)
    puffs = [marks_of(working, *kept) for kept in zip(group.puffs, levels.puffs, strict=True)]
    every = forms.balls_of(Marks(np.hstack([marks.columns for marks in puffs])))
    cloud = forms.cloud_of(every, *working.framing[:2])
    if not (shown := cloud.cover > 0).any():
        return [], []
    crop, place = _cropped(shown, place, 4 * u)
    heats = forms.HEATS[0], *_spread(forms.HEATS[1:], len(group.tones.fire) - 1)
    smoke, fire = forms.cloud_shapes(
        forms.Cloud(*(plane[crop] for plane in cloud)), u, levels.hottest, heats
    )
    return (
        [Shape(field, place, color) for field, color in zip(smoke, group.tones.smoke, strict=True)],
        [Shape(field, place, color) for field, color in zip(fire, group.tones.fire, strict=False)],
    )


def _spread(levels: tuple[float, ...], count: int) -> tuple[float, ...]:
    """Chooses from the three levels of a fire's inner bands, for a style with fewer colours."""
    low, middle, high = levels
    return ((), (middle,), ((low + middle) / 2, high), levels)[count]
