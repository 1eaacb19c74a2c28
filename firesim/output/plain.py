"""Encodes the 8-bit stills that imageio already writes well: JPEG, TIFF and TGA."""

import struct
from typing import Any, BinaryIO

import imageio.v3 as imageio

from firesim.output.clip import between
from firesim.output.stills import Still

FULL_CHROMA = 75  # the JPEG quality down to which chroma is whole; halving it smears sparks
_XMP_TAG = 700  # in a TIFF
_EXTRA_SAMPLES = 338  # the TIFF tag that says what a fourth channel is
_PREMULTIPLIED, _STRAIGHT = 1, 2


def write_jpeg(file: BinaryIO, still: Still) -> str:
    quality = between(95, 3, still.squeeze)
    sampling = "4:4:4" if quality >= FULL_CHROMA else "4:2:0"
    xmp = b"http://ns.adobe.com/xap/1.0/\0" + still.xmp
    segment = b"\xff\xe1" + (len(xmp) + 2).to_bytes(2) + xmp if still.xmp else b""
    options = {"quality": quality, "subsampling": sampling, "optimize": still.squeeze > 0}
    file.write(_encoded(still, ".jpg", extra=segment, **options))
    return f"quality {quality} in place of 95"


def write_tiff(file: BinaryIO, still: Still) -> None:
    tags = {_XMP_TAG: still.xmp} if still.xmp else {}
    tiff = _encoded(still, ".tif", compression="tiff_adobe_deflate", tiffinfo=tags)
    has_alpha = still.pixels.shape[2:] == (4,)
    file.write(_marked_premultiplied(tiff) if still.premultiplied and has_alpha else tiff)


def write_tga(file: BinaryIO, still: Still) -> None:
    file.write(_encoded(still, ".tga", compression="tga_rle"))


def _encoded(still: Still, extension: str, **options: Any) -> bytes:
    encoded: bytes = imageio.imwrite(
        "<bytes>", still.pixels, plugin="pillow", extension=extension, **options
    )
    return encoded


def _marked_premultiplied(tiff: bytes) -> bytes:
    """Correct the tag in the finished file: Pillow marks all alpha as straight, even if told."""
    order = "<" if tiff.startswith(b"II") else ">"
    (directory,) = struct.unpack_from(f"{order}I", tiff, 4)
    entry = struct.Struct(f"{order}HHIH")  # tag, type (3 is a short), count, value
    place = tiff.index(entry.pack(_EXTRA_SAMPLES, 3, 1, _STRAIGHT), directory)
    corrected = entry.pack(_EXTRA_SAMPLES, 3, 1, _PREMULTIPLIED)
    return tiff[:place] + corrected + tiff[place + entry.size :]
