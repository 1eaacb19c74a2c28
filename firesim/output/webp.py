"""Writes a WebP still, or streams frames to an animated one: lossy colour, lossless alpha.

Pillow's animation writer holds every frame, so it encodes stills and they are joined here.
"""

import errno
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from firesim.output import faint
from firesim.output.clip import Spec, between, delays
from firesim.output.stills import Still

QUALITY = 95  # any lower, and dark glow breaks into blocks
_ANIMATED, _HAS_ALPHA = 0x02, 0x10
_NO_BLENDING = b"\x02"
_MOST_BYTES = 2**32 - 2


def write_still(file: BinaryIO, still: Still) -> str:
    options, settings = _options(still.squeeze, still.pixels.shape[2:] == (4,))
    is_straight = still.pixels.shape[2:] == (4,) and not still.premultiplied
    pixels = faint.calmed(np.ascontiguousarray(still.pixels)) if is_straight else still.pixels
    Image.fromarray(pixels).save(file, "WEBP", xmp=still.xmp, **options)
    return settings


def write(file: BinaryIO, clip: Spec, frames: Iterator[np.ndarray]) -> str:
    options, settings = _options(clip.squeeze, clip.alpha)
    size = _three_bytes(clip.width - 1) + _three_bytes(clip.height - 1)
    features = _ANIMATED | (_HAS_ALPHA if clip.alpha else 0)
    file.write(b"RIFF" + bytes(4) + b"WEBP")
    file.write(_chunk(b"VP8X", features.to_bytes(4, "little") + size))
    plays = (clip.writing.plays or 0).to_bytes(2, "little")
    file.write(_chunk(b"ANIM", bytes(4) + plays))  # on a clear canvas
    for pixels, milliseconds in zip(frames, delays(clip.fps, clip.frames, 1000), strict=True):
        placing = bytes(6) + size + _three_bytes(milliseconds) + _NO_BLENDING
        file.write(_chunk(b"ANMF", placing + b"".join(_picture_chunks(pixels, options))))
        if file.tell() > _MOST_BYTES:
            raise OSError(errno.EFBIG, "a WebP file holds at most 4 GB; write .webm instead")
    length = file.tell() - 8
    file.seek(4)
    file.write(length.to_bytes(4, "little"))
    return settings


def _options(squeeze: float, alpha: bool) -> tuple[dict[str, Any], str]:
    """Pillow's options, and the same in words. Below 100, `alpha_quality` drops levels."""
    quality, alpha_quality = between(QUALITY, 5, squeeze), between(100, 60, squeeze**2)
    options = {
        "quality": quality,
        "method": 4 if squeeze else 2,
        "alpha_quality": alpha_quality,
        "exact": True,  # keeps colour where alpha is 0, which is all there is of premultiplied glow
    }
    of_alpha = f", and {alpha_quality} in its alpha" if alpha else ""
    return options, f"quality {quality} in place of {QUALITY}{of_alpha}"


def _picture_chunks(pixels: np.ndarray, options: dict[str, Any]) -> Iterator[bytes]:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "WEBP", **options)
    encoded.seek(12)
    while kind := encoded.read(4):
        length = int.from_bytes(encoded.read(4), "little")
        body = encoded.read(length + length % 2)[:length]
        if kind in (b"ALPH", b"VP8 "):
            yield _chunk(kind, body)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return kind + len(body).to_bytes(4, "little") + body + bytes(len(body) % 2)


def _three_bytes(value: int) -> bytes:
    return value.to_bytes(3, "little")
