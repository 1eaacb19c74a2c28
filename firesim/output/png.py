"""Writes PNG directly: grey, RGB or RGBA, in 8 or 16 bits.

Fire is smooth, so the Up filter leaves small numbers and long runs of zero. Deflating by runs and
Huffman codes alone is several times faster than searching for matches, and about as small.
"""

import struct
import zlib
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from firesim.backend.threads import Pool
from firesim.output.stills import Still

BAND_BYTES = 1 << 18

"""Rows are deflated in bands of about this size, whatever the number of threads."""

_COLOR_TYPE = {1: 0, 3: 2, 4: 6}  # by channels
_INDEXED = 3
_UP = 2
_XMP_HEADING = b"XML:com.adobe.xmp" + bytes(5)  # not compressed, and in no language
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"  # empty, and marked final


def write(file: BinaryIO, still: Still) -> None:
    """Pixel art is indexed, if its colours are few enough."""
    if table := still.palette and indexed(still.pixels, still.palette):
        indices, colors = table
        file.write(_start(indices, _INDEXED) + chunk(b"sRGB", b"\0"))
        file.write(chunk(b"PLTE", colors[:, :3].tobytes()))
        if opacities := colors[:, 3].tobytes().rstrip(b"\xff"):
            file.write(chunk(b"tRNS", opacities))
        parts = compress_flat(indices)
    else:
        file.write(header(still.pixels, still.is_data))
        parts = compress(still.pixels, still.pool)
    if still.xmp:
        file.write(chunk(b"iTXt", _XMP_HEADING + still.xmp))
    file.writelines(chunk(b"IDAT", part) for part in parts)
    file.write(chunk(b"IEND"))


def chunk(kind: bytes, body: bytes = b"") -> bytes:
    checksum = zlib.crc32(body, zlib.crc32(kind))
    return b"".join((len(body).to_bytes(4), kind, body, checksum.to_bytes(4)))


def header(pixels: np.ndarray, data: bool = False) -> bytes:
    """The signature, and the chunks that describe pictures like this one."""
    channels = np.atleast_3d(pixels).shape[2]
    # Vectors and masks (any grey picture) are numbers, which a viewer should leave alone.
    color_space = chunk(b"sRGB", b"\0") if channels > 1 and not data else b""
    return _start(pixels, _COLOR_TYPE[channels]) + color_space


def _start(pixels: np.ndarray, color_type: int) -> bytes:
    shape = struct.pack(">IIBB3x", *pixels.shape[1::-1], 8 * pixels.itemsize, color_type)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", shape)


def compress(pixels: np.ndarray, pool: Pool | None = None) -> list[bytes]:
    """The filtered rows as one zlib stream, in parts."""
    big_endian = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))
    rows = big_endian.reshape(len(pixels), -1).view(np.uint8)
    step = max(1, BAND_BYTES // rows.shape[1])
    firsts = range(0, len(rows), step)
    bands: dict[int, tuple[bytes, int, int]] = {}

    def deflate(first: int) -> None:
        filtered = _filtered(rows, first, min(first + step, len(rows)))
        bands[first] = _deflated(filtered), zlib.adler32(filtered), len(filtered)

    (pool or Pool(1)).each(deflate, firsts)
    parts, checksum = [], zlib.adler32(b"")
    for first in firsts:
        packed, band_checksum, length = bands[first]
        parts.append(packed)
        checksum = _joined_adler(checksum, band_checksum, length)
    parts[0] = _ZLIB_HEADER + parts[0]
    parts[-1] += _LAST_BLOCK + checksum.to_bytes(4)
    return parts


def compress_flat(pixels: np.ndarray) -> list[bytes]:
    """The same for few colours. Those repeat, so here matches are worth searching for."""
    rows = pixels.reshape(len(pixels), -1)
    return [zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes())]  # 0 is no filter


def _filtered(rows: np.ndarray, first: int, last: int) -> memoryview:
    band = np.empty((last - first, 1 + rows.shape[1]), np.uint8)
    band[:, 0] = _UP
    band[0, 1:] = rows[first] - rows[first - 1] if first else rows[0]
    np.subtract(rows[first + 1 : last], rows[first : last - 1], out=band[1:, 1:])
    return band.reshape(-1).data


def _deflated(data: memoryview) -> bytes:
    """Blocks that end on a whole byte, so that more may follow."""
    packer = zlib.compressobj(1, wbits=-15, strategy=zlib.Z_RLE)
    return packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH)


def _joined_adler(head: int, tail: int, tail_length: int) -> int:
    """The Adler-32 of two pieces of data in a row, from that of each."""
    modulus = 65521
    head_sum = (head & 0xFFFF) - 1
    low = (head_sum + (tail & 0xFFFF)) % modulus
    high = ((head >> 16) + (tail >> 16) + tail_length * head_sum) % modulus
    return high << 16 | low


def indexed(
    pixels: np.ndarray, palette: Sequence[tuple[int, int, int]]
) -> tuple[np.ndarray, np.ndarray] | None:
    """The table's rows are RGBA: the palette in its order, and then the picture's other colours.

    None if the picture is deep, or has more than 256. A full palette gives up what is not used.
    """
    if pixels.itemsize > 1:
        return None
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., : pixels.shape[2]] = pixels
    rgba[rgba[..., 3] == 0] = 0
    used, places = np.unique(rgba.view("<u4")[..., 0], return_inverse=True)
    if len(present := dict.fromkeys(used.tolist())) > 256:
        return None
    listed = dict.fromkeys(int.from_bytes(bytes((*color, 255)), "little") for color in palette)
    table = list(listed | present)
    if len(table) > 256:
        table = [color for color in table if color in present]
    numbers = np.array([table.index(color) for color in present], np.uint8)
    colors = np.array(table, "<u4").view(np.uint8).reshape(-1, 4)
    return numbers[places].reshape(pixels.shape[:2]), colors
