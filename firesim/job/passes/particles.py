"""Renders the passes that follow the particles, whatever is drawn: masks and motion vectors."""

import numpy as np

from firesim.job.pixel_values import motion_scale, quantised, rest_level, stored
from firesim.job.request import Encoding
from firesim.job.visibility import showing
from firesim.prepare.framing import Box, visible_box
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.splats import prominence

INSTANT = 0.002  # seconds between the two drawings that are compared
FAINT = 1e-3  # of full weight; where there is less, motion fades to rest


def mask_pixels(renderer: FrameRenderer, encoding: Encoding, _fps: float) -> np.ndarray:
    return stored(mask(renderer, encoding.part), encoding)


def mask(renderer: FrameRenderer, emitter: str) -> np.ndarray:
    """Returns the mask from 0 to 1. Added light has no limit, so its total is eased towards 1."""
    drawing, effect = renderer.draw(), renderer.effect
    own = drawing.lists[emitter].splats
    weights = prominence(own, effect.preset.image.exposure)
    drawing.splats.color = 0
    own.color[0] = weights
    source = effect.sources[emitter]
    # The gas of all who feed a fluid is mixed, so each has all of it.
    fed = emitter.removesuffix(source.own_name) if source.emitter.fluid else None
    total = renderer.paint_data(
        drawing.splats, lambda cloud: cloud.coverage * (cloud.volume.part.prefix == fed)
    ).light[0]
    if source.look.covers or source.emitter.fluid:
        return renderer.pool.fetch(total.clip(0, 1))
    return renderer.pool.fetch(total * (total + 1) / (total * (total + 1) + 1))


def bounds(renderer: FrameRenderer, emitter: str) -> Box | None:
    """Returns the box around what shows of an emitter, without its strays."""
    shares, shows = mask(renderer, emitter), showing(renderer)
    return visible_box(shares if shows is None else shares * shows)


def motion_pixels(renderer: FrameRenderer, encoding: Encoding, fps: float) -> np.ndarray:
    vectors = motion(renderer, 1 / fps)
    return encoded(vectors, encoding, motion_scale(len(vectors), fps))


def encoded(vectors: np.ndarray, encoding: Encoding, scale: float) -> np.ndarray:
    """In red and green, with `scale` pixels at either end of the range. Blue stays at rest."""
    vectors = np.pad(vectors, ((0, 0), (0, 0), (0, 1)))
    if encoding.linear:
        return vectors
    rest = rest_level(encoding)
    return quantised(rest + np.clip(vectors / scale, -1, 1) * (rest - 1), encoding)


def motion(renderer: FrameRenderer, seconds: float) -> np.ndarray:
    """(height, width, 2): pixels right and down in `seconds`. Where nothing shows they are 0."""
    right, down, weight = weighted_motion(renderer, seconds)
    return np.asarray(np.stack([right, down], axis=2) / np.maximum(weight, FAINT)[..., None])


def weighted_motion(renderer: FrameRenderer, seconds: float) -> np.ndarray:
    """Planes of weighted sums: right, down, and the weight itself."""
    later = renderer.view.splats(INSTANT).splats.centre[:2].copy()
    splats = renderer.draw().splats
    with np.errstate(all="ignore"):  # rows that draw nothing may hold anything
        weights = prominence(splats, renderer.effect.preset.image.exposure)
        shifts = (later - splats.centre[:2]) * (weights * (seconds / INSTANT))
    splats.color[:2] = np.nan_to_num(shifts, posinf=0, neginf=0)
    splats.color[2] = weights
    camera = renderer.view.camera(seconds)
    film = renderer.paint_data(splats, lambda cloud: cloud.motion(camera, seconds))
    sums = renderer.pool.fetch(film.light)
    return np.asarray(np.nan_to_num(sums, posinf=0, neginf=0))  # one flung far overflows them
