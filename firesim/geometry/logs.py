"""Builds the logs of a pile, and works out where each lies.

Logs are dropped one at a time. A rod comes to rest on the edge of the upper convex hull of what is
beneath it that spans its middle, so every log touches two supports, and no two intersect.
"""

import math
from typing import NamedTuple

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
from firesim.preset.prop import Prop

HEIGHT = 0.86  # of a pile, in radii
PROBES = 33  # along a log, for what is beneath it
SHARES = np.linspace(0, 1, PROBES)
NESTING = 0.8  # logs are not round, and settle closer than their radii would allow
BALANCE = 0.23  # along a log: its head burns away, so its foot is the heavier end
OVERHANG = 0.4  # of its length
TRIES = 12  # ways to drop each log, of which the best is kept
GOLDEN_TURN = 0.381966
FRONT = 0.75  # the sine of a bearing, from which a log is in front, and so is thinner and lower
STEEPEST = 0.9  # rise over run
SCREENING, BUNDLING = 1.1, 0.8  # the costs of hiding the flames, and of lying alongside another
NOMINAL_PILE, NOMINAL_LOG = 210.0, 20.0  # radii at which the material has its own size
SPLIT_SHARE = 0.6  # of the logs that are thick enough to split
UNBURNT = 0.35  # how much less a fresh log is burnt than its place would make it
FINER = 0.75  # times the pitch, since char's cracks show in a log's outline against the flames
STUB = 0.55  # the height of a branch's stub, in radii


class Log(NamedTuple):
    foot: np.ndarray  # the end that is further from the fire
    head: np.ndarray
    radius: float
    freshness: float = 0.0  # 1 for a log that has only just been put on


def woodpile(prop: Prop, random: np.random.Generator) -> list[Log]:
    """Piles the logs in the prop's own frame. The front is left open, but for one log across it."""
    half, count, (thin, thick) = prop.half_extent(HEIGHT), prop.piece_count, prop.thickness
    ranks = (np.arange(count) + random.uniform(0, 1, count)) / count
    radii = (thick + (thin - thick) * ranks**1.25) / 2
    radii = radii[np.argsort(np.arange(count) + random.normal(0, count / 7, count))]
    logs: list[Log] = []
    start, crossing = random.uniform(), count * 2 // 3
    for number, radius in enumerate(radii.tolist()):
        bearing = math.tau * (start + number * GOLDEN_TURN)
        wanted, girth = half.y * ((number + 1) / count) ** 0.4, 2 * radius / thick
        lies = number < max(count // 6, 2)
        if number == crossing:
            radius, girth = (thin + thick) / 4.3, 0
        elif math.sin(bearing) > FRONT:
            radius, wanted = min(radius, (thin + thick) / 6), wanted / 3
        tried, beneath = [], _spheres(logs)
        for _ in range(TRIES):
            if number == crossing:
                ends = _across_the_front(random)
            else:
                ends = _inwards(random, bearing + random.normal(0, 0.3), lies)
            foot, head = (end * (half.x, half.z) for end in ends)
            log = _dropped(foot, head, radius, beneath)
            cost = _awkwardness(log, wanted, half.y, girth) + half.y * _bundling(log, logs)
            tried.append((cost, log))
        freshness = max(random.normal(0.45 * (not lies), 0.4), 0) * min(3 * radius / thick, 1)
        logs.append(min(tried, key=lambda each: each[0])[1]._replace(freshness=min(freshness, 1)))
    return logs


def _inwards(random: np.random.Generator, bearing: float, lies: bool) -> tuple[np.ndarray, ...]:
    """Picks a log's ends as seen from above, in radii. One that `lies` reaches further across."""
    out = np.array([math.cos(bearing), math.sin(bearing)])
    aside = np.array([-out[1], out[0]])
    foot = out * random.uniform(0.66, 1.1)
    past = random.uniform(0.2, 0.6) if lies else random.uniform(-0.12, 0.4)
    return foot, aside * random.normal(0, 0.4 if lies else 0.3) - out * past


def _across_the_front(random: np.random.Generator) -> tuple[np.ndarray, ...]:
    mirror = np.array([random.choice([-1, 1]), 1])
    return mirror * random.uniform((0.65, 0.35), (0.9, 0.7)), mirror * random.uniform(
        (-0.5, 0.05), (-0.2, 0.35)
    )


def _spheres(logs: list[Log]) -> np.ndarray:
    """Rows of x, y, z and radius, which stand for the logs."""
    chains = [np.linspace([*log.foot, log.radius], [*log.head, log.radius], PROBES) for log in logs]
    return np.vstack([np.empty((0, 4)), *chains]).T.copy()


def _dropped(foot: np.ndarray, head: np.ndarray, radius: float, beneath: np.ndarray) -> Log:
    shares, (across, up, out, radii) = SHARES, beneath
    x, z = foot[:, None] + (head - foot)[:, None] * shares
    room = ((radius + radii) * NESTING) ** 2 - (x[:, None] - across) ** 2 - (z[:, None] - out) ** 2
    floor = np.where(room > 0, up + np.sqrt(np.abs(room)), 0).max(axis=1, initial=radius * NESTING)
    # Of all lines through one probe either side of its balance, the highest there is the hull's.
    near, far = shares < BALANCE, shares > BALANCE
    slopes = (floor[far] - floor[near, None]) / (shares[far] - shares[near, None])
    heights = floor[near, None] + slopes * (BALANCE - shares[near, None])
    slope, height = slopes.flat[heights.argmax()], heights.max()
    # What hangs in the air far beyond its upper support has burnt away.
    kept = min(shares[far][heights.argmax() % far.sum()] + OVERHANG, 1) if slope > 0 else 1
    head = foot + (head - foot) * kept
    return Log(
        np.array([foot[0], height - slope * BALANCE, foot[1]]),
        np.array([head[0], height + slope * (kept - BALANCE), head[1]]),
        radius,
    )


def _awkwardness(log: Log, wanted: float, tallest: float, girth: float) -> float:
    """Low for a log whose head is at the wanted height and whose foot is on the ground."""
    x, rise, z = log.head - log.foot
    run = math.hypot(x, z)
    cost = abs(log.head[1] - wanted) + 14 * max(log.head[1] - tallest, 0)
    cost += 6 * max(log.foot[1] - log.radius, 0) + 5 * max(rise - STEEPEST * run, 0)
    cost += tallest * (z < -2 * abs(x))  # pointing away, it would seem to stand on end
    # A log in front hides the flames, by its width and its height there.
    shares = SHARES[::4, None]
    across, up, out = (log.foot + (log.head - log.foot) * shares).T / tallest
    hidden = (
        np.clip(2.5 * out + 0.3, 0, 1) * np.exp(-2 * across**2) * np.minimum(3.5 * up, 1)
    ).mean()
    return float(cost + SCREENING * tallest * hidden * girth)


def _bundling(log: Log, others: list[Log]) -> float:
    """Scores how much a log seems to lie beside others, which would look like one slab."""
    if not others:
        return 0.0
    feet, heads, radii, _ = (np.array(part) for part in zip(*others, strict=True))
    apart = np.hypot(*(feet - log.foot).T[:2]) + np.hypot(*(heads - log.head).T[:2])
    return BUNDLING * float(np.exp(-((apart / (4 * (radii + log.radius))) ** 2)).sum())


def log_mesh(
    log: Log, pile_radius: float, char: float, pitch: float, random: np.random.Generator
) -> Mesh:
    """Builds the mesh of one log: round or split, bent, knotted, and burnt to a point."""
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
