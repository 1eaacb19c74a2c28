"""The system that moves sheets. It writes body, velocity and sheet.

Each particle carries two ghosts, which stand where its neighbours in the row and the column would.
The air moves all three, so the particle knows how its patch is stretched and reads no other.
"""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, floats, fma, load, some, where
from firesim.effect.air import Air
from firesim.effect.birth import Weave
from firesim.effect.clock import Clock
from firesim.effect.components import (
    ACROSS,
    ALONG,
    END,
    FLARE,
    PACE,
    POSITION,
    PREVIOUS,
    WAS_ACROSS,
    WAS_ALONG,
    Particles,
)
from firesim.effect.motion import Motion
from firesim.maths.curves import follow
from firesim.maths.elementary import exp
from firesim.maths.solids import Solids, expel
from firesim.maths.vector import load3, store3
from firesim.sim.draught import draught
from firesim.sim.forces import glide, in_space, weather
from firesim.sim.life import age_at, key_of, midstep, share_lived


@kernel
def drift(
    motion: Motion,
    weave: Weave,
    air: Air,
    solids: Solids,
    clock: Clock,
    particles: Particles,
    first_step: int,
    last_step: int,
    first: int,
    last: int,
) -> None:
    """dx/dt = own velocity + grip * air, by the midpoint rule. With drag, grip grows with age."""
    for row in range(first, last, LANES):
        key, sheet = key_of(particles, row), particles.sheet
        pace, end = load(particles.lifetime, PACE, row), load(particles.lifetime, END, row)
        place, own = load3(particles.body, POSITION, row), load3(particles.velocity, 0, row)
        across, along, flare = (
            load3(sheet, ACROSS, row),
            load3(sheet, ALONG, row),
            load3(sheet, FLARE, row),
        )
        previous, was_across, was_along = place, across, along
        for step in range(first_step, last_step + 1):
            previous, was_across, was_along = place, across, along
            age = age_at(particles, row, step)
            share = share_lived(age, end)
            if not some(share > 0.0):
                continue
            middle, time = midstep(clock, step % clock.period, age, share)
            seconds, life, lived = share * clock.tick, middle * pace, middle * clock.tick
            drag = follow(motion.drag, key, life)
            shift, after = glide(
                own, weather(motion, key, life, lived, time, place.y), drag, seconds
            )
            widening, flare = glide(flare, flare * 0.0, drag, seconds)
            lengthening = (after - own) * weave.row_time  # the ghost ahead is one row older
            own = after
            if air.blows:
                slip = exp(-drag * lived) if motion.drag.active else floats(0.0)
                grip = (1.0 - slip) * seconds
                here, beside, ahead = shift, widening, lengthening
                for stage in range(2):
                    gone = 0.5 if stage else 0.0
                    at, now = fma(here, gone, place), fma(seconds, gone - 0.5, time)
                    wind = draught(air, solids, at, now)
                    shear = draught(air, solids, at + fma(beside, gone, across), now) - wind
                    strain = draught(air, solids, at + fma(ahead, gone, along), now) - wind
                    here = in_space(motion, fma(wind, grip, shift))
                    beside = in_space(motion, fma(shear, grip, widening))
                    catching = wind * (drag * slip * seconds * weave.row_time)
                    ahead = in_space(motion, fma(strain, grip, lengthening + catching))
                shift, widening, lengthening = here, beside, ahead
            place, across, along = (
                place + in_space(motion, shift),
                across + widening,
                along + lengthening,
            )
            if air.blows and solids.count:
                place = where(share > 0.0, expel(solids, place), place)
        store3(particles.body, POSITION, row, place)
        store3(particles.body, PREVIOUS, row, previous)
        store3(particles.velocity, 0, row, own)
        store3(sheet, ACROSS, row, across)
        store3(sheet, ALONG, row, along)
        store3(sheet, WAS_ACROSS, row, was_across)
        store3(sheet, WAS_ALONG, row, was_along)
        store3(sheet, FLARE, row, flare)
