"""Maps each CPU stage that has a GPU replacement to that replacement."""

from contextlib import AbstractContextManager
from functools import partial

from firesim.backend.cuda.pool import Variants, gpu
from firesim.backend.threads import Pool
from firesim.gpu import develop, paint, shadows, world
from firesim.renderer.draw.lighting import moments
from firesim.renderer.draw.shadows import bounds, optical_depths
from firesim.renderer.film import bloom, spans
from firesim.renderer.raster.film import aligned_zeros
from firesim.renderer.raster.paint import Painter
from firesim.sim.world import World


def variants(pool: Pool) -> Variants:
    return {
        World: world.DeviceWorld,
        moments: partial(shadows.moments, pool),
        bounds: partial(shadows.bounds, pool),
        optical_depths: partial(shadows.optical_depths, pool),
        Painter: paint.DevicePainter,
        aligned_zeros: lambda *shape: pool.arrays.zeros(shape, "float32"),
        bloom.shrink: develop.shrink,
        bloom.grow: develop.grow,
        spans.develop: develop.develop,
    }


def opened() -> AbstractContextManager[Pool]:
    return gpu(variants)
