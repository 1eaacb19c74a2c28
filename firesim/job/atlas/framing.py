"""Chooses the one framing that serves every tile of a sprite sheet or a strip."""

from collections.abc import Sequence

from firesim.job.recorders import Context
from firesim.job.request import CellCamera, Fit, Size
from firesim.prepare.framing import camera_framing, fitted
from firesim.preset import Preset
from firesim.renderer.draw.camera import Framing, camera, world_origin
from firesim.scene import resolve

MARGIN = 0.05  # of a tile's shorter side: room for the faint rim that fitting leaves out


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
