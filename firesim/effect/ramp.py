"""A vector, keyed or not, in; the record of its course from one keyframe to the next out."""

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import inline
from firesim.backend.lanes import Floats, Vec3, fma
from firesim.maths.elementary import saturate, smooth
from firesim.maths.vector import vector
from firesim.preset.keyframes import Keyframe, Keyframes
from firesim.preset.values import Vector

Stretch = tuple[Keyframe[Vector], Keyframe[Vector]]


class Ramp(Record):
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
