"""Builds the record of how an emitter's particles start: lifetime, place, velocity and colour."""

import math

from firesim.backend.arguments import Record, Triple
from firesim.effect.colors import Palette, palette
from firesim.effect.shapes import Region, SpawnPoints, region
from firesim.effect.sweep import Front, swept_front
from firesim.effect.tracks import Track3, track, track3
from firesim.maths.curves import Track
from firesim.maths.elementary import frame
from firesim.preset.emitter import Emitter
from firesim.preset.schema import Preset
from firesim.preset.values import Span

CREEP = 1e-9  # the speed given to a particle born at rest, so that it keeps its direction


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
