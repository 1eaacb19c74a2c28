"""A preset in, the faults of the images that it names out. Only their headers are read."""

import os
from collections.abc import Iterator
from pathlib import Path

from firesim.errors import InputError
from firesim.preset import images
from firesim.preset.emitter import Sprite
from firesim.preset.files import neighbours, shown_path
from firesim.preset.finding import Finding, finding
from firesim.preset.limits import MAX_SPRITE_SIDE
from firesim.preset.schema import Preset
from firesim.preset.wording import KeyPath, suggestion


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
                yield Finding(paths, f"{'.'.join(paths[-1])}: {error}")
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
        cure = suggestion(file.name, neighbours(file), otherwise)
        raise InputError(f"{shown_path(file)} does not exist. {cure}")
    if not file.is_file():
        raise InputError(f"{shown_path(file)} is not a file. Name an image, such as a PNG.")


def _size(file: Path | bytes) -> tuple[int, int]:
    """Width and height as the picture is seen."""
    if isinstance(file, Path):
        _check_presence(file)
    with images.opened(file) as image:
        return images.upright_size(image)
