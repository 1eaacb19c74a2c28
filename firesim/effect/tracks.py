"""Converts a preset's ranges, curves and keyed vectors into records that kernels evaluate."""

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, fma, vec3
from firesim.maths.curves import Track, at_birth, curve, follow
from firesim.maths.elementary import saturate, smooth, vector
from firesim.maths.random import Key, slot
from firesim.preset.keyframes import Keyframe, Keyframes
from firesim.preset.values import Curve, Span, Varying, VaryingVector, Vector, VectorSpan

LEVEL = ((0.0, 1.0),)
NOTHING = Span(0.0, 0.0)
Stretch = tuple[Keyframe[Vector], Keyframe[Vector]]


class Track3(Record):
    active: bool
    x: Track
    y: Track
    z: Track


def track(name: str, value: Varying | Span, scale: float = 1.0) -> Track:
    """Builds a track. `name` picks its random slot, so that a particle's tracks are independent."""
    start, end, over_life = value if isinstance(value, Varying) else (value, None, None)
    if start == NOTHING and end is None:
        return Track()
    last = end or NOTHING
    return Track(
        active=True,
        varies=start.low != start.high or end is not None or over_life is not None,
        has_end=end is not None,
        slot=slot(name),
        low=start.low * scale,
        width=(start.high - start.low) * scale,
        end_low=last.low * scale,
        end_width=(last.high - last.low) * scale,
        curve=curve(over_life or LEVEL),
    )


def track3(name: str, value: VaryingVector | VectorSpan) -> Track3:
    start, end, over_life = value if isinstance(value, VaryingVector) else (value, None, None)
    x, y, z = (
        track(f"{name}.{axis}", Varying(start[axis], end[axis] if end else None, over_life))
        for axis in range(3)
    )
    return Track3(active=x.active or y.active or z.active, x=x, y=y, z=z)


def steady(name: str, value: float, over_life: Curve | None) -> Track:
    """Builds a track that has the same value for every particle."""
    return track(name, Varying(Span(value, value), None, over_life))


@inline
def follow3(track: Track3, key: Key, life: Floats) -> Vec3:
    return vec3(follow(track.x, key, life), follow(track.y, key, life), follow(track.z, key, life))


@subroutine
def at_birth3(track: Track3, key: Key) -> Vec3:
    return vec3(at_birth(track.x, key), at_birth(track.y, key), at_birth(track.z, key))


class Ramp(Record):
    """How a keyed vector changes from one keyframe to the next."""

    active: bool  # whether it is ever other than zero
    changes: bool
    eases: bool
    start: Triple
    change: Triple
    began: float  # seconds
    pace: float  # the share of the change that a second makes


def stretch_at(value: Vector | Keyframes[Vector], seconds: float) -> Stretch:
    return value.around(seconds) if isinstance(value, Keyframes) else (Keyframe(0, value),) * 2


def ramp(stretch: Stretch, factor: float = 1.0) -> Ramp:
    (began, start, _), (ends, end, easing) = stretch
    change = Vector(*(last - first for first, last in zip(start, end, strict=True)))
    changes = any(change) and easing != "hold"
    return Ramp(
        active=any(start) or changes,
        changes=changes,
        eases=easing == "smooth",
        start=start.scaled(factor),
        change=change.scaled(factor),
        began=began,
        pace=1 / (ends - began) if changes else 0,
    )


@inline
def ramped(course: Ramp, time: Floats) -> Vec3:
    if not course.changes:
        return vector(course.start)
    share = saturate((time - course.began) * course.pace)
    return fma(
        vector(course.change), smooth(share) if course.eases else share, vector(course.start)
    )
