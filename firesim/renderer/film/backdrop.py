"""A preset's background in, the rows that `develop` lays a film over out."""

from pathlib import Path

import numpy as np

from firesim.backend.lanes import LANES
from firesim.effect.colors import working
from firesim.effect.images import decoded
from firesim.fields.color import to_linear
from firesim.media.images import open_rgba
from firesim.preset.values import Background, Color

BLACK = (Color(0.0, 0.0, 0.0),)


def backdrop(background: Background, width: int, height: int, display: bool) -> np.ndarray:
    """(3 * height, columns): a row of each channel in turn. A colour needs only LANES columns."""
    if isinstance(background, Path):
        return _photograph(background, width, height, display)
    rows = np.empty((height, 3, LANES), np.float32)
    if len(background) == 1:
        rows[:] = np.reshape(working(background[0], display)[:3], (3, 1))
    else:  # evenly to the eye, as a painting program blends them
        places, stops = (np.arange(height) + 0.5) / height, np.linspace(0, 1, len(background))
        for channel in range(3):
            levels = np.interp(places, stops, [color[channel] for color in background])
            rows[:, channel] = (levels if display else to_linear(levels))[:, None]
    return rows.reshape(-1, LANES)


def _photograph(file: Path, width: int, height: int, display: bool) -> np.ndarray:
    """Scaled to cover the picture and cropped about its centre; untouched if it already fits."""
    from PIL import Image, ImageOps

    image = open_rgba(file)
    opaque = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")
    if opaque.size != (width, height):
        opaque = ImageOps.fit(opaque, (width, height), Image.Resampling.LANCZOS)
    return decoded(np.asarray(opaque).transpose(0, 2, 1), display).reshape(-1, width)
