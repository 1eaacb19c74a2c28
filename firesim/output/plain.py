"""Encodes the 8-bit stills that imageio already writes well: JPEG, TIFF and TGA."""

from typing import Any

import imageio.v3 as imageio
import numpy as np

_OPTIONS: dict[str, dict[str, Any]] = {
    "jpg": {"quality": 95, "subsampling": "4:4:4"},  # halved chroma would smear sparks
    "tif": {"compression": "tiff_adobe_deflate"},
    "tga": {"compression": "tga_rle"},
}


def encode(name: str, pixels: np.ndarray, premultiplied: bool) -> bytes:
    return imageio.imwrite(
        "<bytes>", pixels, plugin="pillow", extension=f".{name}", **_OPTIONS[name]
    )
