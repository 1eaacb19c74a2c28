"""The system that fills the rows of new sheet particles: each row of a sheet takes every seat.

Nothing is jittered. Neighbours share their draws and vary only by smooth noise, or the sheet would
fray into fur.
"""

from firesim.backend.arguments import Columns
from firesim.backend.kernel import inline, kernel, subroutine
from firesim.backend.lanes import (
    LANES,
    Floats,
    Vec3,
    Words,
    floats,
    fma,
    gather,
    lane_numbers,
    maximum,
    sqrt,
    store,
    vec3,
    words,
)
from firesim.effect import seats as seat
from firesim.effect.air import Air
from firesim.effect.birth import Birth, Weave
from firesim.effect.clock import Clock
from firesim.effect.components import (
    ACROSS,
    ALONG,
    AREA,
    BORN,
    FLARE,
    LEAD,
    MOTTLE,
    ONSET,
    Particles,
)
from firesim.maths.curves import at_birth
from firesim.maths.elementary import clamp, cosine, exp, saturate, sine
from firesim.maths.random import descend, slot, uniform3
from firesim.maths.solids import Solids
from firesim.maths.vector import cross, gather3, length, store3, vector
from firesim.maths.waves import noise
from firesim.sim import origins as origin
from firesim.sim.bear import at_birth3, settle, tint
from firesim.sim.draught import draught
from firesim.sim.origins import Origins

PATCH = slot("patch")
WOBBLE_GRAIN = 0.45  # the line of birth wanders in longer waves than the other noises
LEVELS = 2.0  # the noise on lifetime is cut off here, which bounds how long a sheet lasts


@subroutine
def grain(weave: Weave, place: Vec3, time: Floats) -> Floats:
    return noise(weave.noise, place, time)


@inline
def seated(row: int, count: int) -> tuple[Words, Words]:
    """The sheet's row and the seat of each lane."""
    seats = lane_numbers() + row % count
    rows = words((floats(seats) + 0.5) / count)
    return rows + row // count, seats - rows * count


@kernel
def weave_rows(
    birth: Birth,
    weave: Weave,
    air: Air,
    solids: Solids,
    clock: Clock,
    seats: Columns,
    origins: Origins,
    particles: Particles,
    first: int,
    last: int,
) -> None:
    names, times, places = origins
    for row in range(first, last, LANES):
        line, chair = seated(row, seats.shape[1])
        held = gather(names, origin.KEY, line), gather(names, origin.KEY + 1, line)
        key = descend(held, words(gather(seats, seat.RING, chair)))
        time, edge = gather(times, origin.TIME, line), gather(seats, seat.EDGE, chair)
        step, turn = gather3(seats, seat.STEP, chair), gather3(seats, seat.TURN, chair)
        stagger = floats(gather(names, origin.NUMBER, line) & 1) * 0.5
        point = fma(step, stagger, gather3(seats, seat.POINT, chair))
        out = fma(turn, stagger, gather3(seats, seat.OUT, chair))

        # Each ring looks up the noise far from the others, and each use of it far from the rest.
        patch, apart = uniform3(key, PATCH) * 40.0, vec3(17.0, 5.0, 11.0)
        spot = fma(point, weave.grain, patch)
        across, along = step, step * 0.0
        if weave.wobble > 0.0:
            slow = spot * WOBBLE_GRAIN - apart
            here = grain(weave, slow, time) * weave.wobble
            beside = grain(weave, fma(step, weave.grain * WOBBLE_GRAIN, slow), time) * weave.wobble
            across += (out + turn) * beside - out * here
            along = out * (grain(weave, slow, time - weave.row_time) * weave.wobble - here)
            point = fma(out, here, point)
        ragged = maximum(grain(weave, fma(spot, 1.4, apart), time) + 1.0, 0.0) * weave.ragged
        mottle = exp(clamp(grain(weave, spot + apart * 2.0, time), -3.0, 3.0) * weave.mottle)

        # A fire catches in the middle first, and dies down there last.
        seconds = at_birth(birth.lifetime, key) * (1.0 - weave.taper * edge)
        vigour = saturate(gather(times, origin.VIGOUR, line) * 1.5 - 0.5 * edge)
        closing = gather(seats, seat.RADIUS, chair) * weave.close / maximum(seconds, 1e-6)
        seconds *= exp(clamp(grain(weave, spot, time), -LEVELS, LEVELS) * weave.tongues) * sqrt(
            vigour
        )

        speed, outward = at_birth(birth.speed, key), at_birth(birth.outward, key)
        opening = (
            speed * sine(floats(birth.half_spread))
            - closing
            + (outward if weave.own_line else outward * 0.0)
        )
        velocity = vector(birth.direction) * (speed * cosine(floats(birth.half_spread)))
        velocity += out * opening + gather3(seats, seat.AWAY, chair) * outward
        velocity += at_birth3(birth.velocity, key)
        place = point + at_birth3(birth.position, key)
        if places.shape[1]:
            carried = gather3(places, origin.VELOCITY, line)
            place += gather3(places, origin.PLACE, line)
            velocity = fma(carried, birth.inherit_velocity, velocity)
            along -= carried * weave.row_time
        along = fma(velocity, weave.row_time, along)
        if weave.gripped:
            along = fma(draught(air, solids, place, time), weave.row_time, along)

        depth = vec3(1.0, 1.0, 0.0 if birth.flat else 1.0)
        settle(birth, particles, row, key, place, velocity, seconds * clock.rate)
        store(particles.identity, BORN, row, gather(names, origin.BORN, line))
        store(particles.body, LEAD, row, gather(times, origin.LEAD, line))
        store3(particles.sheet, ACROSS, row, across * depth)
        store3(particles.sheet, ALONG, row, along * depth)
        store3(particles.sheet, FLARE, row, turn * opening * depth)
        store(particles.sheet, MOTTLE, row, mottle * saturate(vigour * 3.0))
        store(particles.sheet, ONSET, row, ragged)
        store(particles.sheet, AREA, row, length(cross(across, along)))
        if particles.tint.shape[1]:
            tint(birth, particles, row, key, gather3(places, origin.TINT, line))
