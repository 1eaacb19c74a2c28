"""Checks the images and palettes that a preset names, and notes what was guessed about them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from firesim.errors import InputError, KeyPath
from firesim.limits import MAX_SPRITE_SIDE
from firesim.media import images
from firesim.media.mesh_links import linked_files
from firesim.media.palettes import read_palette
from firesim.paths import check_presence, shown_path
from firesim.preset.emitter import Emitter, Sprite
from firesim.preset.origin import Finding, finding
from firesim.preset.schema import Adjust, Preset
from firesim.preset.table import Table

if TYPE_CHECKING:
    from firesim.media.ink import Ink

KEYS = "image", "background", "logo"  # those that name a picture


def picture_faults(preset: Preset, thorough: bool = False) -> Iterator[Finding]:
    """Finds faults in the images. Unless `thorough`, it reads only most images' headers."""
    for path, table, key, file in _pictures(preset):
        try:
            size = _size(file, thorough)
            if _is_shape(table):
                _ink(file)
        except InputError as error:
            # A sprite may be a lone file name, with no `image` key to point at.
            paths = [(*path, key), path] if isinstance(table, Sprite) else [(*path, key)]
            yield Finding(paths, f"{'.'.join(paths[-1])}: {error}")
            continue
        if isinstance(table, Sprite):
            yield from _atlas_faults(path, table, *size)


def picture_notes(preset: Preset) -> Iterator[str]:
    """What was guessed about each file, or left out of it."""
    files = {file: _is_shape(table) for _, table, _, file in _pictures(preset)}
    for file, is_shape in files.items():
        name = images.shown_image(file)
        with images.opened(file) as image:
            yield from (f"{name} {note}" for note in images.notes(image))
            if images.is_animation(image):
                hint = " --plate plays it." if file == preset.image.background else ""
                yield f"{name} is animated, and only its first frame is used.{hint}"
        if is_shape and (note := _ink(file).note):
            yield f"{name} {note}"
    for prop in preset.props.values():
        if prop.file and prop.enabled and not {"color", "material"} & prop.stated.keys():
            for link in linked_files(prop.file):
                if not os.access(link, os.F_OK):
                    yield f"{shown_path(prop.file)} lacks its file {shown_path(link)}."


def _pictures(preset: Preset) -> Iterator[tuple[KeyPath, Table, str, images.ImageFile]]:
    disabled = {("emitter", name) for name, e in preset.emitters.items() if not e.enabled}
    for path, table in preset.tables():
        for key, file in table.stated.items():
            if key in KEYS and isinstance(file, Path | bytes) and path[:2] not in disabled:
                yield path, table, key, file


def _is_shape(table: Table) -> bool:
    is_emitting = isinstance(table, Emitter) and table.shape in ("image", "outline")
    return is_emitting or isinstance(table, Adjust)


def _ink(file: images.ImageFile) -> "Ink":
    from firesim.media.ink import ink

    return ink(file)


def _atlas_faults(path: KeyPath, sprite: Sprite, width: int, height: int) -> Iterator[Finding]:
    if max(width, height) > MAX_SPRITE_SIDE:
        limit = f"the limit is {MAX_SPRITE_SIDE} a side. Scale it down."
        yield finding(path, "image", f"is {width}x{height} pixels, and {limit}")
    for key, cells, side in (("columns", sprite.columns, width), ("rows", sprite.rows, height)):
        if side % cells:
            message = f"has {cells} {key}, which do not divide its {width}x{height} pixels."
            yield finding(path, f"{key} image", f"{message} Correct {key}, or pad the atlas.")


def _size(file: images.ImageFile, thorough: bool) -> tuple[int, int]:
    """Width and height as the picture is seen."""
    if isinstance(file, Path):
        check_presence(file)
    with images.opened(file) as image:
        size = images.upright_size(image)
        if thorough:
            image.load()
    return size


def palette_faults(preset: Preset) -> Iterator[Finding]:
    try:
        if preset.style.palette:
            read_palette(preset.style.palette)
    except InputError as error:
        yield Finding([("style", "palette")], f"style.palette: {error}")
