"""Makes the rows of a preset's background, which `develop` lays the film over."""

from pathlib import Path

import numpy as np

from firesim.backend.lanes import LANES
from firesim.effect.look import working
from firesim.fields.color import levels_of, light_of, to_linear
from firesim.preset.values import Background, Color

BLACK = (Color(0.0, 0.0, 0.0),)


def backdrop(background: Background, width: int, height: int, display: bool) -> np.ndarray:
    """Returns a row of each channel in turn, for every row. A colour has only LANES columns."""
    if isinstance(background, Path):
        from firesim.media.frames import fit_to_cover, opaque
        from firesim.media.image_footage import still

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
