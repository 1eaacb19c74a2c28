"""Computes, on a coarse grid, the light, shade and shimmer that a flame gives its surroundings.

Nothing is known of the scene's shape, so it is taken for level ground under a horizon, with
things standing at about the fire's distance. Lengths are in flame heights, from the origin.
Every field ends at a finite distance.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.fields.color import LUMA, blurred, smooth
from firesim.fields.sky import BLACK, sky_in
from firesim.renderer.plate.placement import Anchor
from firesim.renderer.plate.sun import FOCAL_LENGTH, HORIZON, Sun

LAMPS = 4  # side by side, each with an equal share of the flame
REACH = 2.2  # of the cast light
FIRELIGHT = 2.5  # the light that a flame of one square height gives, a height away, in the dark
STANDING = 0.6  # the share of that on things that stand about
STANDING_ON_GROUND = 0.2  # where most of what lies near is the ground
ALBEDO = 0.2  # the mean that is assumed
LOWEST_EYE = 0.12  # of the plate's height: the least that the horizon lies above the origin
SCORCH = 0.93  # how much of the ground's light goes, under the flame
FORESHORTENING = 2.2  # of the patterns in a scorch
SHADOW, LOW = 0.65, 0.25  # the same under thick smoke, up to this height
SUN_SHADOW, LONGEST_SHADOW = 0.55, 5.0  # the same out of a clear sun; how far that reaches
PALE, WARM, BEHIND = 0.15, 0.12, 0.02  # sky is brighter than this, less red, and further up
SHIMMER = 0.005  # the farthest that hot air bends the view
HEAT_RISE = 0.8  # how far above the flame it still does
RIPPLES = (0.17, 0.23, 3.0), (0.13, 0.15, 5.0)  # wavelengths across and up; cycles a second


class Grid(NamedTuple):
    """Every `cell`-th pixel of the output."""

    cell: int
    x: np.ndarray  # a row
    y: np.ndarray  # a column; down is positive
    cells_high: float  # the flame's height
    ground_x: np.ndarray  # where each point would be if it lay on the ground
    ground_z: np.ndarray


def grid_for(anchor: Anchor, size: tuple[int, int], cell: int) -> Grid:
    x = (np.arange(0, size[0], cell, dtype=np.float32)[None] + 0.5 - anchor.x) / anchor.height
    y = (np.arange(0, size[1], cell, dtype=np.float32)[:, None] + 0.5 - anchor.y) / anchor.height
    eye = max(anchor.y - HORIZON * size[1], LOWEST_EYE * size[1]) / anchor.height
    level = (x + 1j * y) / np.complex64(anchor.turn) if anchor.rotation else None
    across, down = (x, y) if level is None else (level.real, level.imag)
    distance = eye / np.maximum(eye + down, eye / 100)  # as a share of the origin's
    depth = (distance - 1) * (FOCAL_LENGTH * max(size) / anchor.height)
    return Grid(cell, x, y, anchor.height / cell, across * distance, depth)


class Materials(NamedTuple):
    """What a frame of the plate suggests of the things in it."""

    reflectance: np.ndarray  # times the plate's own light, this is the albedo
    solid: np.ndarray  # 0 where it seems to be sky


class GroundLight(NamedTuple):
    """What falls on the ground around props."""

    shade: np.ndarray  # the share of its own light that it loses
    firelight: np.ndarray  # red, on white


def near(field: np.ndarray, grid: Grid) -> np.ndarray:
    """The same, fading to nothing within the reach."""
    faded: np.ndarray = field * smooth(2 - 2 * np.hypot(grid.x, grid.y) / REACH)
    return faded


def surfaces(light: np.ndarray, grid: Grid, on_ground: bool) -> Materials:
    """A thing's albedo is how it stands out from what is around it, which is lit alike."""
    luma = (light @ LUMA).clip(0, 1)
    around = blurred(luma, min(math.ceil(grid.cells_high / 5), 32))
    sky = sky_in(light)
    if on_ground:
        sky *= smooth(grid.ground_z - 0.5)
    return Materials(ALBEDO / (np.maximum(around, luma / 3) + BLACK), 1 - sky)


def cast_light(
    flame: np.ndarray,
    grid: Grid,
    things: Materials,
    on_ground: bool,
    ground_light: GroundLight | None,
) -> np.ndarray:
    """The factor by which the plate's light would rise, in the dark."""
    standing, lying = np.zeros_like(flame), np.zeros_like(flame)
    for power, x, y in _lamps(flame, grid):
        squared = (grid.x - x) ** 2 + (grid.y - y) ** 2
        fade = power * np.maximum(1 - squared / REACH**2, 0) ** 2
        standing += fade / (squared + 0.12)
        if on_ground and not ground_light:
            lift = max(-y, 0.15)
            squared = (grid.ground_x - x) ** 2 + grid.ground_z**2 + lift**2
            # Grass and stones face the fire, so the cosine law holds only in part.
            lying += fade * (0.5 + 0.5 * lift / np.sqrt(squared)) / squared
    arriving = (ground_light.firelight if ground_light else lying) + standing * (
        STANDING_ON_GROUND if on_ground else STANDING
    )
    light: np.ndarray = arriving * things.solid * things.reflectance * FIRELIGHT
    return light


