"""Who a particle is and how old, for kernels. Ages are in steps."""

from firesim.backend.kernel import inline, subroutine
from firesim.backend.lanes import Floats, Vec3, floats, fma, load, maximum, minimum, vec3, where
from firesim.effect.clock import Clock
from firesim.effect.colors import Palette
from firesim.effect.components import BORN, END, KEY, LEAD, Particles
from firesim.maths.elementary import saturate
from firesim.maths.random import Key, slot, uniform, uniform3

FOREVER = 1e30
COLOR, COLOR_END = slot("color"), slot("color_end")


@inline
def key_of(particles: Particles, row: int) -> Key:
    return load(particles.identity, KEY, row), load(particles.identity, KEY + 1, row)


@inline
def age_at(particles: Particles, row: int, step: int) -> Floats:
    """At the end of `step`. It is negative before birth, and goes on rising after death."""
    return floats(step - load(particles.identity, BORN, row)) + load(particles.body, LEAD, row)


@inline
def end_of(particles: Particles, row: int, mortal: bool) -> Floats:
    return load(particles.lifetime, END, row) if mortal else floats(FOREVER)


@inline
def share_lived(age: Floats, end: Floats) -> Floats:
    """How much of the step that ends at `age` lies between birth and death."""
    return maximum(minimum(age, 1.0) - maximum(age - end, 0.0), 0.0)


@inline
def midstep(clock: Clock, phase: int, age: Floats, share: Floats) -> tuple[Floats, Floats]:
    """The age and the time halfway through what was lived of step `phase` of the period."""
    middle = fma(share, 0.5, maximum(age - 1.0, 0.0))
    return middle, (floats(phase) - (age - middle)) * clock.tick


@subroutine
def picked(colors: Palette, key: Key, address: int) -> tuple[Vec3, Floats]:
    """A particle's own colour and alpha. A range may overhang 0 to 1, and a draw may not."""
    color, alpha = vec3(0.0, 0.0, 0.0), floats(0.0)
    choice = uniform(key, address) * colors.count
    shares, alpha_share = uniform3(key, address + 1), uniform(key, address + 4)
    for index in range(colors.count):
        at, table = 8 * index, colors.entries
        low = vec3(table[at], table[at + 1], table[at + 2])
        drawn = fma(shares, vec3(table[at + 4], table[at + 5], table[at + 6]), low)
        color = where(choice >= index, drawn, color)
        alpha = where(choice >= index, fma(alpha_share, table[at + 7], table[at + 3]), alpha)
    return vec3(saturate(color.x), saturate(color.y), saturate(color.z)), saturate(alpha)
