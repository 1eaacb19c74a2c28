"""Gives the velocity of a `[flow]` table's air at any place and time, by a stateless formula."""

import math

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, fma, maximum, minimum, sqrt, vec3, where
from firesim.maths.curves import Ramp, ramp, ramped, stretch_at
from firesim.maths.elementary import exp, saturate, sine
from firesim.maths.random import Stream
from firesim.maths.solids import Solid, Solids, surface
from firesim.maths.vector import dot, frame, length, vector
from firesim.maths.waves import Waves, curl, octave, together
from firesim.preset.schema import Flow
from firesim.preset.values import periodic

PUFF_LAG = 1.4  # a squeeze climbs this many times slower than the gas
STEADY = 2  # how much more a steady turn counts as strain than eddies do, whose errors cancel


class Air(Record):
    blows: bool
    base: Triple
    aimed: bool  # otherwise the next three are x, y and z
    side: Triple
    up: Triple
    front: Triple
    rise: float
    lift: float
    top_speed: float
    climb: float  # the height at which the gas reaches its top speed
    slowest: float  # stands in for a speed of 0 in divisions
    pull: float
    puff: float
    puff_frequency: float
    swirl: float  # radians a second
    swirl_radius: float
    height: float
    wind: Ramp
    breeze: Ramp  # of `adjust.wind`, which builds up over a height of its own
    breeze_height: float
    head_start: float  # how much of that lies below the base
    calm: float
    eddy_speed: float  # turns travel time into the height at which eddies are looked up
    eddy_squash: float  # the same for the height itself, in air that does not rise
    eddies: Waves
    roll_speed: float
    roll_radius: float
    roll_rise: float
    roll_growth: float
    strain: float  # about how fast it turns and stretches what it carries, in radians a second


def air(flow: Flow, stream: Stream, period: float | None) -> Air:
    rise, typical = min(flow.rise, flow.top_speed), flow.speed_at_height
    eddy_speed = typical / flow.stretch
    waves = [
        wave
        for eddy in flow.eddies
        for wave in octave(
            stream, eddy.size, eddy.speed, eddy.churn, period, eddy.carry * eddy_speed
        )
    ]
    roll, (side, up, front) = flow.roll, frame(flow.direction)
    stirring = math.tau * math.hypot(*(eddy.speed / eddy.size for eddy in flow.eddies))
    turning = abs(math.radians(flow.swirl)) + (abs(roll.speed) / roll.radius if roll else 0)
    return Air(
        blows=True,
        base=flow.position,
        aimed=flow.direction.y != 1,
        side=side,
        up=up,
        front=front,
        rise=rise,
        lift=flow.lift,
        top_speed=flow.top_speed,
        climb=min((flow.top_speed**2 - rise**2) / (2 * flow.lift), 1e18) if flow.lift else 1e18,
        slowest=max(0.1 * typical, 1e-9),
        pull=flow.pull,
        puff=flow.puff,
        puff_frequency=periodic(flow.puff_frequency, period),
        swirl=math.radians(flow.swirl),
        swirl_radius=flow.swirl_radius,
        height=flow.height,
        wind=ramp(stretch_at(flow.wind, 0)),
        calm=flow.calm,
        eddy_speed=eddy_speed,
        eddy_squash=0 if typical else 1 / flow.stretch,
        eddies=together(waves),
        roll_speed=roll.speed if roll else 0,
        roll_radius=roll.radius if roll else 1,
        roll_rise=roll.rise if roll else 0,
        roll_growth=roll.growth if roll else 0,
        strain=stirring + STEADY * turning,
    )


@subroutine
def flow_velocity(air: Air, solids: Solids, place: Vec3, time: Floats) -> Vec3:
    """The gas rises at w = sqrt(rise^2 + 2 lift y), and is drawn in by pull (dw/dy) / 2.

    Eddies are looked up by the gas's travel time rather than its height, so they rise with it and
    lengthen as it speeds up.
    """
    offset = from_base(air, place)
    height = maximum(offset.y, 0.0)
    climbed = minimum(height, air.climb)
    speed = sqrt(fma(climbed, 2.0 * air.lift, air.rise * air.rise))
    slowness = 1.0 / maximum(speed, air.slowest)
    travel = fma(
        offset.y - climbed, slowness, climbed * 2.0 / maximum(speed + air.rise, air.slowest)
    )
    squeeze = where(height < air.climb, slowness * (0.5 * air.pull * air.lift), 0.0)
    if air.puff > 0.0:
        squeeze = fma(sine(fma(travel, -PUFF_LAG, time) * air.puff_frequency), air.puff, squeeze)
    risen = saturate(height * (1.0 / air.height))
    velocity = vec3(-offset.x * squeeze, speed, -offset.z * squeeze)
    if not air.aimed:
        velocity = blown(air, velocity, height, ramped(air.wind, time), ramped(air.breeze, time))
    level = fma(travel, air.eddy_speed, offset.y * air.eddy_squash)
    eddies = curl(air.eddies, vec3(offset.x, level, offset.z), time)
    velocity = fma(eddies, fma(risen, 1.0 - air.calm, air.calm), velocity)
    if air.swirl != 0.0 or air.roll_speed != 0.0 or air.aimed or solids.parting:
        return deflected(air, solids, place, time, velocity)
    return velocity


