"""A `logs` prop in; where each log lies, out.

Logs are dropped one at a time. A rod comes to rest on the edge of the upper convex hull of what
is beneath it that spans its middle, so every log touches two supports, and no two intersect.
"""

import math
from typing import NamedTuple

import numpy as np

from firesim.preset.prop import Prop

HEIGHT = 0.85  # of a pile, in radii
PROBES = 33  # along a log, for what is beneath it
NESTING = 0.8  # logs are not round, and settle closer than their radii would allow
TRIES = 7  # ways to drop each log, of which the best is kept
GOLDEN_TURN = 0.381966
STEEPEST = 1.25  # rise over run


class Log(NamedTuple):
    foot: np.ndarray  # the end that is further from the fire
    head: np.ndarray
    radius: float


def woodpile(prop: Prop, random: np.random.Generator) -> list[Log]:
    """In the prop's own frame. The thickest go in first, and the front is left more open."""
    half, count, (thin, thick) = prop.half_extent(HEIGHT), prop.piece_count, prop.thickness
    ranks = (np.arange(count) + random.uniform(0, 1, count)) / count
    radii = (thick + (thin - thick) * ranks**1.25) / 2
    radii = radii[np.argsort(np.arange(count) + random.normal(0, count / 7, count))]
    logs: list[Log] = []
    start = random.uniform()
    for number, radius in enumerate(radii.tolist()):
        lies = number < max(count // 6, 2)
        tried = []
        for _ in range(TRIES):
            bearing = math.tau * (start + number * GOLDEN_TURN + random.normal(0, 0.07))
            tried.append(_dropped(*_ends(random, bearing, lies, half.x, half.z), radius, logs))
        wanted = half.y * ((number + 1) / count) ** 0.5
        logs.append(min(tried, key=lambda log: _awkwardness(log, wanted, half.y, thick)))
    return logs


def _ends(
    random: np.random.Generator, bearing: float, lies: bool, wide: float, deep: float
) -> tuple[np.ndarray, np.ndarray]:
    """Seen from above. One that lies goes across the fire; the others point into it."""
    out = np.array([math.cos(bearing), math.sin(bearing)])
    aside = np.array([-out[1], out[0]])
    foot = out * random.uniform(0.7, 1.1)
    past = random.uniform(0.35, 0.7) if lies else random.uniform(-0.05, 0.3)
    head = aside * random.normal(0, 0.35 if lies else 0.2) - out * past
    return foot * (wide, deep), head * (wide, deep)


def _dropped(foot: np.ndarray, head: np.ndarray, radius: float, beneath: list[Log]) -> Log:
    shares = np.linspace(0, 1, PROBES)
    x, z = foot[:, None] + (head - foot)[:, None] * shares
    floor = np.full(PROBES, radius * NESTING)
    for log in beneath:
        other = log.foot[:, None] + (log.head - log.foot)[:, None] * shares
        room = ((radius + log.radius) * NESTING) ** 2
        room = room - (x[:, None] - other[0]) ** 2 - (z[:, None] - other[2]) ** 2
        tops = np.where(room > 0, other[1] + np.sqrt(np.abs(room)), 0)
        floor = np.maximum(floor, tops.max(axis=1))
    # Of all lines through one probe either side of its balance, the highest there is the hull's.
    balance = 0.4  # the head burns away, so the foot is the heavier end
    near, far = shares < balance, shares > balance
    slopes = (floor[far] - floor[near, None]) / (shares[far] - shares[near, None])
    heights = floor[near, None] + slopes * (balance - shares[near, None])
    slope, height = slopes.flat[heights.argmax()], heights.max()
    return Log(
        np.array([foot[0], height - slope * balance, foot[1]]),
        np.array([head[0], height + slope * (1 - balance), head[1]]),
        radius,
    )


def _awkwardness(log: Log, wanted: float, tallest: float, thickest: float) -> float:
    """Low for a log whose head is at the wanted height and whose foot is on the ground."""
    x, rise, z = log.head - log.foot
    run = math.hypot(x, z)
    cost = abs(log.head[1] - wanted) + 2 * max(log.head[1] - tallest, 0)
    cost += 2 * max(log.foot[1] - log.radius, 0) + 3 * max(rise - STEEPEST * run, 0)
    # A thick log that leans straight in from the front would hide the flames.
    return float(cost + 1.2 * tallest * max(-z / run, 0) ** 3 * (2 * log.radius / thickest) ** 2)
