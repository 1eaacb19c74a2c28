"""Exposures in, a sprite sheet and its metadata out."""

from pathlib import Path

import numpy as np

from firesim.job import shots
from firesim.job.plan import sidecars
from firesim.job.products import Encoding, Product, Target
from firesim.job.recorders import Context, Entry, Frame
from firesim.job.request import Sheet
from firesim.job.sheets.grid import GridRecorder

VISIBLE = 32  # alpha, of 255, above which a pixel on a cell's edge shows the cut
STRAY = 0.04  # the share of one edge that embers may cross without a warning


class SheetRecorder(GridRecorder):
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
