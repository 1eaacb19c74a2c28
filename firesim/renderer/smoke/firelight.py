"""Casts a fluid's firelight and shadow on what is around it."""

from collections.abc import Sequence

import numpy as np

from firesim.backend.threads import Pool
from firesim.fluid.history import Volume
from firesim.preset.lineage import feeders
from firesim.renderer.draw.compose import Drawing, LightSamples
from firesim.renderer.smoke.march import fire_of, flame_color

ESCAPING = 0.06  # the share of the glow within the smoke that gets out


def add_firelight(drawing: Drawing, volumes: Sequence[Volume], pool: Pool) -> None:
    """Gives each fluid's glow to the first of its feeders, as if that one's particles shone."""
    for volume in volumes:
        name = volume.part.prefix + next(iter(feeders(volume.part.preset)))
        if name in drawing.lists:
            places, areas = volume.glow(pool)
            powers = np.outer(flame_color(fire_of(volume.part.preset)) * ESCAPING, areas)
            columns = pool.arrays.asarray(np.concatenate([places, powers]), np.float32)
            drawing.lists[name] = drawing.lists[name]._replace(lights=LightSamples(columns))
