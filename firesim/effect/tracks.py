"""A preset's ranges and curves in, the tracks that kernels follow out."""

from firesim.backend.arguments import Record
from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, vec3
from firesim.maths.curves import Track, at_birth, curve, follow
from firesim.maths.random import Key, slot
from firesim.preset.values import Curve, Span, Varying, VaryingVector, VectorSpan

LEVEL = ((0.0, 1.0),)
NOTHING = Span(0.0, 0.0)


class Track3(Record):
    active: bool
    x: Track
    y: Track
    z: Track


def track(name: str, value: Varying | Span, scale: float = 1.0) -> Track:
    """`name` picks the random slot, so tracks of one particle are independent."""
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
    """The same for every particle."""
    return track(name, Varying(Span(value, value), None, over_life))


@inline
def follow3(track: Track3, key: Key, life: Floats) -> Vec3:
    return vec3(follow(track.x, key, life), follow(track.y, key, life), follow(track.z, key, life))


@subroutine
def at_birth3(track: Track3, key: Key) -> Vec3:
    return vec3(at_birth(track.x, key), at_birth(track.y, key), at_birth(track.z, key))
