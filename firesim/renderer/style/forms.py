"""Cuts a group's flame into bands of flat colour, and draws its puffs as a cartoon cloud."""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, kernel
from firesim.backend.lanes import (
    LANES,
    Floats,
    floats,
    fma,
    lane_numbers,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)
from firesim.fields.filters import FAR, blur, comb, shape
from firesim.maths.elementary import saturate
from firesim.renderer.draw.compose import Marks

KNEE = 0.2  # the heat at which the body is half solid
EDGE = 0.34  # the level at which the body is cut
PADDING = 10  # u around the light, for the filters to spread into
SHARES = (0.64, 0.36, 0.14)  # of the flame's area, what each inner band covers on average

# The balls of a puff of radius 1: how far out each is, at how many turns, and its radius.
LOBES = ((0.1, 0.7, 0.7), (0.56, 0.05, 0.48), (0.58, 0.33, 0.5), (0.62, 0.68, 0.38))
BALLS = len(LOBES)
DISSOLVES = 0.5  # the share of its life after which a puff is eaten away
FAINT = 0.1  # the opacity below which it shrinks in any case
FLATNESS = 0.15  # of a ball in depth: it mostly overlaps its neighbours, but passes them smoothly
SUN_X, SUN_Y = -0.3, -0.5  # where on a ball of radius 1 the light is brightest
CAP = 0.8  # the radius of the lit part about that point
DARKEST = -0.5
FORM = 0.6  # how far the whole cloud is lit on one side, as a ball is
SHARED = 0.55  # of a ball's heat comes from its neighbours
HEATS = (0.24, 0.38, 0.58, 0.88)  # where each band of fire begins, as a share of the greatest heat
RIM = 3  # pixels around a ball in which its distance is known


X, Y, Z, REACH, RADIUS, BITE_X, BITE_Y, BITE, HEAT = range(9)  # the fields of a ball


# Cuts a flame's light into nested bands of flat colour. Cutting blurred light gives blunt blobs,
# and bands by brightness alone give streaks with no core. So the light is combed first, and the
# core is kept low and away from the edge. Lengths are in `u`, the group's own unit, which is about
# a hundredth of its size.


def outline_and_core(heat: np.ndarray, u: float) -> tuple[np.ndarray, np.ndarray]:
    """`heat` is 1 where the light is typical. Gives a shape, and a field to cut the bands from."""
    body = heat / (heat + KNEE)
    edge = comb(blur(body, 1.7 * u), 5.5 * u, upright=0.5)
    rounded = blur(body, 8 * u)
    down, across = np.gradient(blur(rounded, 8 * u) * u)
    underside = np.clip(-2 * down / (np.sqrt(down**2 + across**2) + 0.004) - 0.4, 0, 1)
    edge += underside * (rounded - 0.08 - edge)
    outline = shape(edge - EDGE, speck=30 * u * u, hole=120 * u * u)
    depth = blur(np.maximum(outline, 0), 1.5 * u) / (4.5 * u)
    inside = 1 - 1 / (1 + depth + depth**2 / 2)
    low = np.sqrt(blur(_share_above(outline, 35 * u), 2 * u))
    return outline, comb(blur(np.sqrt(heat), 2 * u) * inside * low, 7 * u, upright=0.6)


def flame_extent(heat: np.ndarray, u: float) -> np.ndarray:
    """A quick shape that holds the outline, for fitting."""
    return shape(blur(heat / (heat + KNEE), 2.2 * u) - 0.95 * EDGE, speck=30 * u * u)


def flame_bands(heat: np.ndarray, u: float, levels: tuple[float, ...]) -> list[np.ndarray]:
    """Returns the bands' shapes, from the rim to the core."""
    outline, core = outline_and_core(heat, u)
    shapes = [outline]
    for level in levels:
        band = shape(core - level, speck=45 * u * u, hole=80 * u * u)
        shapes.append(np.minimum(band, shapes[-1] - 1.2 * u))
    return shapes


def _share_above(outline: np.ndarray, height: float) -> np.ndarray:
    """How much of what lies above each pixel is flame, the nearest counting most."""
    kept = math.exp(-1 / height)
    shares: np.ndarray = np.clip(outline + 0.5, 0, 1) * (1 - kept)
    for row in range(1, len(shares)):
        shares[row] += kept * shares[row - 1]
    return shares


# Draws puffs as a cartoon cloud, in shapes for its body, its lit side and the fire on it. Real
# smoke cut at any level looks like camouflage. So each puff is a few balls, lit from the upper
# left. They never fade: from half their life they are bitten and shrink.


class Cloud(NamedTuple):
    """Planes, which show the nearest ball at each pixel."""

    cover: Columns  # how far inside any ball
    depth: Columns
    light: Columns
    heat: Columns


@inline
def length(x: Floats, y: Floats) -> Floats:
    return sqrt(fma(x, x, y * y))


