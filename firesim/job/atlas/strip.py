"""Records the timeline strip: panels side by side, with a line between them."""

from firesim.job import cells
from firesim.job.atlas.framing import framed
from firesim.job.atlas.grid import GridRecorder
from firesim.job.products import Product, Target
from firesim.job.recorders import Context, Entry
from firesim.job.request import Strip
from firesim.job.timing import still_time

SEPARATOR_SRGB, SEPARATOR_LINEAR = 0.25, 0.05  # the same dark grey


class StripRecorder(GridRecorder):
    def __init__(self, product: Product, context: Context, strip: Strip) -> None:
        times = cells.panel_times(context.preset, strip, still_time(context.preset))
        if not strip.times and not any(times):
            context.note("the still is at 0 s, so every panel is too. Give --at or --times.")
        framing, _ = framed(context, strip.fit, times, strip.panel, gutter=0, feather=0)
        super().__init__(product, context, times, strip.panel, framing)
        self.counted = len(times) - 1

    def finish(self, target: Target) -> Entry:
        encoding, step = target.encoding, self.tile.width
        separators = self.canvases[encoding][:, step::step]  # the first column of each later panel
        full = 1 if encoding.linear else 2**encoding.bits - 1
        separators[..., :3] = SEPARATOR_LINEAR if encoding.linear else round(SEPARATOR_SRGB * full)
        separators[..., 3:] = full
        return super().finish(target)
