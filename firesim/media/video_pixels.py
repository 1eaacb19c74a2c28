"""Converts decoded video frames to what a player shows: upright, square pixels in BT.709."""

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import ColorRange, ColorTrc, Interpolation

from firesim.media.gamut import converted, gamut_of
from firesim.media.images import HDR
from firesim.media.yuv import from_yuv420, planes_of, weights

BT709, UNSTATED, BT601 = 1, 2, 5  # matrices, as video files number them
LUMA_SHARES = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), 6: (0.299, 0.114)}  # red and blue
STANDARD_DEFINITION = 1024 * 576  # pixels; above that, players take an unstated matrix for BT.709
NEARLY_SQUARE = 0.02  # pixels this little off are left by scaling to even sides, and not meant
# By default swscale darkens everything by a level or two.
ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class Converter:
    """Converts all of a video's frames as its first frame's tags say."""

    def __init__(self, first: av.VideoFrame, aspect: Fraction | None) -> None:
        self.aspect = aspect if aspect and abs(aspect - 1) > NEARLY_SQUARE else Fraction(1)
        self.notes = []
        self._square = round(first.width * self.aspect), first.height
        self._swaps, self._across, self._down = _orientation(first)
        self.size = self._square[::-1] if self._swaps else self._square
        self._matrix = first.colorspace
        self._gamut = gamut_of(first.color_primaries, first.color_trc)
        is_deep = self._gamut or first.format.components[0].bits > 8
        self._format = "rgba64le" if is_deep else "rgba"
        self._reformatter = av.video.reformatter.VideoReformatter()
        is_srgb = first.color_trc in (ColorTrc.IEC61966_2_1, *HDR)
        self.transfer = int(ColorTrc.IEC61966_2_1 if is_srgb else ColorTrc.BT709)
        if curve := HDR.get(first.color_trc):
            self.notes.append(f"is HDR ({curve}), and is tone-mapped to standard range.")
        if self._matrix == UNSTATED:
            is_large = first.width * first.height > STANDARD_DEFINITION
            self._matrix = BT709 if is_large else BT601
            if is_large and not first.format.is_rgb:
                self.notes.append(
                    "does not say what its colours are, so they are taken for BT.709."
                )
        if self.aspect != 1:
            self.notes.append(f"has oblong pixels, and is shown at {self.size[0]}x{self.size[1]}.")
        if first.interlaced_frame:
            self.notes.append("is interlaced, so what moves will be combed. Deinterlace it first.")

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        pixels = self._rgba(frame)
        whole = pixels.view(f"u{4 * pixels.itemsize}")[..., 0]  # pixels move faster than channels
        turned = (whole.T if self._swaps else whole)[:: self._down, :: self._across]
        return np.ascontiguousarray(turned)[..., None].view(pixels.dtype)

    def _rgba(self, frame: av.VideoFrame) -> np.ndarray:
        width, height = self._square
        is_plain = (frame.width, frame.height) == self._square and not (width % 2 or height % 2)
        is_plain &= frame.format.name in ("yuv420p", "yuvj420p") and self._matrix in LUMA_SHARES
        if is_plain and not self._gamut:
            is_full = frame.color_range == ColorRange.JPEG or frame.format.name == "yuvj420p"
            y, u, v = planes_of(frame)
            words = np.empty((height, width), np.uint32)
            from_yuv420(weights(*LUMA_SHARES[self._matrix], is_full), y, u, v, words)
            return words[..., None].view(np.uint8)
        if not frame.format.is_rgb:
            frame.colorspace = self._matrix
        scaled = self._reformatter.reformat(
            frame, width, height, self._format, interpolation=ACCURATE, threads=1
        )
        pixels = np.ascontiguousarray(scaled.to_ndarray())
        return converted(pixels, self._gamut) if self._gamut else pixels


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Returns whether x and y change places, and the step across and down: -1 mirrors."""
    stated = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = np.frombuffer(stated, np.int32)[:5].tolist() if stated else (1, 0, 0, 0, 1)
    swaps = abs(b) > abs(a)  # a stored (x, y) is shown at (a x + c y, b x + d y)
    across, down = (c, b) if swaps else (a, d)
    return swaps, -1 if across < 0 else 1, -1 if down < 0 else 1
