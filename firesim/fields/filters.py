"""Blurs, combs and measures distance on planes of float32.

Lengths are in the plane's own pixels, and beyond its edge is 0. A shape is where a field is
positive.
"""

import math
from functools import lru_cache

import numpy as np

from firesim.backend.arguments import ENTRY, Columns, FloatArray, IntArray
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    floor,
    fma,
    gather_pairs,
    lane,
    lane_numbers,
    load,
    maximum,
    minimum,
    prefetch,
    read,
    sqrt,
    store,
    vec3,
    where,
    words,
    write,
)
from firesim.maths.elementary import clamp

FAR = 1e4  # the distance where there is no edge
REACH = 2.5  # of a blur, in standard deviations
COMB_TAPS = 11
STRETCH = 3 * LANES  # pixels that a blur takes at a time, as the axes of one vector


@inline
def read_stretch(lines: np.ndarray, at: int) -> Vec3:
    return vec3(read(lines, at), read(lines, at + LANES), read(lines, at + 2 * LANES))


@kernel
def convolve(field: Columns, taps: FloatArray, is_extended: int, lines: Columns) -> None:
    """Filters in place by `taps`, down and across. Past an edge lies its value, or else 0.

    `lines` keeps the latest rows as they were, one for each tap. Its last line is the row between
    the two passes, with half the taps more each side.
    """
    (height, width), count = field.shape, len(taps)
    half, pitch, line = count // 2, lines.strides[0] // ENTRY, lines[count]
    for y in range(-2 * half, height):
        newest, oldest = lines[(y + 2 * half) % count], (y + count) % count
        source = min(max(y + half, 0), height - 1)
        is_there = is_extended or source == y + half
        for x in range(0, width, LANES):
            prefetch(field[source + 2], x)
            write(newest, x, load(field, source, x) if is_there else floats(0.0))
        if y < 0:
            continue
        for x in range(0, width, STRETCH):
            total, row = vec3(0.0, 0.0, 0.0), oldest
            for tap in range(count):
                total = fma(read_stretch(lines, row * pitch + x), taps[tap], total)
                row = row + 1 if row + 1 < count else 0
            write(line, half + x, total.x)
            write(line, half + x + LANES, total.y)
            write(line, half + x + 2 * LANES, total.z)
        for x in range(half):
            line[x] = line[half] if is_extended else 0.0
            line[half + width + x] = line[half + width - 1] if is_extended else 0.0
        for x in range(0, width, STRETCH):
            total = vec3(0.0, 0.0, 0.0)
            for tap in range(count):
                total = fma(read_stretch(line, x + tap), taps[tap], total)
            store(field, y, x, total.x)
            store(field, y, x + LANES, total.y)
            store(field, y, x + 2 * LANES, total.z)


@lru_cache(maxsize=64)
def _gaussian(count: int, reach: float) -> np.ndarray:
    taps = np.array([math.exp(-0.5 * step**2) for step in np.linspace(-reach, reach, count)])
    return np.asarray(taps / taps.sum(), np.float32)


def blur(field: np.ndarray, sigma: float, *, extended: bool = False) -> np.ndarray:
    """An `extended` field goes on beyond its edges as it is at them."""
    blur_in_place(copy := np.array(field, np.float32, order="C"), sigma, extended=extended)
    return copy


def blur_in_place(field: np.ndarray, sigma: float, *, extended: bool) -> None:
    half = math.ceil(REACH * sigma)
    lines = np.zeros((2 * half + 2, field.shape[1] + 2 * half + STRETCH), np.float32)
    if field.size:
        convolve(field, _gaussian(2 * half + 1, half / sigma), extended, lines)


@inline
def between(flat: np.ndarray, at: Words, share: Floats) -> Floats:
    """Interpolates from an entry to the next. From the last entry on, it gives that."""
    if flat.shape[1] < 2:
        return floats(flat[0, 0])
    first = minimum(at, flat.shape[1] - 2)
    own, following = gather_pairs(flat, 0, first)
    return where(at > first, following, fma(following - own, share, own))


@inline
def bilinear(flat: np.ndarray, width: int, x: Floats, y: Floats) -> Floats:
    at = words(x) + words(y) * width
    upper, lower = between(flat, at, x - floor(x)), between(flat, at + width, x - floor(x))
    return fma(lower - upper, y - floor(y), upper)


