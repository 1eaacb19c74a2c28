"""Carries particles with a fluid's air: through their drag, or exactly if they have none."""

from firesim.backend.arguments import Record, Triple
from firesim.backend.kernel import kernel
from firesim.backend.lanes import LANES, where
from firesim.effect.components import Particles, Velocity
from firesim.effect.forces import Dynamics, in_space
from firesim.fluid.grids import Cells, coarse_place, sample
from firesim.fluid.solver import COARSE
from firesim.maths.curves import follow
from firesim.maths.vector import vector
from firesim.sim.life import age_at, end_of, lived, share_lived


class Space(Record):
    corner: Triple  # in units
    cell: float
    rate: float


@kernel
def blow(
    space: Space,
    air: Cells,
    dynamics: Dynamics,
    number: int,
    particles: Particles,
    lent: Velocity,
    first: int,
    last: int,
) -> None:
    """Gives the kick that drag would in a step, or else lends the air's whole velocity."""
    forces, clock, own = dynamics.forces, dynamics.clock, particles.velocity.own
    for row in range(first, last, LANES):
        place = (particles.body.position[row] - vector(space.corner)) / space.cell
        wind = in_space(
            forces, sample(air, coarse_place(place, COARSE))[0] * (space.cell * space.rate)
        )
        age = age_at(particles, row, number)
        share = share_lived(age, end_of(particles, row))
        if forces.drag.active:
            step = lived(clock, number % clock.period, particles, row, age, share)
            own[row] = own[row] + wind * (follow(forces.drag, step.key, step.life) * step.seconds)
        else:
            lent.own[row] = where(share > 0.0, wind, 0.0)
            own[row] = own[row] + lent.own[row]
