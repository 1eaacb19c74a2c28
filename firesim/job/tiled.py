"""Recorders that lay many moments out in one picture: the timeline strip and the sprite sheet."""

from pathlib import Path

import numpy as np

from firesim import pipeline
from firesim.job import pixel_values, shots, timing
from firesim.job.plan import sidecars
from firesim.job.products import Encoding, Product, Target
from firesim.job.recorders import Context, Entry, Frame, Recorder, write
from firesim.job.request import Sheet, Size, Strip
from firesim.pipeline import Shot

SEPARATOR_SRGB, SEPARATOR_LINEAR = 0.25, 0.05  # the same dark grey
MARGIN = 0.05  # of a tile's shorter side: room for the faint rim that fitting leaves out
VISIBLE = 32  # alpha, of 255, above which a pixel on a cell's edge shows the cut
STRAY = 0.04  # the share of one edge that embers may cross without a warning


class TiledRecorder(Recorder):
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


class StripRecorder(TiledRecorder):
    def __init__(self, product: Product, context: Context, strip: Strip) -> None:
        times = timing.panel_times(context.preset, strip, shots.still_time(context.preset))
        if not strip.times and not any(times):
            context.note("the still is at 0 s, so every panel is too. Give --at or --times.")
        super().__init__(product, context, times, strip.panel, fit=strip.fit)
        self.counted = len(times) - 1

    def finish(self, target: Target) -> Entry:
        encoding, step = target.encoding, self.tile.width
        separators = self.canvases[encoding][:, step::step]  # the first column of each later panel
        full = 1 if encoding.linear else 2**encoding.bits - 1
        separators[..., :3] = SEPARATOR_LINEAR if encoding.linear else round(SEPARATOR_SRGB * full)
        separators[..., 3:] = full
        return super().finish(target)


class SheetRecorder(TiledRecorder):
    def __init__(self, product: Product, context: Context, sheet: Sheet) -> None:
        times = list(shots.frame_times(context.preset, product.clip))
        super().__init__(product, context, times, sheet.cell, fit=sheet.fit, gutter=sheet.gutter)
        self.sheet = sheet
        self.pivot = (0.0, 0.0)

    def record(self, place: int, frame: Frame) -> None:
        super().record(place, frame)
        if place == 0:
            x, y = frame.exposure.origin()
            self.pivot = (x + self.gutter, y + self.gutter)
        alpha = frame.pixels(Encoding("straight", 8), self.product.clip.fps)[..., 3]
        edges = (alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1])
        if any(np.mean(edge > VISIBLE) > STRAY for edge in edges):
            cure = "Keep it together, or choose its view with --fit none and camera.scale."
            if not self.sheet.fit:
                cure = "Lower camera.scale, or leave out --fit none."
            self.context.note(f"the effect is cut by the edge of its cell. {cure}")

    def finish(self, target: Target) -> Entry:
        entry = super().finish(target) | {"fps": self.product.clip.fps, "pivot": list(self.pivot)}
        if self.sheet.meta and not target.encoding.channel:
            self._write_meta(target)
            entry["meta"] = sidecars(self.product, target)
        return entry

    def _write_meta(self, target: Target) -> None:
        from firesim.output.sheet_meta import SheetLayout, write_meta

        preset, sheet = self.context.preset, self.sheet
        layout = SheetLayout(
            name=preset.name,
            columns=sheet.grid.width,
            rows=sheet.grid.height,
            cell_width=sheet.cell.width,
            cell_height=sheet.cell.height,
            fps=self.product.clip.fps,
            loop=preset.time.loop,
            pivot=self.pivot,
            premultiplied=target.encoding.alpha == "premultiplied",
        )
        for kind in sheet.meta:
            write_meta(kind, Path(target.name), layout)
