"""Simulates flame sheets: particles born in rows, each drawn as a patch of one surface.

Each particle carries two ghosts, which stand where its neighbours in the row and the column would.
The air and the forces move all three, so it knows how its patch is stretched without reading
another particle. A fold seen edge on piles many patches into one line, which is what makes a flame
look crisp.
"""

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import subroutine
from firesim.backend.lanes import (
    Floats,
    Vec3,
)
from firesim.effect.system import Baking, Kind
from firesim.maths.random import Stream
from firesim.maths.waves import Waves, noise, octave, together

TONGUE_SIZE = 4  # in wavelengths of the other noises: how much of a flame flickers as one


class FlameSheet(Record):
    row_time: float  # seconds between rows; 0 for a burst
    keyed_rate: bool  # then that is the least, and each row has its own spacing
    burst: float  # its rows
    own_line: bool
    gripped: bool  # it moves with the air from birth, without drag
    taper: float
    close: float
    wobble: float
    tongues: float
    fray: float
    mottle: float
    ragged: float
    grain: float  # 1 / the noises' wavelength
    noise: Waves
    tear: float
    blurred: bool  # by `size`
    shutter: float
    flicker: float
    fire_flicker: Waves  # the same for every sheet in one flow
    tongue_flicker: Waves
    base: Triple  # from where that is looked up


def bake(baking: Baking) -> Kind | None:
    emitter, period = baking.emitter, baking.period
    if not (sheet := emitter.sheet):
        return None

    def flicker(stream: Stream, size: float) -> Waves:
        return together(
            octave(stream, size, 1, sheet.flicker_frequency, period) if sheet.flicker else []
        )

    noises = "wobble", "tongues", "fray", "mottle", "ragged", "flicker"
    record = FlameSheet(
        row_time=1 / emitter.rate if emitter.rate else 0,
        keyed_rate="rate" in emitter.keyframes,
        burst=emitter.burst.high,
        own_line=sheet.rings == 0,
        gripped=emitter.flow is not None and not baking.dynamics.forces.drag.active,
        grain=1 / sheet.noise_size,
        noise=together(octave(baking.stream("weave"), 1, 1, sheet.noise_frequency, period)),
        blurred="size" in emitter.stated,
        base=emitter.position.middle,
        fire_flicker=flicker(
            Stream(baking.preset.seed, f"flicker.{emitter.flow or baking.name}"), 1
        ),
        tongue_flicker=flicker(baking.stream("tongue"), sheet.noise_size * TONGUE_SIZE),
        **{name: getattr(sheet, name) for name in (*noises, "taper", "close", "tear", "shutter")},
    )
    return Kind(record, ("patch", "stretch") if record.burst else ("patch",), in_rows=True)


@subroutine
def noise_at(waves: Waves, place: Vec3, time: Floats) -> Floats:
    return noise(waves, place, time)
