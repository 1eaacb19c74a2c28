"""Opens any picture, animation, run of numbered frames or video as footage."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from firesim.errors import InputError
from firesim.media import image_footage, images
from firesim.media.footage import Footage
from firesim.paths import check_presence, shown_path, stamp
from firesim.preset.kinds.plates import Media

PICTURES = ".png .jpg .jpeg .tif .tiff .webp .gif .bmp .tga .avif .heic .heif .svg .svgz .pdf .exr"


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
        return image_footage.examine(media, label)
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
