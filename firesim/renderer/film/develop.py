"""Develops a film into pixels: sRGB(clip(tone(exposure * light) + (1 - coverage) * background))."""

from typing import Literal

import numpy as np

from firesim.backend.threads import Pool
from firesim.fields.color import to_linear
from firesim.preset.schema import Image
from firesim.renderer.film.alpha import bleed
from firesim.renderer.film.bloom import flattened
from firesim.renderer.film.pixel import Process, vignetted
from firesim.renderer.film.spans import develop
from firesim.renderer.film.tone import TONES
from firesim.renderer.raster.film import Film

Alpha = Literal["opaque", "straight", "premultiplied", "coverage"]
"""The last is premultiplied too, but for blending as light: its alpha is the film's own."""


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
