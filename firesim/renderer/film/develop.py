"""Develops a film into pixels: sRGB(clip(tone(exposure * light) + (1 - coverage) * background))."""

from pathlib import Path
from typing import Literal

import numpy as np

from firesim.backend.lanes import LANES
from firesim.backend.threads import Pool
from firesim.effect.look import working
from firesim.fields.color import levels_of, light_of, to_linear
from firesim.preset.schema import Image
from firesim.preset.values import Background, Color
from firesim.renderer.film.bloom import flattened
from firesim.renderer.film.pixel import TONES, Process, bleed, vignetted
from firesim.renderer.film.spans import develop
from firesim.renderer.raster.film import Film

BLACK = (Color(0.0, 0.0, 0.0),)

Alpha = Literal["opaque", "straight", "premultiplied", "coverage"]
"""The last is premultiplied too, but for blending as light: its alpha is the film's own."""


def backdrop(background: Background, width: int, height: int, display: bool) -> np.ndarray:
    """Returns a row of each channel in turn, for every row. A colour has only LANES columns."""
    if isinstance(background, Path):
        from firesim.media.footage import fit_to_cover, opaque
        from firesim.media.reader import still

        pixels = fit_to_cover(opaque(still(background, (width, height))), (width, height))
        stored = np.ascontiguousarray(pixels[..., :3].transpose(0, 2, 1)).reshape(-1, width)
        return (levels_of(stored) if display else light_of(stored)).clip(0)
    rows = np.empty((height, 3, LANES), np.float32)
    if len(background) == 1:
        rows[:] = np.reshape(working(background[0], display)[:3], (3, 1))
    else:  # evenly to the eye, as a painting program blends them
        places, stops = (np.arange(height) + 0.5) / height, np.linspace(0, 1, len(background))
        for channel in range(3):
            levels = np.interp(places, stops, [color[channel] for color in background])
            rows[:, channel] = (levels if display else to_linear(levels))[:, None]
    return rows.reshape(-1, LANES)


def srgb_pixels(
    film: Film, backdrop: np.ndarray, image: Image, alpha: Alpha, bits: int, pool: Pool
) -> np.ndarray:
    """Develops the film to a (height, width, channels) array of uint8 or uint16."""
    height, width = film.height, film.width
    process = Process(
        width=width,
        height=height,
        gain=film.gain,
        exposure=image.exposure,
        tone=TONES.index(image.tone),
        vignette=image.vignette if alpha == "opaque" else 0,
        display=image.blend_space == "display",
        opacity=image.opacity if alpha != "straight" else 0,  # which hides as much already
        straight=alpha == "straight",
        for_display=alpha in ("straight", "premultiplied"),
        channels=3 if alpha == "opaque" else 4,
        depth=bits // 8,
    )
    pixels = pool.arrays.empty((height, width, process.channels), f"u{process.depth}")
    pool.variant(develop)(pool, process, film, backdrop, pixels.reshape(-1).view(np.uint8))
    pixels = pool.fetch(pixels)
    if process.straight:
        bleed(pixels)
    return pixels


def linear_pixels(film: Film, backdrop: np.ndarray | None, image: Image, pool: Pool) -> np.ndarray:
    """Develops it to float32 with no tone curve: RGB over a backdrop, or premultiplied RGBA."""
    height, width = film.height, film.width
    pixels = pool.fetch(flattened(film, pool).planes[:, :height, :width].transpose(1, 2, 0).copy())
    light = pixels[..., :3]
    light *= image.exposure
    if image.opacity:
        flame = np.minimum(light.max(axis=2), 1) * min(image.opacity, 1)
        np.maximum(pixels[..., 3], flame, out=pixels[..., 3])
    if backdrop is not None:
        behind = backdrop.reshape(height, 3, -1).transpose(0, 2, 1)
        light += (1 - pixels[..., 3:]) * (behind if behind.shape[1] == width else behind[:, :1])
        if image.vignette:
            down, right = (np.linspace(1 - side, side - 1, side) ** 2 for side in (height, width))
            squared = (down[:, None, None] + right[:, None]) / (height**2 + width**2)
            light *= vignetted(image.vignette, squared)
    if image.blend_space == "display":
        light[:] = to_linear(light.clip(0, 1))
    return pixels if backdrop is None else light.copy()
