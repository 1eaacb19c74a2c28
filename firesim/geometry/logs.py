"""Builds the mesh of one log: round or split, bent, knotted, and burnt to a point."""

import numpy as np

from firesim.geometry.mesh import (
    Mesh,
    cross,
    divisions,
    grid_normals,
    grids,
    ramp,
    unit,
    vectors,
    wobble,
)
from firesim.geometry.woodpile import Log

NOMINAL_PILE, NOMINAL_LOG = 210.0, 20.0  # radii at which the material has its own size
SPLIT_SHARE = 0.6  # of the logs that are thick enough to split
UNBURNT = 0.35  # how much less a fresh log is burnt than its place would make it
FINER = 0.75  # times the pitch, since char's cracks show in a log's outline against the flames
STUB = 0.55  # the height of a branch's stub, in radii


def log_mesh(
    log: Log, pile_radius: float, char: float, pitch: float, random: np.random.Generator
) -> Mesh:
    pitch *= FINER
    radius, length = log.radius, float(np.linalg.norm(log.head - log.foot))
    slenderness = radius / pile_radius * NOMINAL_PILE / NOMINAL_LOG
    cap = divisions(radius, pitch, 3, 30)
    along = np.linspace(0, length, divisions(length, pitch, 8, 400))
    inwards = np.linspace(1e-3, 0.97, cap)
    z = np.r_[np.zeros(cap), along, np.full(cap, length)].astype(np.float32)[:, None]
    shrink = np.r_[inwards, np.ones_like(along), inwards[::-1]].astype(np.float32)[:, None]
    count = divisions(2 * np.pi * radius, pitch, 8, 220)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False, dtype=np.float32)[None]
    cos, sin, run = np.cos(angles), np.sin(angles), z / radius

    reach = 1 + 0.055 * wobble(random, cos * 0.4, sin * 0.4, run / 7)
    reach += 0.03 * wobble(random, cos, sin, run / 3)
    bark = np.ones_like(reach)
    if slenderness > 0.75 and random.uniform() < SPLIT_SHARE:
        reach, bark = _split(reach * 1.2, angles, run, random)
    reach += _stubs(angles, run, length / radius, random) * (0.35 + 0.65 * bark)
    # Fire eats the head to a blunt point, and a waist here and there.
    burnt = min(char, 1.5) * (1 - 0.7 * log.freshness) * ramp(0.25, 0.9, z / length)
    reach *= 1 - burnt * (0.1 + 0.1 * wobble(random, cos * 0.5, sin * 0.5, run / 3))
    reach *= 1 - burnt * random.uniform(0.25, 0.55) * ramp(
        length / radius - 3.8, length / radius, run
    )

    x, y = cos * reach * shrink, sin * reach * shrink
    # The foot is sawn at a slant or snapped into splinters, and the head is broken.
    lean, snapped = random.normal(0, 0.2, 2).tolist(), random.uniform(0.1, 1) ** 2
    splinters = wobble(random, x * 0.6, y * 0.6) + 0.7 * wobble(random, x * 2, y * 2)
    ends = ramp(2.5, 0, run) * (x * lean[0] + y * lean[1] + 0.4 * snapped * splinters)
    ends += ramp(length / radius - 2, length / radius, run) * 0.3 * wobble(random, x * 0.7, y * 0.7)
    pattern = vectors(x, y, run + ends) * radius
    crook = 0.18 * radius + 0.005 * length / max(slenderness, 0.5)
    bend = (
        vectors(wobble(random, z / length * 0.8), 0.5 * wobble(random, z / length * 0.8), 0) * crook
    )

    axis = (log.head - log.foot) / length
    side = unit(cross(np.array([0.0, 1.0, 1e-3]), axis))
    local = pattern + bend
    axes = np.array([side, cross(axis, side), axis], np.float32)[..., None, None]
    places = (
        sum(axes[index] * local[index] for index in range(3)) + vectors(*log.foot)[:, None, None]
    )
    scale = pile_radius / NOMINAL_PILE * slenderness**0.35 * random.uniform(0.8, 1.25)
    pattern = pattern / scale + vectors(0, 0, random.uniform(0, 4000))[:, None, None]
    return grids(
        "log",
        places[:, None],
        grid_normals(places, closed=True)[:, None],
        pattern[:, None],
        scale=scale,
        closed=True,
        tint=float(np.exp(random.normal(0, 0.2))),
        burn=UNBURNT * (0.15 - log.freshness),
        relief=0.25 * radius,
        bark=np.where(shrink > 0.9, bark, -1),
    )


def _split(
    reach: np.ndarray, angles: np.ndarray, run: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Takes off two or three faces along the grain. Bark is left where the round is."""
    whole, first = reach, random.uniform(0, 2 * np.pi)
    for turn in (0, 1.75, 3.4)[: random.integers(2, 4)]:
        facing = np.cos(angles - (first + turn + random.normal(0, 0.15)) + 0.012 * run)
        fibres = wobble(random, np.cos(angles) * 1.4, np.sin(angles) * 1.4, run / 14)
        torn = wobble(random, np.cos(angles) * 1.5, np.sin(angles) * 1.5, run / 3).clip(0.4, 0.7)
        depth = random.uniform(0.5, 0.7) + 0.06 * fibres + 0.2 * torn
        reach = np.minimum(reach, depth / np.maximum(facing, 0.05))
    return reach, ramp(0.93, 0.995, reach / whole)


def _stubs(
    angles: np.ndarray, run: np.ndarray, length: float, random: np.random.Generator
) -> np.ndarray:
    bumps = np.zeros((run.size, angles.size), np.float32)
    for _ in range(random.integers(1, 5)):
        around = 2 - 2 * np.cos(angles - random.uniform(0, 2 * np.pi))
        distance = ((run - random.uniform(0, length)) ** 2 * 0.6 + around) / random.uniform(
            0.08, 0.2
        )
        bumps += np.minimum(np.exp(-distance), 0.7) * (STUB * random.uniform(0.3, 1.4))
    return bumps
