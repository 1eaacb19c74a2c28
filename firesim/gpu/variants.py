"""Which stage of the CPU's each of this package's stands in for."""

from contextlib import AbstractContextManager
from functools import partial

from firesim.backend.cuda.pool import Variants, gpu
from firesim.backend.threads import Pool
from firesim.draw.lighting import corners
from firesim.draw.shadows import optical_depths
from firesim.film.bloom import grow, shrink
from firesim.gpu import bloom, paint, shadows, world
from firesim.raster.paint import Painter, blank_film
from firesim.sim.world import World


def variants(pool: Pool) -> Variants:
    return {
        World: world.DeviceWorld,
        corners: partial(shadows.corners, pool),
        optical_depths: partial(shadows.optical_depths, pool),
        Painter: paint.DevicePainter,
        blank_film: partial(paint.blank_film, pool),
        shrink: partial(bloom.shrink, pool),
        grow: partial(bloom.grow, pool),
    }


def opened() -> AbstractContextManager[Pool]:
    return gpu(variants)
