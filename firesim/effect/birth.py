"""An emitter in, the record of how its particles start out."""

import math

from firesim.backend.arguments import Record, Triple
from firesim.effect.colors import Palette, palette
from firesim.effect.frames import frame
from firesim.effect.seats import round_plane
from firesim.effect.tracks import Track3, track, track3
from firesim.maths.curves import Track
from firesim.maths.random import Stream
from firesim.maths.waves import Waves, octave, together
from firesim.preset.emitter import Emitter, Sheet
from firesim.preset.schema import Preset
from firesim.preset.values import Span

POINT, LINE, BOX, DISC, RING, SPHERE, CONE, SEATED = range(8)
SHAPES = {
    "point": POINT,
    "line": LINE,
    "box": BOX,
    "disc": DISC,
    "ring": RING,
    "sphere": SPHERE,
    "cone": CONE,
}
CREEP = 1e-9  # one that starts at rest has this speed, to remember which way it is to speed up


class Birth(Record):
    flat: bool
    mortal: bool
    lifetime: Track  # seconds
    position: Track3
    shape: int
    radius: float
    extent: Triple
    plane_x: Triple  # of round shapes
    plane_y: Triple
    side: Triple
    direction: Triple
    front: Triple
    half_spread: float  # turns
    speed: Track
    distance: Track
    distance_end: Track
    travels: bool  # from `distance` to `distance_end`
    outward: Track
    velocity: Track3
    inherit_velocity: float
    inherit_color: bool
    colors: Palette
    trail_samples: int


class Weave(Record):
    """What a sheet adds to `Birth`."""

    row_time: float
    own_line: bool
    gripped: bool  # it moves with the air from birth, without drag
    taper: float
    close: float
    wobble: float
    tongues: float
    mottle: float
    ragged: float
    grain: float  # 1 / the noises' wavelength
    noise: Waves


def birth(emitter: Emitter, preset: Preset, trail_samples: int) -> Birth:
    flat, mortal = preset.space == "2d", emitter.lifetime.high < math.inf
    side, direction, front = frame(emitter.direction)
    plane_x, plane_y = round_plane(direction, flat)
    speed, final, _ = emitter.speed
    if final and speed == Span(0, 0):
        speed = Span(*[math.copysign(CREEP, final.middle)] * 2)
    return Birth(
        flat=flat,
        mortal=mortal,
        lifetime=track("lifetime", emitter.lifetime) if mortal else Track(),
        position=track3("position", emitter.position),
        shape=SHAPES.get(emitter.shape, SEATED),
        radius=emitter.radius,
        extent=emitter.extent,
        plane_x=plane_x,
        plane_y=plane_y,
        side=side,
        direction=direction,
        front=front,
        half_spread=emitter.spread / 720,
        speed=track("speed", speed),
        distance=track("distance", emitter.distance),
        distance_end=track("distance_end", emitter.distance_end or emitter.distance),
        travels=mortal and emitter.distance_end is not None,
        outward=track("outward", emitter.outward),
        velocity=track3("velocity", emitter.velocity),
        inherit_velocity=emitter.inherit_velocity,
        inherit_color=emitter.inherit_color and bool(emitter.parent),
        colors=palette(emitter.color.start, preset.image.blend_space == "display"),
        trail_samples=trail_samples,
    )


def weave(emitter: Emitter, sheet: Sheet, stream: Stream, period: float | None) -> Weave:
    return Weave(
        row_time=1 / emitter.rate,
        own_line=sheet.rings == 0,
        gripped=emitter.flow is not None and not track("drag", emitter.drag).active,
        taper=sheet.taper,
        close=sheet.close,
        wobble=sheet.wobble,
        tongues=sheet.tongues,
        mottle=sheet.mottle,
        ragged=sheet.ragged,
        grain=1 / sheet.noise_size,
        noise=together(octave(stream, 1, 1, sheet.noise_frequency, period)),
    )
