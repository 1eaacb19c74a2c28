"""Cuts a view of one group into flat shapes, from back to front.

Shapes are worked out at a resolution that follows the group's size and not the picture's, so they
cost and look about the same in any picture.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.fields.filters import cropped
from firesim.media.palettes import Rgb
from firesim.renderer.draw.compose import Marks
from firesim.renderer.style import forms
from firesim.renderer.style.levels import SHOWS, Levels, light_of, marks_of
from firesim.renderer.view import View
from firesim.scene.style import StyleGroup, Tones

FLAME_DETAIL, CLOUD_DETAIL = 1.0, 1.4  # working pixels to a u, in a small picture
MOST_ENLARGED = 3  # the picture's pixels to a working one, until the detail has doubled
MOST_WORKING_PIXELS = 4e6
INK = 2.2  # u: the width of an outline
BRIGHTEST = 1e4  # heat, so that sums of it stay finite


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
