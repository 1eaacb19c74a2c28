"""An image file in, its pixels as they are meant to be seen out."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from firesim.errors import InputError
from firesim.preset.color import to_linear
from firesim.preset.emitter import Sprite
from firesim.preset.files import image_source, shown_image

if TYPE_CHECKING:
    from PIL.Image import Image


def open_rgba(file: Path | bytes) -> "Image":
    """Upright, with eight bits a channel and straight alpha, whatever the file's own mode."""
    from PIL import Image, ImageOps

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            image_source(file) as source,
            Image.open(source) as stored,
        ):
            image = ImageOps.exif_transpose(stored)
            if image.mode[0] not in "IF":
                return image.convert("RGBA")
            deep = np.asarray(image)  # Pillow's own conversion clips these and does not scale
            grey = np.rint(
                deep.clip(0, 1) * 255 if image.mode == "F" else deep.clip(0, 65535) / 257
            )
            alpha = np.where(deep == image.info.get("transparency", -1), 0, 255)
            return Image.fromarray(np.dstack([grey, grey, grey, alpha]).astype(np.uint8))
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"{shown_image(file)} is damaged ({error}). Save it again.") from None


def decoded(levels: np.ndarray, display: bool) -> np.ndarray:
    """Eight-bit sRGB as float32, in the space that the film blends in."""
    table = [level / 255 if display else to_linear(level / 255) for level in range(256)]
    return np.array(table, np.float32).take(levels)


def atlas(sprite: Sprite, display: bool) -> np.ndarray:
    """(cells, height, width, 4), premultiplied, in rows from the top left."""
    levels = np.asarray(open_rgba(sprite.image))
    pixels = decoded(levels, display)
    pixels[..., 3] = levels[..., 3] / np.float32(255)
    pixels[..., :3] *= pixels[..., 3:]
    height, width = len(pixels) // sprite.rows, pixels.shape[1] // sprite.columns
    grid = pixels.reshape(sprite.rows, height, sprite.columns, width, 4)
    return grid.swapaxes(1, 2).reshape(-1, height, width, 4)
