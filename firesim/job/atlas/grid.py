"""Provides the canvas of tiles, in one framing, that the sprite sheet and the timeline share."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from firesim.job.pixel_values import rest_level
from firesim.job.products import Encoding, Product, Target
from firesim.job.recorders import Commit, Context, Entry, Frame, Recorder
from firesim.job.request import Size
from firesim.pipeline import Shot
from firesim.renderer.draw.camera import Framing
from firesim.sim.phases import Phase


class GridRecorder(Recorder):
    """Tiles in rows from the top left. What a framing leaves of its tile is the gutter."""

    def __init__(
        self,
        product: Product,
        context: Context,
        times: Sequence[float],
        tile: Size,
        framing: Framing,
        phases: Mapping[int, Phase] | None = None,
    ) -> None:
        super().__init__(product, context)
        self.zoom = zoom = context.preset.style.repeats
        self.tile, self.count = tile.times(zoom), len(times)
        width, height = Size(*framing[:2]).times(zoom)
        framing = framing._replace(width=width, height=height, zoom=framing.zoom * zoom)
        self.pixels_a_shot = width * height
        in_order = sorted(range(len(times)), key=times.__getitem__)
        self.shots = [
            (place, Shot(times[place], framing, phase=(phases or {}).get(place)))
            for place in in_order
        ]
        self.canvases: dict[Encoding, np.ndarray] = {}

    def record(self, place: int, frame: Frame) -> Commit:
        tiles = {target.encoding: self.pixels(frame, target) for target in self.product.targets}
        return partial(self.put, place, tiles)

    def put(self, place: int, tiles: Mapping[Encoding, np.ndarray]) -> None:
        for encoding, pixels in tiles.items():
            self._put(place, encoding, pixels)

    def _put(self, place: int, encoding: Encoding, pixels: np.ndarray) -> None:
        (width, height), (tall, wide, *channels) = self.product.size, pixels.shape
        if encoding not in self.canvases:
            shape = height, width, *channels
            self.canvases[encoding] = np.full(shape, rest_level(encoding), pixels.dtype)
        row, column = divmod(place, width // self.tile.width)
        gutter = (self.tile.width - wide) // 2
        top, left = row * self.tile.height + gutter, column * self.tile.width + gutter
        self.canvases[encoding][top : top + tall, left : left + wide] = pixels

    def finish(self, target: Target) -> Entry:
        self.save(target, self.canvases[target.encoding])
        return super().finish(target)
