"""Image files in, footage out: a photograph, numbered frames, or a GIF, WebP, APNG or AVIF."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from firesim.errors import InputError
from firesim.limits import MAX_PIXELS
from firesim.media import images
from firesim.media.footage import Footage, Frames, timed
from firesim.paths import shown_path
from firesim.preset.kinds.plates import Media

if TYPE_CHECKING:
    from PIL.Image import Image

TOO_SHORT, STRETCHED = 10, 100  # ms: browsers show a frame with so short a delay for this long
EXR_MARK = b"v/1\x01"
BITS_PER_SAMPLE = 258  # a TIFF tag


def examine(media: Media, label: str) -> Footage:
    files, numbers = media.files, media.numbers
    for number, following in pairwise(numbers or ()):
        if following != number + 1:
            raise InputError(
                f"{label} has no frame {number + 1}. Put it back, or number them anew."
            )
    size = _size(files[0])
    for file in files[1:]:
        if (own := _size(file)) != size:
            raise InputError(
                f"{shown_path(file)} is {own[0]}x{own[1]}, and the frames before it are "
                f"{size[0]}x{size[1]}. Give them all one size."
            )

    def read(first: int, _threads: int) -> Frames:
        return (_pixels(file) for file in files[first:])

    footage = Footage(label, *size, len(files), read, first_number=numbers[0] if numbers else None)
    if _is_exr(files[0]):
        return footage
    with images.opened(files[0]) as image:
        footage = footage._replace(notes=tuple(f"{label} {note}" for note in _notes(image)))
        if numbers or not images.is_animation(image):
            return footage
        milliseconds = [each if each > TOO_SHORT else STRETCHED for each in _delays(image)]
    starts = [total / 1000 for total in accumulate(milliseconds, initial=0)]
    mean = len(milliseconds) / starts[-1]
    animation = footage._replace(
        length=len(milliseconds), read=lambda first, _: _played(files[0], first)
    )
    return timed(animation, starts, (round(mean), mean))


def _frame_numbers(image: "Image") -> range:
    """An APNG may begin with a picture for viewers that cannot play it."""
    return range(int(image.info.get("default_image", 0)), getattr(image, "n_frames", 1))


def _delays(image: "Image") -> Iterator[float]:
    for number in _frame_numbers(image):
        image.seek(number)
        image.load()  # WebP tells a frame's time only now, and damage shows
        yield image.info.get("duration", 0)


def _played(file: Path, first: int) -> Frames:
    with images.opened(file) as image:
        for number in _frame_numbers(image)[first:]:
            image.seek(number)
            yield np.asarray(images.as_seen(image))


def _notes(image: "Image") -> Iterator[str]:
    if images.has_useless_profile(image):
        yield "has a colour profile that cannot be used, so it is taken for sRGB."
    if _has_16_bits(image) and not _keeps_16_bits(image):
        yield (
            "is read at 8 bits a channel. For 16 it must be upright, with no colour profile, "
            "and the video extra must be installed."
        )


def _size(file: Path) -> tuple[int, int]:
    if _is_exr(file):
        return _exr_size(file)
    with images.opened(file) as image:
        return images.upright_size(image)


def _pixels(file: Path) -> np.ndarray:
    if _is_exr(file):
        return _exr_pixels(file)
    with images.opened(file) as image:
        if _has_16_bits(image) and _keeps_16_bits(image):
            from firesim.media.video import deep_picture

            return deep_picture(file, str(image.format).lower())
        return np.asarray(images.as_seen(image))


def _has_16_bits(image: "Image") -> bool:
    if image.format == "TIFF":
        return 16 in getattr(image, "tag_v2", {}).get(BITS_PER_SAMPLE, ())
    return (
        image.format == "PNG"
        and ";16" in str(getattr(image, "tile", ""))
        and not images.is_animation(image)
    )


def _keeps_16_bits(image: "Image") -> bool:
    is_turned = getattr(image, "tag_v2", {}).get(images.ORIENTATION_TAG, 1) != 1
    is_plain = not is_turned and not {"icc_profile", "exif"} & image.info.keys()
    return is_plain and find_spec("av") is not None


def _is_exr(file: Path) -> bool:
    return file.suffix.lower() == ".exr"


def _exr_size(file: Path) -> tuple[int, int]:
    if find_spec("OpenEXR") is None:
        raise InputError(f'{shown_path(file)} needs the exr extra: pip install "firesim[exr]"')
    import OpenEXR

    try:
        with file.open("rb") as stream:
            if stream.read(len(EXR_MARK)) != EXR_MARK:
                raise ValueError
        header = OpenEXR.File(str(file), header_only=True).header()
        (left, top), (right, bottom) = (corner.tolist() for corner in header["displayWindow"])
    except (OSError, RuntimeError, ValueError):
        raise InputError(f"{shown_path(file)} is not an EXR that can be read.") from None
    if (right + 1 - left) * (bottom + 1 - top) > MAX_PIXELS:
        raise InputError(f"{shown_path(file)} is over the limit of {MAX_PIXELS:,} pixels.")
    return right + 1 - left, bottom + 1 - top


def _exr_pixels(file: Path) -> np.ndarray:
    """Its display window, which the pixels that it stores may overhang or fall short of."""
    import OpenEXR

    try:
        exr = OpenEXR.File(str(file), separate_channels=True)
        header, channels = exr.header(), exr.channels()
    except (RuntimeError, ValueError):
        raise InputError(f"{shown_path(file)} is damaged. Save it again.") from None
    (first, last), (stored_first, stored_last) = header["displayWindow"], header["dataWindow"]
    low = np.maximum(first, stored_first)
    high = np.maximum(np.minimum(last, stored_last) + 1, low)
    pixels = np.zeros((*(last + 1 - first)[::-1], 4), np.float32)
    pixels[..., 3] = "A" not in channels
    for place, name in enumerate("RGBA"):
        if channel := channels.get(name) or (place < 3 and channels.get("Y")):
            (left, top), (right, bottom) = low - stored_first, high - stored_first
            part = np.nan_to_num(channel.pixels[top:bottom, left:right])
            (left, top), (right, bottom) = low - first, high - first
            pixels[top:bottom, left:right, place] = part
    return pixels
