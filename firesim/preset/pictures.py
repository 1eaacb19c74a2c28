"""A preset in, the faults of the images that it names out. Only their headers are read."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from firesim.errors import InputError
from firesim.preset.emitter import Sprite
from firesim.preset.files import image_source, neighbours, shown_image
from firesim.preset.finding import Finding, finding
from firesim.preset.limits import MAX_PIXELS, MAX_SPRITE_SIDE
from firesim.preset.schema import Preset
from firesim.preset.wording import KeyPath, amount, suggestion

ORIENTATION_TAG = 0x0112
QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height


def picture_faults(preset: Preset) -> Iterator[Finding]:
    disabled = {("emitter", name) for name, e in preset.emitters.items() if not e.enabled}
    for path, table in preset.tables():
        for key, file in table.stated.items():
            if not isinstance(file, Path | bytes) or path[:2] in disabled:
                continue
            try:
                size = _size(file)
            except InputError as error:
                # A sprite may be a lone file name, with no `image` key to point at.
                paths = [(*path, key), path] if isinstance(table, Sprite) else [(*path, key)]
                yield Finding(paths, f"{'.'.join(paths[-1])}: {shown_image(file)} {error}")
                continue
            if isinstance(table, Sprite):
                yield from _atlas_faults(path, table, *size)


def _atlas_faults(path: KeyPath, sprite: Sprite, width: int, height: int) -> Iterator[Finding]:
    if max(width, height) > MAX_SPRITE_SIDE:
        limit = f"the limit is {MAX_SPRITE_SIDE} a side. Scale it down."
        yield finding(path, "image", f"is {width}x{height} pixels, and {limit}")
    for key, cells, side in (("columns", sprite.columns, width), ("rows", sprite.rows, height)):
        if side % cells:
            message = f"has {cells} {key}, which do not divide its {width}x{height} pixels."
            yield finding(path, f"{key} image", f"{message} Correct {key}, or pad the atlas.")


def _check_presence(file: Path) -> None:
    if not os.access(file, os.F_OK):
        otherwise = "A path counts from its preset, or in an option from the working folder."
        raise InputError(f"does not exist. {suggestion(file.name, neighbours(file), otherwise)}")
    if not file.is_file():
        raise InputError("is not a file. Name an image, such as a PNG.")


def _size(file: Path | bytes) -> tuple[int, int]:
    """Width and height as the picture is seen."""
    if isinstance(file, Path):
        _check_presence(file)

    from PIL import Image

    too_large = InputError(f"is over the limit of {amount(MAX_PIXELS)} pixels. Scale it down.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            image_source(file) as source,
            Image.open(source) as image,
        ):
            width, height = image.size
            # `getexif` would decode a whole PNG in search of a late chunk.
            is_turned = (
                "exif" in image.info and image.getexif().get(ORIENTATION_TAG) in QUARTER_TURNS
            )
    except Image.DecompressionBombError:
        raise too_large from None
    except PermissionError:
        raise InputError("cannot be read: permission denied.") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError("is not an image that can be read. Save it as PNG or JPEG.") from None
    if width * height > MAX_PIXELS:
        raise too_large
    return (height, width) if is_turned else (width, height)
