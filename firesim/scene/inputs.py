"""Lists the files that a render reads.

This one list serves the check against overwriting, a batch's manifest, resuming, a cluster's
workers and the preview's watching. A key joins it by reading its value as a `Path` or a `Media`.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from firesim.media.mesh_links import linked_files
from firesim.paths import stamp
from firesim.preset.kinds import MeshFile
from firesim.preset.kinds.plates import Media
from firesim.preset.kinds.tables import bare
from firesim.preset.kinds.words import Reference
from firesim.preset.schema import Preset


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
