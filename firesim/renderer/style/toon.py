"""Paints shapes and sparks as a cartoon with smooth edges, into premultiplied linear planes."""

import math
from collections.abc import Iterator

import numpy as np

from firesim.media.palettes import Rgb
from firesim.preset.color import to_linear
from firesim.renderer.style.paint import paint
from firesim.renderer.style.shapes import Place, Shape, Sketch

SPARKS = 7  # to a group at once, some of them out of sight
FINEST = 2.0
SPARK_WIDTH, SPARK_STRETCH = 3.4, 1.9  # half its width in u; its height over its width
SPARK_DETAIL = 8  # pixels of its field to half its width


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
