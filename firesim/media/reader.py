"""Opens any picture, animation, run of numbered frames or video as footage."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from firesim.errors import InputError
from firesim.media import images
from firesim.media.footage import Footage, Frames, Size, timed
from firesim.media.gamut import converted, gamut_of
from firesim.paths import check_presence, shown_path, stamp
from firesim.preset.kinds.plates import Media

if TYPE_CHECKING:
    from PIL.Image import Image

TOO_SHORT, STRETCHED = 10, 100  # ms: browsers show a frame with so short a delay for this long
BITS_PER_SAMPLE = 258  # a TIFF tag

PICTURES = ".png .jpg .jpeg .tif .tiff .webp .gif .bmp .tga .avif .heic .heif .svg .svgz .pdf .exr"


def _examined_images(media: Media, label: str) -> Footage:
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
        return (still(file, deep=True) for file in files[first:])

    footage = Footage(label, *size, len(files), read, first_number=numbers[0] if numbers else None)
    if _is_exr(files[0]):
        return footage._replace(
            notes=tuple(f"{label} {n}" for n in images.exr_layout(files[0]).notes)
        )
    with images.opened(files[0]) as image:
        footage = footage._replace(notes=tuple(f"{label} {note}" for note in _notes(image)))
        if not numbers and "firesim.own_width" in image.info:
            return footage._replace(draw=partial(still, files[0]))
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
    """Lists the frames to play, without an APNG's picture for viewers that cannot play it."""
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
            yield _seen(image)


def _notes(image: "Image") -> Iterator[str]:
    yield from images.notes(image)
    if _has_16_bits(image) and not _keeps_16_bits(image):
        yield (
            "is read at 8 bits a channel. For 16 it must be upright, with no colour profile, "
            "and the video extra must be installed."
        )


def _size(file: Path) -> Size:
    if _is_exr(file):
        return images.exr_layout(file).size
    with images.opened(file) as image:
        return images.upright_size(image)


def still(file: images.ImageFile, size: Size | None = None, *, deep: bool = False) -> np.ndarray:
    """Reads the first frame. A vector drawing covers `size`, and `deep` keeps 16 bits if it can."""
    if isinstance(file, Path) and _is_exr(file):
        return np.dstack([np.asarray(plane) for plane in images.exr_planes(file)])
    with images.opened(file, size) as image:
        if deep and isinstance(file, Path) and _has_16_bits(image) and _keeps_16_bits(image):
            from firesim.media.video import deep_picture

            return _in_srgb(deep_picture(file, str(image.format).lower()), image)
        return _seen(image)


def _seen(image: "Image") -> np.ndarray:
    return _in_srgb(np.asarray(images.as_seen(image)), image)


def _in_srgb(pixels: np.ndarray, image: "Image") -> np.ndarray:
    gamut = gamut_of(*image.info.get("firesim.color_tags", (0, 0)))
    return converted(pixels, gamut) if gamut else pixels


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
    with suppress(OSError), file.open("rb") as stream:  # Pillow's turn then names the fault
        return stream.read(len(images.EXR_MARK)) == images.EXR_MARK
    return False


def examined(media: Media | Path) -> Footage:
    """Describes the footage. The answer is kept until the files change, since many stages ask."""
    if isinstance(media, Path):
        media = Media(media, (media,))
    if not media.files:
        raise InputError(f"no file is named as {shown_path(media.name)} says.")
    for file in media.files:
        check_presence(file)
    return _examined(media, tuple(map(stamp, media.files)))


@lru_cache(maxsize=8)
def _examined(media: Media, _stamps: object) -> Footage:
    label, file = shown_path(media.name), media.files[0]
    if media.numbers or _is_picture(file):
        return _examined_images(media, label)
    if find_spec("av") is None:
        raise InputError(f'{label} is no image, and video needs: pip install "firesim[video]"')
    from firesim.media import video

    return video.examine(file, label)


def _is_picture(file: Path) -> bool:
    """Tells by the suffix, or else asks Pillow, which knows MPEG but cannot read it."""
    if file.suffix.lower() in PICTURES.split():
        return True
    try:
        with images.opened(file) as image:
            return image.format != "MPEG"
    except InputError:
        return False
