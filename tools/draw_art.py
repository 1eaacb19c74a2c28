"""Draws the images that bundled presets use, into presets/art."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from firesim.media.fonts import lettered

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


def arc(x: float, y: float, radius: float, start: float = 0, stop: float = 360) -> np.ndarray:
    angles = np.radians(np.linspace(start, stop, 24))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def dot(x: float, y: float) -> np.ndarray:
    return arc(x, y, 0.04)


# Made-up signs, of no alphabet: strokes in a square from -1 to 1, with y down.
RUNES = [
    [arc(0, 0, 0.8, 40, 320), dot(0, 0), dot(0.85, 0)],
    [arc(0, -0.4, 0.5), arc(0, 0.1, 0.85, 15, 165), dot(0, -0.4)],
    [arc(0, 0, 0.85, 180, 450), arc(0, 0.25, 0.6, 90, 270), arc(0, 0, 0.35, 270, 450)],
    [arc(0, 0.5, 1, 210, 330), arc(0, -0.5, 1, 30, 150), dot(0, 0), dot(0, -0.9), dot(0, 0.9)],
    [arc(-0.35, -0.3, 0.35, 180, 360), arc(0.35, -0.3, 0.35, 0, 180), arc(0, 0.65, 0.3)],
    [[(0, -1), (0.55, 0), (0, 1), (-0.55, 0), (0, -1)], dot(-0.95, 0), dot(0.95, 0)],
    [arc(-1, 0, 0.75, -65, 65), arc(1, 0, 0.75, 115, 245), dot(0, -0.85), dot(0, 0.85)],
    [arc(0, -0.4, 0.5, 140, 400), arc(-0.45, 0.4, 0.5, 20, 280), arc(0.45, 0.4, 0.5, -100, 160)],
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


def title(word: str = "IGNITE") -> Image.Image:
    return white(np.asarray(lettered(word)) / 255)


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
    for draw in (logo, title, runes, glint):
        draw().save(ART / f"{draw.__name__}.png", optimize=True)