def _lamps(flame: np.ndarray, grid: Grid) -> list[list[float]]:
    """Each one's power, x and y. They change smoothly with the flame, and flicker as it does."""
    columns = flame.sum(axis=0)
    passed = (columns.cumsum() - columns / 2) * ((LAMPS - 1) / columns.sum())
    shares = np.maximum(1 - np.abs(passed - np.arange(LAMPS)[:, None]), 0)
    sums = columns, columns * grid.x[0], (flame * grid.y).sum(axis=0)
    power, x, y = ((shares * each).sum(axis=1) for each in sums)
    weight = np.maximum(power, 1e-9)
    lamps: list[list[float]] = np.transpose(
        [power / grid.cells_high**2, x / weight, y / weight]
    ).tolist()
    return lamps


def scorch(grid: Grid, foot: float) -> np.ndarray:
    """A dark patch, a little wider than the foot of the flame."""
    radius = np.hypot(grid.ground_x, grid.ground_z) / foot
    shade: np.ndarray = SCORCH * smooth((1.75 - radius) / 0.8)
    return shade


def frayed(shade: np.ndarray, grid: Grid) -> np.ndarray:
    """With a ragged edge, since a smooth one looks airbrushed."""
    rows = np.flatnonzero(shade.max(axis=1) > 0.02)
    x, y, part = grid.x, grid.y[rows] * FORESHORTENING, shade[rows]
    noise = sum(
        np.sin(size * x + 2 * np.sin(0.7 * size * y))
        * np.sin(size * y + 2 * np.sin(0.6 * size * x))
        for size in (11, 23, 47)  # radians to a flame height
    )
    ragged: np.ndarray = shade.copy()
    ragged[rows] = np.clip(part + 0.6 * noise * part * (1 - part), 0, 1)
    return ragged


def shadow(coverage: np.ndarray, grid: Grid) -> np.ndarray:
    """Smoke that lies low keeps the sky's light from the ground under it."""
    radius = min(math.ceil(grid.cells_high / 20), 32)
    low = blurred(blurred(coverage * smooth(1 + grid.y / LOW), radius), radius)
    lowered = np.pad(low, ((radius, 0), (0, 0)))[:-radius]
    shade: np.ndarray = lowered * (smooth(1 + grid.y / (LOW / 2)) * SHADOW)
    return shade


def sun_shadow(coverage: np.ndarray, light: np.ndarray, grid: Grid, sun: Sun) -> np.ndarray:
    """Casts the effect's outline, turned to face the sun, along level ground.

    The horizon is only guessed, so nothing behind the origin that could be sky or cloud is shaded.
    """
    around, slope = math.radians(sun.around), math.tan(math.radians(min(max(sun.up, 5), 80)))
    away = -(grid.ground_x * math.sin(around) + grid.ground_z * math.cos(around))
    aside = grid.ground_x * math.cos(around) - grid.ground_z * math.sin(around)
    aside *= math.copysign(1, math.cos(around))
    columns, rows = (
        np.rint((place - line.flat[0]) * grid.cells_high).astype(int)
        for place, line in ((aside, grid.x), (-away * slope, grid.y))
    )
    outline = np.pad(blurred(coverage, 1), 1)
    cast = outline[
        (rows + 1).clip(0, len(outline) - 1), (columns + 1).clip(0, outline.shape[1] - 1)
    ]
    cast *= smooth(away * 8 + 1) * smooth(2 - 2 * np.hypot(away, aside) / LONGEST_SHADOW)
    luma = light @ LUMA
    blueness = (light[..., 2] - light[..., 0]) / (luma + BLACK)
    sky = smooth(luma / PALE - 1) * smooth(2 + blueness / WARM) * smooth(-grid.y / BEHIND)
    return np.asarray(blurred(cast, 1) * (1 - sky) * (SUN_SHADOW * sun.strength))


def shimmer(flame: np.ndarray, grid: Grid, seconds: float, period: float | None) -> np.ndarray:
    """How far across and down the view is bent, in the flame and above it. A loop has a period."""
    heat = np.minimum(3 * blurred(flame, min(math.ceil(grid.cells_high / 12), 32)), 1)
    cooling = grid.y / HEAT_RISE
    heat = np.maximum.accumulate((heat - cooling)[::-1])[::-1] + cooling
    bends = np.zeros((2, *flame.shape), np.float32)
    for across, up, frequency in RIPPLES:
        if period:
            frequency = round(frequency * period) / period
        rising = (grid.y / up + round(seconds * frequency, 6) % 1) * math.tau
        # The rows slide along each other, or the ripples would be a lattice.
        along = grid.x * (math.tau / across) + 1.5 * np.sin(grid.y * 9 + 20 * up)
        sideways = np.sin(along)
        bends[0] += sideways * np.sin(rising)
        bends[1] += sideways * np.cos(rising)
    bends *= heat * (SHIMMER / len(RIPPLES))
    return bends
