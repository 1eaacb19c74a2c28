"""Keeps a clip's frames on disk, for an encoder that must see them more than once."""

import pickle
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from firesim.output import files

T = TypeVar("T")

PLAIN_BYTES = 1 << 28
"""Bytes that may wait on disk as they are. Later items are deflated, which takes a little time."""


@contextmanager
def spooled(items: Iterable[T], output: Path | None) -> Iterator[Callable[[], Iterator[T]]]:
    """Stores the items on the disk of `output`, and yields a function that replays them."""
    with tempfile.TemporaryFile(dir=files.scratch_folder(output)) as file:
        for item in items:
            data, is_deflated = pickle.dumps(item, 5), file.tell() >= PLAIN_BYTES
            pickle.dump((is_deflated, zlib.compress(data, 1) if is_deflated else data), file, 5)
        end = file.tell()

        def replay() -> Iterator[T]:
            file.seek(0)
            while file.tell() < end:
                is_deflated, data = pickle.load(file)
                yield pickle.loads(zlib.decompress(data) if is_deflated else data)

        yield replay
