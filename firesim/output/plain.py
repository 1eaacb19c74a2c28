"""Encodes the 8-bit stills that imageio already writes well: JPEG, TIFF and TGA."""

import struct
from typing import Any

import imageio.v3 as imageio
import numpy as np

_OPTIONS: dict[str, dict[str, Any]] = {
    "jpg": {"quality": 95, "subsampling": "4:4:4"},  # halved chroma would smear sparks
    "tif": {"compression": "tiff_adobe_deflate"},
    "tga": {"compression": "tga_rle"},
}


_EXTRA_SAMPLES = 338  # the TIFF tag that says what a fourth channel is
_PREMULTIPLIED, _STRAIGHT = 1, 2


def encode(name: str, pixels: np.ndarray, premultiplied: bool) -> bytes:
    encoded: bytes = imageio.imwrite(
        "<bytes>", pixels, plugin="pillow", extension=f".{name}", **_OPTIONS[name]
    )
    if name == "tif" and premultiplied and pixels.shape[2:] == (4,):
        return _marked_premultiplied(encoded)
    return encoded


def _marked_premultiplied(tiff: bytes) -> bytes:
    """Correct the tag in the finished file: Pillow marks all alpha as straight, even if told."""
    order = "<" if tiff.startswith(b"II") else ">"
    (directory,) = struct.unpack_from(f"{order}I", tiff, 4)
    entry = struct.Struct(f"{order}HHIH")  # tag, type (3 is a short), count, value
    place = tiff.index(entry.pack(_EXTRA_SAMPLES, 3, 1, _STRAIGHT), directory)
    corrected = entry.pack(_EXTRA_SAMPLES, 3, 1, _PREMULTIPLIED)
    return tiff[:place] + corrected + tiff[place + entry.size :]
