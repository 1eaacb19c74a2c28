"""Lists the files that a render reads, checks its images and palettes, and notes any guesses.

This one list serves the check against overwriting, a batch's manifest, resuming, a cluster's
workers and the preview's watching. A key joins it by reading its value as a `Path` or a `Media`.
"""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from firesim.errors import InputError, KeyPath
from firesim.limits import MAX_SPRITE_SIDE
from firesim.media import images
from firesim.media.mesh_links import linked_files
from firesim.media.palettes import read_palette
from firesim.paths import check_presence, shown_path, stamp
from firesim.preset.emitter import Emitter, Sprite
from firesim.preset.kinds import MeshFile
from firesim.preset.kinds.plates import Media
from firesim.preset.kinds.tables import bare
from firesim.preset.kinds.words import Reference
from firesim.preset.origin import Finding, finding
from firesim.preset.schema import Adjust, Preset
from firesim.preset.table import Table

if TYPE_CHECKING:
    from firesim.media.ink import Ink

KEYS = "image", "background", "logo"  # those that name a picture


def input_files(preset: Preset) -> tuple[Path, ...]:
    """Some may not exist. A manifest's fingerprints depend on the order, so it must stay."""
    found = [file for source in preset.sources for file in (source.file, source.texture) if file]
    later: list[Path] = []
    for _, document in preset.documents():
        for _, table in document.tables():
            for key, value in table.stated.items():
                for named in _named(value):
                    if isinstance(named, Media):
                        later += named.files
                    else:
                        found.append(named)
                        is_mesh = isinstance(bare(table.entries[key].kind), MeshFile)
                        later += _linked(named) if is_mesh else []
    return tuple(dict.fromkeys(found + later))


def _named(value: object) -> Iterator[Path | Media]:
    if isinstance(value, Path | Media):
        yield value
    elif isinstance(value, tuple | list) and not isinstance(value, Reference):
        for item in value:
            yield from _named(item)


def _linked(mesh: Path) -> list[Path]:
    """Searching a large mesh takes long, so it is done again only when one of its files changes."""
    known = _searched(mesh, stamp(mesh))
    return _searched(mesh, stamp(mesh), *map(stamp, known))


@lru_cache(maxsize=64)
def _searched(mesh: Path, *_stamps: object) -> list[Path]:
    return linked_files(mesh)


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
