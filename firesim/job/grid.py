"""Lays moments out as tiles in one framing, which makes a timeline strip or a sprite sheet."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from firesim.job import cells
from firesim.job.pixel_values import rest_level
from firesim.job.recorders import Commit, Context, Entry, Frame, Recorder
from firesim.job.request import CellCamera, Encoding, Fit, Product, Size, Strip, Target
from firesim.job.timing import still_time
from firesim.pipeline import Shot
from firesim.prepare.framing import camera_framing, fitted
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera, world_origin
from firesim.scene import resolve
from firesim.sim.world import Phase

MARGIN = 0.05  # of a tile's shorter side: room for the faint rim that fitting leaves out
SEPARATOR_SRGB, SEPARATOR_LINEAR = 0.25, 0.05  # the same dark grey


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
            (
                place,
                Shot(
                    times[place],
                    framing,
                    phase=(phases or {}).get(place) or _fading(context.preset, times[place]),
                ),
            )
            for place in in_order
        ]
        self.canvases: dict[Encoding, np.ndarray] = {}

    def record(self, place: int, frame: Frame) -> Commit:
        tiles = {target.encoding: self.pixels(frame, target) for target in self.product.targets}
        return partial(self.put, place, tiles)

    def put(self, place: int, tiles: Mapping[Encoding, np.ndarray]) -> None:
        for encoding, pixels in tiles.items():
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


def framed(
    context: Context, fit: Fit, times: Sequence[float], size: Size, gutter: int, feather: int
) -> tuple[Framing, CellCamera]:
    """`size` is inside the gutter. A fitted view is rounded, so that it can be given again."""
    preset, start = context.preset, min(times)
    if fit == "none":
        framing = camera_framing(context.prepass, *size)
        fit = _view(preset, framing, start, gutter)
        if preset.style.kind != "pixel":
            return framing, fit
    if fit == "auto":
        margin = max(round(MARGIN * min(size)), feather + round(MARGIN * min(size) / 2))
        found = fitted(context.prepass, sorted(times), *size, margin)
        fit = _view(preset, found, start, gutter)
        fit = _whole(fit)._replace(scale=float(f"{fit.scale:.4g}"))
    if preset.style.kind == "pixel":
        fit = _whole(fit)
    own = _view(preset, Framing(0, 0), start, 0)  # so its x and y count from the centre
    zoom = fit.scale / own.scale
    x = own.x - (fit.x - gutter - size.width / 2) / zoom
    y = own.y - (fit.y - gutter - size.height / 2) / zoom
    return Framing(*size, zoom, x, y, contained=True), fit


def _whole(view: CellCamera) -> CellCamera:
    return CellCamera(view.scale, float(round(view.x)), float(round(view.y)))


def _view(preset: Preset, framing: Framing, time: float, gutter: int) -> CellCamera:
    lens = camera(resolve(preset).at(time), framing, time)
    x, y = world_origin(lens)
    return CellCamera(lens.scale, x + gutter, y + gutter)


def _fading(preset: Preset, time: float) -> Phase | None:
    """A fluid's smoke would outlast a sheet that runs to its end, so it fades at the last."""
    scene = resolve(preset)
    if not (scene.fluids and cells.runs_to_its_end(preset) and time > scene.last_death):
        return None
    span = scene.end - scene.last_death
    return Phase("end", min((time - scene.last_death) / span, 1), span)