@kernel
def smear(
    flat: Columns, cosines: Columns, sines: Columns, taps: FloatArray, step: float, result: Columns
) -> None:
    """Blurs at right angles to the gradient, whose angle is given doubled and at any length."""
    height, width = result.shape
    for y in range(height):
        for x in range(0, width, LANES):
            cos, sin = load(cosines, y, x), load(sines, y, x)
            size = sqrt(fma(cos, cos, sin * sin))
            cos = where(size > 1e-12, cos / size, 1.0)
            down = sqrt(maximum(fma(cos, 0.5, 0.5), 0.0)) * step
            across = sqrt(maximum(fma(cos, -0.5, 0.5), 0.0)) * where(sin > 0.0, floats(-step), step)
            total, columns = floats(0.0), floats(lane_numbers() + x)
            for tap in range(len(taps)):
                offset = floats(tap - len(taps) // 2)
                at_x = clamp(fma(across, offset, columns), 0.0, floats(width - 1))
                at_y = clamp(fma(down, offset, floats(y)), 0.0, floats(height - 1))
                total = fma(bilinear(flat, width, at_x, at_y), taps[tap], total)
            store(result, y, x, total)


def comb(field: np.ndarray, length: float, upright: float) -> np.ndarray:
    """Blurs along the field's own streaks and not across them, which points a flame's tongues.

    The streaks' direction comes from the structure tensor. `upright` leans it to the vertical.
    """
    for _ in range(2):
        down, across = np.gradient(blur(field, length / 5))
        cosines = blur((1 + upright) * across**2 - (1 - upright) * down**2, length)
        sines, flat = blur(2 * across * down, length), field.reshape(1, -1)
        field = np.empty_like(field)
        smear(flat, cosines, sines, _gaussian(COMB_TAPS, 2), 4 * length / (COMB_TAPS - 1), field)
    return blur(field, length / 6)


@kernel
def flip_small(flat: FloatArray, width: int, sign: float, least: float, queue: IntArray) -> None:
    """Negates each connected region of this sign that has fewer than `least` pixels.

    `queue` has two zeros for each pixel: the first half lists a region, and the second marks it.
    """
    count = len(flat)
    for seed in range(count):
        if queue[count + seed] or flat[seed] * sign <= 0.0:
            continue
        queue[0], queue[count + seed], done, found = seed, 1, 0, 1
        while done < found:
            for side in range(4):
                at = queue[done] + (width if side & 2 else 1) * (1 if side & 1 else -1)
                if 0 <= at < count and not queue[count + at] and flat[at] * sign > 0.0:
                    queue[found], queue[count + at] = at, 1
                    found += 1
            done += 1
        for index in range(found if found < least else 0):
            flat[queue[index]] *= -1.0


@inline
def slope(before: float, here: float, after: float) -> float:
    """Across an edge it is one-sided, so that the edge stays where the field crosses 0."""
    steepest = abs(after - before) * 0.5
    if (before > 0.0) != (here > 0.0):
        steepest = max(steepest, abs(here - before))
    if (after > 0.0) != (here > 0.0):
        steepest = max(steepest, abs(after - here))
    return steepest


@kernel
def measure_distances(field: Columns, distances: Columns) -> None:
    """Measures exactly beside an edge, and by chamfer further off. It skips the border."""
    height, width = field.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            here, left, right = field[y, x], field[y, x - 1], field[y, x + 1]
            above, below = field[y - 1, x], field[y + 1, x]
            lowest, highest = min(left, right, above, below), max(left, right, above, below)
            if (lowest <= 0.0) if here > 0.0 else (highest > 0.0):
                across, down = slope(left, here, right), slope(above, here, below)
                # numba 0.61 would call the C library for the root of a plain number.
                steepness = lane(sqrt(floats(across * across + down * down + 1e-30)), 0)
                distances[y, x] = abs(here) / steepness
    for way in range(1, -2, -2):
        for row in range(1, height - 1):
            y = row if way > 0 else height - 1 - row
            for x in range(1, width - 1):
                corner = min(distances[y - way, x - 1], distances[y - way, x + 1]) + 1.4142
                distances[y, x] = min(distances[y, x], distances[y - way, x] + 1.0, corner)
            for column in range(1, width - 1):
                x = column if way > 0 else width - 1 - column
                distances[y, x] = min(distances[y, x], distances[y, x - way] + 1.0)


def shape(field: np.ndarray, speck: float = 0, hole: float = 0) -> np.ndarray:
    """The signed distance to the field's edge, without islands and holes below these areas."""
    field = np.array(field, np.float32)
    for sign, least in ((1.0, speck), (-1.0, hole)):
        if least:
            flip_small(
                field.reshape(-1), field.shape[1], sign, least, np.zeros(2 * field.size, int)
            )
    distances = np.full_like(field, FAR)
    measure_distances(field, distances)
    distances[[0, -1]], distances[:, [0, -1]] = distances[[1, -2]], distances[:, [1, -2]]
    return np.where(field > 0, distances, -distances)


def cropped(shown: np.ndarray, border: float) -> tuple[slice, slice]:
    """Returns the slices of rows and columns around what is shown, which must not be empty."""
    reach = math.ceil(border) + 4
    rows, columns = (
        slice(max(int(line[0]) - reach, 0), int(line[-1]) + reach)
        for line in (np.flatnonzero(shown.any(axis=axis)) for axis in (1, 0))
    )
    return rows, columns
