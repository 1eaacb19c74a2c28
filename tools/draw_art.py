"""Draws the images that bundled presets use, into presets/art."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

ART = Path(__file__).parent.parent / "presets" / "art"
FINER = 4  # lines are drawn this many times larger, and scaled down

# Letters as polygons on a grid 14 high, each with its width and any hole.
LETTERS = {
    "F": (9, [[(0, 0), (9, 0), (9, 3), (3, 3), (3, 6), (8, 6), (8, 9), (3, 9), (3, 14), (0, 14)]]),
    "I": (3, [[(0, 0), (3, 0), (3, 14), (0, 14)]]),
    "R": (11, [[(0, 0), (8, 0), (10, 2), (10, 7), (8, 8.6), (11, 14), (7.5, 14), (4.8, 9), (3, 9),
                (3, 14), (0, 14)],
               [(3, 2.8), (7, 2.8), (7, 6.2), (3, 6.2)]]),
    "E": (9, [[(0, 0), (9, 0), (9, 3), (3, 3), (3, 5.5), (8, 5.5), (8, 8.5), (3, 8.5), (3, 11),
               (9, 11), (9, 14), (0, 14)]]),
}  # fmt: skip

# Runes as strokes in a square from -1 to 1, with y down.
RUNES = [
    [[(-0.3, 1), (-0.3, -1)], [(-0.3, -0.4), (0.5, -0.95)], [(-0.3, 0.2), (0.6, -0.45)]],
    [[(-0.4, 1), (-0.4, -1), (0.45, -0.5), (-0.4, 0), (0.5, 1)]],
    [[(0, 1), (0, -1)], [(-0.65, -0.85), (0, -0.05), (0.65, -0.85)]],
    [[(-0.6, 1), (0.55, -0.35), (0, -1), (-0.55, -0.35), (0.6, 1)]],
    [[(0.35, -1), (-0.45, -0.1), (0.45, 0.1), (-0.35, 1)]],
    [[(0, 1), (0, -1)], [(-0.6, -0.35), (0, -1), (0.6, -0.35)]],
    [[(-0.7, -0.8), (-0.7, 0.8), (0.7, -0.8), (0.7, 0.8), (-0.7, -0.8)]],
    [[(-0.3, 1), (-0.3, -1)], [(-0.3, -0.55), (0.5, 0), (-0.3, 0.55)]],
]


def logo(word: str = "FIRE", unit: int = 14, gap: float = 3.2) -> Image.Image:
    width = sum(LETTERS[letter][0] + gap for letter in word) - gap + 2
    mask = Image.new("L", (round(width * unit) * FINER, 16 * unit * FINER))
    left = 1.0
    for letter in word:
        advance, polygons = LETTERS[letter]
        for fill, polygon in zip((255, 0), polygons, strict=False):
            corners = [((left + x) * unit * FINER, (1 + y) * unit * FINER) for x, y in polygon]
            ImageDraw.Draw(mask).polygon(corners, fill=fill)
        left += advance + gap
    return white(np.asarray(mask.reduce(FINER)) / 255)


def runes(side: int = 64) -> Image.Image:
    """Four by two. Each stroke is a bright line in a faint halo."""
    y, x = np.mgrid[-1.5 : 1.5 : side * 1j, -1.5 : 1.5 : side * 1j]
    places, cells = x + 1j * y, []
    for strokes in RUNES:
        distance = np.full(places.shape, np.inf)
        for stroke in strokes:
            corners = np.array(stroke) @ (1, 1j)
            for start, way in zip(corners, np.diff(corners), strict=False):
                nearest = start + way * ((places - start) / way).real.clip(0, 1)
                distance = np.minimum(distance, abs(places - nearest))
        halo = (1 - distance / 0.45).clip(0, 1) ** 3
        cells.append(np.maximum(((0.1 - distance) / 0.05).clip(0, 1), 0.12 * halo))
    return white(np.block([cells[:4], cells[4:]]))


def glint(side: int = 96) -> Image.Image:
    """A star of four rays."""
    y, x = abs(np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j])
    rays = (1 - x) ** 3 * np.exp(-((y / 0.025) ** 2)) + (1 - y) ** 3 * np.exp(-((x / 0.025) ** 2))
    return white((0.6 * rays + np.exp(-np.hypot(x, y) / 0.055) * 2).clip(0, 1))


def white(alpha: np.ndarray) -> Image.Image:
    return Image.fromarray(np.rint(np.dstack([alpha * 0 + 1, alpha]) * 255).astype(np.uint8))


if __name__ == "__main__":
    for draw in (logo, runes, glint):
        draw().save(ART / f"{draw.__name__}.png", optimize=True)