@subroutine
def deflected(air: Air, solids: Solids, place: Vec3, time: Floats, velocity: Vec3) -> Vec3:
    """Adds swirl and roll, rotates to the world's axes, and steers around the solids."""
    offset = from_base(air, place)
    if air.swirl != 0.0:
        velocity += swirl(air, offset)
    if air.roll_speed != 0.0:
        velocity += roll(air, offset, time)
    if air.aimed:
        velocity = (
            fma(vector(air.side), velocity.x, vector(air.up) * velocity.y)
            + vector(air.front) * velocity.z
        )
        height = maximum(offset.y, 0.0)
        velocity = blown(air, velocity, height, ramped(air.wind, time), ramped(air.breeze, time))
    if solids.parting:
        velocity = parted(air, solids, place, velocity)
    return velocity


@inline
def from_base(air: Air, place: Vec3) -> Vec3:
    """Converts a place to the flow's own space, in which the gas rises along y."""
    offset = place - vector(air.base)
    if air.aimed:
        side, up, front = vector(air.side), vector(air.up), vector(air.front)
        offset = vec3(dot(offset, side), dot(offset, up), dot(offset, front))
    return offset


@inline
def blown(air: Air, velocity: Vec3, height: Floats, wind: Vec3, breeze: Vec3) -> Vec3:
    velocity = fma(wind, saturate(height * (1.0 / air.height)), velocity)
    if air.breeze_height > 0.0:
        felt = saturate((height + air.head_start) * (1.0 / air.breeze_height))
        velocity = fma(breeze, felt, velocity)
    return velocity


@inline
def swirl(air: Air, offset: Vec3) -> Vec3:
    """Gives a rotation that is rigid near the axis, and a free vortex far from it."""
    distance = fma(offset.x, offset.x, offset.z * offset.z) / (air.swirl_radius * air.swirl_radius)
    return vec3(offset.z, 0.0, -offset.x) * (air.swirl / (1.0 + distance))


@inline
def roll(air: Air, offset: Vec3, time: Floats) -> Vec3:
    """Gives a vortex ring from the stream function r^2 exp(-(r^2 + y^2) / R^2): no divergence."""
    inverse = 1.0 / fma(time, air.roll_growth, air.roll_radius)
    x, y, z = offset.x * inverse, fma(time, -air.roll_rise, offset.y) * inverse, offset.z * inverse
    across = fma(x, x, z * z)
    return vec3(x * y, 1.0 - across, z * y) * (exp(-fma(y, y, across)) * air.roll_speed)


@inline
def is_below(air: Air, solid: Solid) -> bool:
    x, y = solid.centre[0] - air.base[0], solid.centre[1] - air.base[1]
    height: float = x * air.up[0] + y * air.up[1] + (solid.centre[2] - air.base[2]) * air.up[2]
    return height < 0.0


@inline
def parted(air: Air, solids: Solids, place: Vec3, velocity: Vec3) -> Vec3:
    """Potential flow past a sphere, taken along each solid's own normals.

    That alone would pile gas up against a flat face, so there it is turned towards the edges.
    Air closes in behind a round solid, unless that lies below its base. It leaves any other
    freely, so a fire can stand on one.
    """
    for index in range(solids.parting):
        solid = solids.each[index]
        distance, normal = surface(solid, place)
        closeness = solid.girth / (solid.girth + maximum(distance, 0.0))
        stopped = dot(velocity, normal) * (closeness * closeness * closeness)
        if solid.is_plane or solid.radius == 0.0 or is_below(air, solid):
            stopped = minimum(stopped, 0.0)
        aside = place - vector(air.base if solid.is_plane else solid.centre)
        aside -= normal * dot(aside, normal)
        spread = maximum(-stopped, 0.0) / (length(aside) + 0.2 * solid.girth)
        velocity += aside * spread - normal * stopped
    return velocity
