"""What the sprite sheet and the timeline strip share: one framing, and a canvas of tiles."""

import numpy as np

from firesim import pipeline
from firesim.job import pixel_values, shots
from firesim.job.products import Encoding, Product, Target
from firesim.job.recorders import Context, Entry, Frame, Recorder, write
from firesim.job.request import Size
from firesim.pipeline import Shot

MARGIN = 0.05  # of a tile's shorter side: room for the faint rim that fitting leaves out


class GridRecorder(Recorder):
    """Tiles in rows from the top left, all in one framing."""

    def __init__(
        self,
        product: Product,
        context: Context,
        times: list[float],
        tile: Size,
        *,
        fit: bool,
        gutter: int = 0,
    ) -> None:
        super().__init__(product, context)
        self.tile, self.gutter, self.count = tile, gutter, len(times)
        inner = Size(tile.width - 2 * gutter, tile.height - 2 * gutter)
        if fit:
            margin = round(MARGIN * min(inner))
            framing = pipeline.fit(context.preset, sorted(times), *inner, context.engine, margin)
        else:
            framing = shots.camera_framing(context.preset, inner)
        in_order = sorted(range(len(times)), key=times.__getitem__)
        self.shots = [(place, Shot(times[place], framing)) for place in in_order]
        self.canvases: dict[Encoding, np.ndarray] = {}

    def record(self, place: int, frame: Frame) -> None:
        width, height = self.product.size
        row, column = divmod(place, width // self.tile.width)
        top, left = row * self.tile.height + self.gutter, column * self.tile.width + self.gutter
        for target in self.product.targets:
            encoding, pixels = target.encoding, self.pixels(frame, target)
            if encoding not in self.canvases:
                shape = (height, width, *pixels.shape[2:])
                self.canvases[encoding] = np.full(
                    shape, pixel_values.rest_level(encoding), pixels.dtype
                )
            self.canvases[encoding][top : top + pixels.shape[0], left : left + pixels.shape[1]] = (
                pixels
            )

    def finish(self, target: Target) -> Entry:
        write(target, self.canvases[target.encoding], self.context.pool)
        return super().finish(target)
