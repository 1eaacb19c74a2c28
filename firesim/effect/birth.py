"""Builds the records of how an emitter's particles start: time, place, speed and colour."""

import math
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, fma, minimum
from firesim.effect.look import Palette, palette
from firesim.effect.shapes import Region, SpawnPoints, region
from firesim.fields.color import smooth
from firesim.maths.curves import Track, Track3, track, track3
from firesim.maths.elementary import saturate, sine
from firesim.maths.vector import dot, frame, length, vector
from firesim.preset.emitter import ALWAYS, Emitter
from firesim.preset.schema import Preset
from firesim.preset.values import Span

WAYS = {"left": (1, 0, 0), "right": (-1, 0, 0), "top": (0, -1, 0), "bottom": (0, 1, 0)}
INSTANT = 1e-3  # seconds, in place of an `ignite` or a `die_down` of 0
# The front wobbles by this share of the shape's width, with these numbers of waves across it.
WAVE_HEIGHT, LONG_WAVES, SHORT_WAVES = 0.01, 7.0, 17.0

CATCHING, DYING = 0.3, 0.5  # shares of a site's time
SLOWEST_CATCH = 0.6  # seconds, for one that burns for long

CREEP = 1e-9  # the speed given to a particle born at rest, so that it keeps its direction


class Front(Record):
    """Gives the fire's strength at each place of a shape, as an ignition front crosses it.

    A place at share s of the way across ignites s * `seconds` late, and dies down s * `leaving`
    late:

        strength = min((t - s seconds) / ignite, (end - (1 - s) leaving - t) / die_down, 1)
    """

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


class SiteList(NamedTuple):
    """One entry for each site.

    All are simulated in one space and one air, each at its own `place`. What is born there is
    drawn in the site's pose, as a moving effect's particles are in the pose of their birth.
    """

    start: np.ndarray  # seconds
    stop: np.ndarray  # inf if it keeps burning
    phase: np.ndarray  # from 0 to 1: the share of its first birth that is owed at the start
    place: np.ndarray  # (3, sites), in the emitter's own space
    position: np.ndarray  # (3, sites): where that is in the scene
    scale: np.ndarray
    gain: np.ndarray  # multiplies a sheet's opacity

    def chosen(self, which: np.ndarray) -> "SiteList":
        return SiteList._make(column[..., which] for column in self)

    def strength(self, site: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """From 0 to 1, as each catches and dies down."""
        length, age = self.stop[site] - self.start[site], seconds - self.start[site]
        caught = smooth(age / np.minimum(length * CATCHING, SLOWEST_CATCH))
        strength: np.ndarray = caught * smooth((1 - age / length) / DYING)
        return strength

    def poses(self, site: np.ndarray) -> np.ndarray:
        """The columns of a `BirthPose`."""
        scale, poses = self.scale[site], np.zeros((12, len(site)), np.float32)
        poses[:3] = self.position[:, site] - self.place[:, site] * scale
        poses[3] = poses[5] = scale
        return poses


class Birth(Record):
    mortal: bool
    lifetime: Track  # seconds
    position: Track3
    region: Region
    sweep: Front
    direction: Triple
    front: Triple  # with the region's side, across the direction
    half_spread: float  # turns
    speed: Track
    keyed_speed: bool  # then each birth has its own range
    distance: Track
    distance_end: Track
    travels: bool  # from `distance` to `distance_end`
    outward: Track
    velocity: Track3
    inherit_velocity: float
    inherit_color: bool
    colors: Palette


def birth(emitter: Emitter, preset: Preset, points: SpawnPoints) -> Birth:
    mortal, (_, direction, front) = emitter.lifetime.high < math.inf, frame(emitter.direction)
    speed, final, _ = emitter.speed
    if final and speed == Span(0, 0):
        speed = Span(*[math.copysign(CREEP, final.middle)] * 2)
    colors = Emitter().color.start if "color" in emitter.keyframes else emitter.color.start
    return Birth(
        mortal=mortal,
        lifetime=track("lifetime", emitter.lifetime) if mortal else Track(),
        position=track3("position", emitter.position),
        region=region(emitter, preset.space == "2d"),
        sweep=swept_front(emitter, points),
        direction=direction,
        front=front,
        half_spread=emitter.spread / 720,
        speed=track("speed", speed),
        keyed_speed="speed" in emitter.keyframes,
        distance=track("distance", emitter.distance),
        distance_end=track("distance_end", emitter.distance_end or emitter.distance),
        travels=mortal and emitter.distance_end is not None,
        outward=track("outward", emitter.outward),
        velocity=track3("velocity", emitter.velocity),
        inherit_velocity=emitter.inherit_velocity,
        inherit_color=emitter.inherit_color and bool(emitter.parent),
        colors=palette(colors, preset.image.blend_space == "display"),
    )
