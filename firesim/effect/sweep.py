"""Gives the fire's strength at each place of a shape, as an ignition front crosses it.

A place at share s of the way across ignites s * `seconds` late, and dies down s * `leaving` late:

    strength = min((t - s seconds) / ignite, (end - (1 - s) leaving - t) / die_down, 1)
"""

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, fma, minimum
from firesim.effect.shapes import SpawnPoints
from firesim.maths.elementary import dot, length, saturate, sine, vector
from firesim.preset.emitter import ALWAYS, Emitter

WAYS = {"left": (1, 0, 0), "right": (-1, 0, 0), "top": (0, -1, 0), "bottom": (0, 1, 0)}
INSTANT = 1e-3  # seconds, in place of an `ignite` or a `die_down` of 0
# The front wobbles by this share of the shape's width, with these numbers of waves across it.
WAVE_HEIGHT, LONG_WAVES, SHORT_WAVES = 0.01, 7.0, 17.0


class Front(Record):
    crosses: bool
    centre: Triple
    way: Triple  # of unit length; none for a front that spreads from the centre
    radial: float  # 1 if it spreads from the centre, else 0
    pace: float  # 1 / the distance that it crosses
    seconds: float
    leaving: float
    ignite: float
    die_down: float
    end: float  # seconds from the emitter's start until the last place stops


def swept_front(emitter: Emitter, points: SpawnPoints) -> Front:
    if not (sweep := emitter.sweep):
        return Front()
    way, centre = np.array(WAYS.get(sweep.side, (0, 0, 0))), np.zeros(3)
    if len(points) > 1:
        centre = (points.start.min(axis=1) + points.start.max(axis=1)) / 2
        offsets = points.start.T - centre
    else:  # a shape with a closed form
        offsets = np.vstack([np.multiply(emitter.extent, 0.5), emitter.radius * np.eye(3)])
    reach = 2 * np.abs(offsets @ way) if way.any() else np.linalg.norm(offsets, axis=1)
    return Front(
        crosses=True,
        centre=centre,
        way=way,
        radial=float(not way.any()),
        pace=1 / (reach.max() or 1),
        seconds=sweep.seconds,
        leaving=sweep.leaving,
        ignite=emitter.ignite or INSTANT,
        die_down=emitter.die_down or INSTANT,
        end=ALWAYS if emitter.stop is None else emitter.stop - emitter.start,
    )


@inline
def strength_at(front: Front, place: Vec3, elapsed: Floats) -> Floats:
    """`place` counts from the shape's origin, and `elapsed` from the emitter's start."""
    offset, way = (place - vector(front.centre)) * front.pace, vector(front.way)
    along = dot(offset, way)
    across = offset.x + offset.y - along * (way.x + way.y)
    share = along + fma(length(offset) - 0.5, front.radial, 0.5)
    share = saturate(
        fma(sine(across * LONG_WAVES) + sine(across * SHORT_WAVES), WAVE_HEIGHT, share)
    )
    lit = (elapsed - share * front.seconds) / front.ignite
    left = (front.end - (1.0 - share) * front.leaving - elapsed) / front.die_down
    return saturate(minimum(lit, left))
