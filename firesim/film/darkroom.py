"""What the exposures of one run share: buffers, textures and backgrounds."""

from functools import cached_property

import numpy as np

from firesim.backend.threads import Pool
from firesim.draw.compose import Easel
from firesim.effect.compile import Effect
from firesim.film.backdrop import BLACK, backdrop
from firesim.raster.paint import Painter, blank_film
from firesim.raster.textures import textures


class Darkroom:
    def __init__(self, effect: Effect, pool: Pool) -> None:
        self.effect, self.pool, self.image = effect, pool, effect.preset.image
        self.display = self.image.blend_space == "display"
        self.easel = Easel(effect, pool)
        self.painter = pool.variant(Painter)(pool, textures(effect.atlases), self.display)
        self._films: dict[tuple[int, int], np.ndarray] = {}
        self._backdrops: dict[tuple[int, int, bool], np.ndarray] = {}

    @cached_property
    def tracer(self) -> Painter:
        """Paints numbers in place of colours: nothing is clipped, and sprites are only shapes."""
        shapes = list(self.effect.atlases)
        for source in self.effect.sources.values():
            if (texture := source.look.texture) >= 0:
                channels = shapes[texture][..., : 4 if source.look.covers else 3]
                shapes[texture] = channels.max(axis=3, keepdims=True).repeat(4, axis=3)
        return self.pool.variant(Painter)(self.pool, textures(shapes))

    def film(self, width: int, height: int) -> np.ndarray:
        if (width, height) not in self._films:
            self._films[width, height] = self.pool.variant(blank_film)(width, height)
        return self._films[width, height]

    def backdrop(self, width: int, height: int, black: bool) -> np.ndarray:
        if (width, height, black) not in self._backdrops:
            background = BLACK if black else self.image.background
            self._backdrops[width, height, black] = backdrop(
                background, width, height, self.display
            )
        return self._backdrops[width, height, black]
