"""Paints shapes, given as distance fields, and sparks as a cartoon with smooth edges."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from firesim.backend.arguments import Columns, FloatArray, Record
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    floats,
    floor,
    fma,
    gather,
    lane_numbers,
    load,
    some,
    store,
    where,
    words,
)
from firesim.maths.elementary import clamp, saturate
from firesim.media.palettes import Rgb
from firesim.preset.color import to_linear
from firesim.renderer.style.shapes import Place, Shape, Sketch

SPARKS = 7  # to a group at once, some of them out of sight
FINEST = 2.0
SPARK_WIDTH, SPARK_STRETCH = 3.4, 1.9  # half its width in u; its height over its width
SPARK_DETAIL = 8  # pixels of its field to half its width


class Stroke(Record):
    left: int  # the pixels that it may touch
    top: int
    right: int
    bottom: int
    x: float  # where the centre of pixel (0, 0) is in the field
    y: float
    pace: float  # of the field's pixels to one of the picture's
    grown: float  # the picture's pixels by which the shape is widened
    is_hard: bool


@inline
def spline(a: Floats, b: Floats, c: Floats, d: Floats, t: Floats) -> Floats:
    """The cubic B-spline between b and c. It has no corners, however far it is enlarged."""
    cubic, square = (d - a + (b - c) * 3.0) * (1 / 6), (a + c) * 0.5 - b
    return fma(fma(fma(cubic, t, square), t, (c - a) * 0.5), t, (a + b * 4.0 + c) * (1 / 6))


@kernel
def fill(stroke: Stroke, field: Columns, color: FloatArray, line: Columns, planes: Columns) -> None:
    """`planes` is one for each channel of `color`, end to end."""
    (height, width), plane = field.shape, planes.shape[0] // len(color)
    for y in range(stroke.top, stroke.bottom):
        down = min(max(stroke.y + y * stroke.pace, 1.0), height - 2.001)
        row = int(down)
        for x in range(0, width, LANES):
            above, below = load(field, row - 1, x), load(field, row + 2, x)
            upper, lower = load(field, row, x), load(field, row + 1, x)
            store(line, 0, x, spline(above, upper, lower, below, floats(down - row)))
        for x in range(stroke.left, stroke.right, LANES):
            across = fma(floats(lane_numbers() + x), stroke.pace, stroke.x)
            across = clamp(across, 1.0, floats(width) - 2.001)
            at = words(across)
            before, after = gather(line, 0, at - 1), gather(line, 0, at + 2)
            first, second = gather(line, 0, at), gather(line, 0, at + 1)
            inside = spline(before, first, second, after, across - floor(across)) / stroke.pace
            share = saturate(inside + stroke.grown + 0.5)
            if stroke.is_hard:
                share = where(share > 0.5, floats(1.0), 0.0)
            share = where(lane_numbers() + x < stroke.right, share, 0.0)
            for channel in range(len(color) if some(share > 0.0) else 0):
                was = load(planes, channel * plane + y, x)
                store(planes, channel * plane + y, x, fma(was, 1.0 - share, share * color[channel]))


def paint(
    planes: np.ndarray, shape: Shape, color: Sequence[float], grown: float = 0, hard: bool = False
) -> None:
    """`planes` is (channels, height, width). `grown` widens the shape by that many pixels."""
    (left, top, step), field = shape.place, shape.distances
    reach = (grown + 1) / step + 1
    touched = field > -reach
    rows, columns = (np.flatnonzero(touched.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return
    _, height, width = planes.shape
    stroke = Stroke(
        left=max(math.floor(left + columns[0] * step), 0),
        top=max(math.floor(top + rows[0] * step), 0),
        right=min(math.ceil(left + (columns[-1] + 1) * step), width),
        bottom=min(math.ceil(top + (rows[-1] + 1) * step), height),
        x=(0.5 - left) / step - 0.5,
        y=(0.5 - top) / step - 0.5,
        pace=1 / step,
        grown=grown,
        is_hard=hard,
    )
    line = np.empty((1, field.shape[1]), np.float32)
    fill(stroke, field, np.array(color, np.float32), line, planes.reshape(-1, width))


def linear(color: Rgb) -> list[float]:
    return [*(to_linear(channel / 255) for channel in color), 1.0]


def picture(sketches: list[Sketch], width: int, height: int, outline: bool) -> np.ndarray:
    planes = np.zeros((4, height, width), np.float32)
    props = None
    for sketch in sketches:
        if sketch.mask is None:
            _paint(planes, sketch, outline)
            continue
        if props is None:  # they are masked as one, or their layers would show along its edge
            _paint(props := np.zeros_like(planes), sketch, outline)
        planes += (props - planes * props[3]) * sketch.mask
    return planes


def _paint(planes: np.ndarray, sketch: Sketch, outline: bool) -> None:
    _, height, width = planes.shape
    shapes = [*_diamonds(sketch, width, height), *sketch.shapes]
    for shape in shapes:
        if outline and shape.ink:
            paint(planes, shape, linear(sketch.tones.ink), grown=max(shape.ink, 1))
    for shape in shapes:
        paint(planes, shape, linear(shape.color))


def _diamonds(sketch: Sketch, width: int, height: int) -> Iterator[Shape]:
    """Shapes the sparks. They shrink near the group or the picture's edge, so none is cut."""
    full, fire = SPARK_WIDTH * sketch.u, sketch.tones.fire
    reach = 2 * SPARK_DETAIL * SPARK_STRETCH
    down, across = np.abs(np.mgrid[-reach : reach + 1, -reach : reach + 1].astype(np.float32))
    field = (SPARK_DETAIL - across - down / SPARK_STRETCH) * 0.9
    for x, y, size in zip(
        *sketch.sparks.centre[:2].tolist(), sketch.sparks.radius.tolist(), strict=True
    ):
        gaps = (_gap(shape, x, y) for shape in sketch.shapes if shape.ink)
        room = min(min(x, y, width - x, height - y) / 2, *gaps, math.inf)
        half = min(size * full, room / SPARK_STRETCH)
        if half > 0.3 * full:
            step = half / SPARK_DETAIL
            place = Place(x - (reach + 0.5) * step, y - (reach + 0.5) * step, step)
            yield Shape(field, place, fire[min(1, len(fire) - 1)], ink=0.5 * half)


def _gap(shape: Shape, x: float, y: float) -> float:
    """How far a point of the picture is outside a shape."""
    (left, top, step), (height, width) = shape.place, shape.distances.shape
    row, column = (y - top) / step, (x - left) / step
    if not (0 <= row < height and 0 <= column < width):
        return math.inf
    return -float(shape.distances[int(row), int(column)]) * step