@kernel
def draw_balls(balls: Columns, cloud: Cloud) -> None:
    """Draws each puff's balls with one outline and one lit side, so that both are scalloped."""
    height, width = cloud.cover.shape
    for first in range(0, balls.shape[1], BALLS):
        x, y, reach = balls[X, first], balls[Y, first], balls[REACH, first]
        for row in range(max(int(y - reach), 0), min(int(y + reach) + 1, height)):
            for column in range(max(int(x - reach), 0), min(int(x + reach) + 1, width), LANES):
                inside, light = floats(-RIM), floats(DARKEST)
                for ball in range(first, first + BALLS):
                    radius = balls[RADIUS, ball]
                    u = floats(lane_numbers() + column) + 0.5 - balls[X, ball]
                    v = floats(row) + 0.5 - balls[Y, ball]
                    bitten = (
                        length(u - balls[BITE_X, ball], v - balls[BITE_Y, ball]) - balls[BITE, ball]
                    )
                    inside = maximum(inside, minimum(radius - length(u, v), bitten))
                    light = maximum(
                        light, 1.0 - length(u / radius - SUN_X, v / radius - SUN_Y) / CAP
                    )
                near = fma(inside, FLATNESS, balls[Z, first])
                cover, depth = load(cloud.cover, row, column), load(cloud.depth, row, column)
                share = saturate(inside + 0.5) * saturate((near - depth) / FLATNESS + 0.5)
                share = where((cover <= 0.0) & (inside > cover), 1.0, share)
                store(cloud.cover, row, column, maximum(cover, inside))
                store(cloud.depth, row, column, where(inside > 0.0, maximum(depth, near), depth))
                was = load(cloud.light, row, column)
                store(cloud.light, row, column, fma(light - was, share, was))
                was = load(cloud.heat, row, column)
                store(cloud.heat, row, column, fma(balls[HEAT, first] - was, share, was))


def balls_of(puffs: Marks) -> np.ndarray:
    """The columns that `draw_balls` takes: a puff's are together, and the back comes first."""
    puffs = Marks(puffs.columns.take(np.argsort(puffs.centre[2], kind="stable"), axis=1))
    (x, y, z), (turn, lumps, bite), life = puffs.centre, puffs.draws, puffs.life
    number, out, turns, size = np.array([(n, *lobe) for n, lobe in enumerate(LOBES)]).T[..., None]
    gone = np.clip((life - DISSOLVES) / (1 - DISSOLVES) * (1 + 0.2 * number), 0, 1)
    whole = puffs.radius * np.sqrt(np.minimum(puffs.alpha / FAINT, 1))
    radius = whole * size * (1 - gone**2) * (0.85 + 0.3 * ((lumps + 0.41 * number) % 1))
    angle = 2 * np.pi * (turns + turn + (bite - 0.5) * 0.3 * life)
    side = np.pi * ((bite + 0.37 * number) % 1 * 0.9 - 0.05)  # bites come mostly from below
    fields = np.broadcast_arrays(
        x + out * puffs.radius * np.cos(angle),
        y + out * puffs.radius * np.sin(angle),
        z,
        1.35 * puffs.radius + RIM,
        np.maximum(radius, 1e-3),
        radius * np.cos(side),
        radius * np.sin(side),
        radius * np.minimum(1.5 * gone - 0.3, 0.8) - RIM * (1 - gone),
        np.sqrt(puffs.glow),
    )
    return np.ascontiguousarray(np.swapaxes(fields, 1, 2), np.float32).reshape(len(fields), -1)


def cloud_of(balls: np.ndarray, width: int, height: int) -> Cloud:
    cloud = Cloud(
        *(np.full((height, width), start, np.float32) for start in (-RIM, -(FAR**2), 0, 0))
    )
    draw_balls(balls, cloud)
    return cloud


def cloud_shapes(
    cloud: Cloud, u: float, hottest: float, heats: tuple[float, ...]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Cuts a cloud into the smoke's two tones and the bands of fire."""

    def cut(field: np.ndarray) -> np.ndarray:
        return shape(blur(field, 0.6 * u), speck=16 * u * u, hole=16 * u * u)

    body = shape(blur(cloud.cover + RIM, 0.5 * u) - RIM, speck=8 * u * u, hole=16 * u * u)
    solid = np.clip(body + 0.5, 0, 1)
    mass = blur(solid, 8 * u)
    down, across = np.gradient(mass * (8 * u))
    light = cloud.light - FORM * (SUN_X * across + SUN_Y * down)
    if not hottest or cloud.heat.max() < 0.5 * heats[0] * hottest:
        return [body, np.minimum(body, cut(light))], []
    heat = cloud.heat / hottest
    # Neighbours share their heat, so that the fire dies as one and not in patches.
    shared = blur(heat * solid, 8 * u) / (mass + 1e-3)
    heat += (shared - heat) * np.minimum(np.maximum(heat, shared) / heats[0], 1) * SHARED
    soot = np.clip(heat / heats[0] - 0.55, 0, 1) * 1.2  # fire cools through the dark tone
    smoke = [body, np.minimum(body, cut(light - soot))]
    # Its lit side is about a band hotter than its shade, so every ball keeps its form.
    heat *= (0.6 + 0.45 * mass) * (
        1 + np.clip(1.5 * cloud.light, -0.17, 0.2) + 0.15 * cloud.light + 0.03
    )
    fire = [
        np.minimum(body - 1.2 * u * band, cut(heat - level)) for band, level in enumerate(heats)
    ]
    return smoke, fire
