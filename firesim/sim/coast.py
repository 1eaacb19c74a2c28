"""The system that moves particles which feel only weather and drag. It writes body and velocity.

`move` could do the same, but its loop is too large to keep a gang in registers.
"""

from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, fma, load, some
from firesim.effect.clock import Clock
from firesim.effect.components import PACE, POSITION, PREVIOUS, Particles
from firesim.effect.motion import Motion
from firesim.maths.curves import follow
from firesim.maths.vector import load3, store3
from firesim.sim.forces import glide, in_space, weather
from firesim.sim.life import age_at, end_of, key_of, midstep, share_lived


@kernel
def coast(
    motion: Motion,
    clock: Clock,
    particles: Particles,
    first_step: int,
    last_step: int,
    first: int,
    last: int,
) -> None:
    body = particles.body
    for step in range(first_step, last_step + 1):
        phase = step % clock.period
        for row in range(first, last, LANES):
            age = age_at(particles, row, step)
            share = share_lived(age, end_of(particles, row, motion.mortal))
            store3(body, PREVIOUS, row, load3(body, POSITION, row))
            if not some(share > 0.0):
                continue
            key, seconds = key_of(particles, row), share * clock.tick
            middle, time = midstep(clock, phase, age, share)
            life = middle * load(particles.lifetime, PACE, row)
            y = fma(load(particles.velocity, 1, row), seconds * 0.5, load(body, POSITION + 1, row))
            push = weather(motion, key, life, middle * clock.tick, time, y)
            drag = follow(motion.drag, key, life)
            # No time passes for the dead and the unborn, so they stay as they are.
            shift, after = glide(load3(particles.velocity, 0, row), push, drag, seconds)
            store3(body, POSITION, row, in_space(motion, load3(body, POSITION, row) + shift))
            store3(particles.velocity, 0, row, in_space(motion, after))
