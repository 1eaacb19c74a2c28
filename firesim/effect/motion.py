"""An emitter in, the record of the forces on its particles out. Angles become turns."""

import math

from firesim.backend.arguments import Record, Triple
from firesim.effect.clock import NEVER, Clock
from firesim.effect.components import MOST_TRAIL_SAMPLES
from firesim.effect.tracks import Track3, steady, track, track3
from firesim.maths.curves import Track
from firesim.preset.emitter import Emitter
from firesim.preset.resolve.looping import periodic

PASS, BOUNCE, STICK, DIE = range(4)


class Trail(Record):
    """A place is kept every `stride` steps, in a ring of `samples`."""

    samples: int
    stride: int
    steps: float  # its length
    taper: float


class Motion(Record):
    flat: bool
    mortal: bool
    coasts: bool  # it feels only the weather and drag
    gravity: Track
    buoyancy: Track
    wind: Track3
    sway: Track
    sway_frequency: float
    sway_number: float  # turns per unit of height
    sway_phase: float
    turbulence: Track3
    turbulence_frequency: float
    zigzag: float
    drag: Track
    speed: Track
    turn: Track
    central: bool  # any of the next five but `vortex`, which is no acceleration
    radial: Track
    tangential: Track
    centripetal: Track
    attraction: Track
    vortex: Track
    reach: float
    centre: Triple
    axis: Triple
    collide: int
    bounce: Track
    friction: float
    trail: Trail


def trail(emitter: Emitter, clock: Clock) -> Trail:
    if not emitter.trail:
        return Trail(samples=0, stride=1, steps=0.0, taper=0.0)
    steps = emitter.trail * clock.rate
    stride = math.ceil((steps + 1) / (MOST_TRAIL_SAMPLES - 1))
    while clock.period != NEVER and clock.period % stride and stride % clock.period:
        stride += 1  # so that each time round a loop keeps the same places
    samples = math.ceil((steps + 1) / stride) + 1
    return Trail(samples=samples, stride=stride, steps=steps, taper=emitter.trail_taper)


def motion(emitter: Emitter, flat: bool, clock: Clock, period: float | None) -> Motion:
    sway = emitter.sway
    cut_short = emitter.collide == "die" or emitter.ignite > 0 or emitter.die_down > 0
    central = {
        name: track(name, getattr(emitter, name))
        for name in ("radial", "tangential", "centripetal", "attraction")
    }
    turn, vortex = (track(name, getattr(emitter, name), 1 / 360) for name in ("turn", "vortex"))
    speed = track("speed", emitter.speed)
    steered = any(force.active for force in (*central.values(), turn, vortex))
    steered |= speed.has_end or emitter.speed.over_life is not None or emitter.zigzag > 0
    return Motion(
        flat=flat,
        coasts=not (steered or emitter.flow or emitter.collide or emitter.trail),
        mortal=emitter.lifetime.high < math.inf or cut_short,
        gravity=track("gravity", emitter.gravity),
        buoyancy=track("buoyancy", emitter.buoyancy),
        wind=track3("wind", emitter.wind),
        sway=steady("sway", sway.strength, emitter.sway_over_life),
        sway_frequency=periodic(sway.frequency, period),
        sway_number=1 / sway.wavelength if abs(sway.wavelength) > 1e-9 else 0,
        sway_phase=sway.phase / 360,
        turbulence=track3("turbulence", emitter.turbulence),
        turbulence_frequency=emitter.turbulence_frequency,
        zigzag=emitter.zigzag,
        drag=track("drag", emitter.drag),
        speed=speed,
        turn=turn,
        central=any(force.active for force in central.values()),
        **central,
        vortex=vortex,
        reach=emitter.reach,
        centre=emitter.center or emitter.position.middle,
        axis=emitter.axis or ((0, 0, 1) if flat else (0, 1, 0)),
        collide=[None, "bounce", "stick", "die"].index(emitter.collide),
        bounce=track("bounce", emitter.bounce),
        friction=emitter.friction,
        trail=trail(emitter, clock),
    )
