"""What the sprite sheet and the timeline strip share: a canvas of tiles, in one framing."""

from collections.abc import Mapping, Sequence

import numpy as np

from firesim.job.pixel_values import rest_level
from firesim.job.products import Encoding, Product, Target
from firesim.job.recorders import Context, Entry, Frame, Recorder, write
from firesim.job.request import Size
from firesim.pipeline import Framing, Shot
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
        in_order = sorted(range(len(times)), key=times.__getitem__)
        self.shots = [
            (place, Shot(times[place], framing, phase=(phases or {}).get(place)))
            for place in in_order
        ]
        self.canvases: dict[Encoding, np.ndarray] = {}

    def record(self, place: int, frame: Frame) -> None:
        for target in self.product.targets:
            self.put(place, target.encoding, self.pixels(frame, target))

    def put(self, place: int, encoding: Encoding, pixels: np.ndarray) -> None:
        (width, height), (tall, wide, *channels) = self.product.size, pixels.shape
        if encoding not in self.canvases:
            shape = height, width, *channels
            self.canvases[encoding] = np.full(shape, rest_level(encoding), pixels.dtype)
        row, column = divmod(place, width // self.tile.width)
        gutter = (self.tile.width - wide) // 2
        top, left = row * self.tile.height + gutter, column * self.tile.width + gutter
        self.canvases[encoding][top : top + tall, left : left + wide] = pixels

    def finish(self, target: Target) -> Entry:
        write(target, self.canvases[target.encoding], self.context.pool)
        return super().finish(target)
