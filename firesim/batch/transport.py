"""Carries a task to a machine with another disk, and perhaps another system, and its files back."""

import io
import os
import pickle
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath

from firesim.batch.tasks import Outcome, Task

Reply = tuple[Outcome, list[tuple[str, bytes]]]  # with the files by their names in the folder
PROTOCOL = 5  # which every supported Python reads


def pack(task: Task, assets: Sequence[Path]) -> bytes:
    """A path travels as text, since its class depends on the system and on Python's version.

    Assets keep their places relative to each other, by which a mesh finds its textures.
    """
    places: dict[PurePath, str] = {asset: _place(asset) for asset in assets}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> tuple[bool, str] | None:
            if not isinstance(value, PurePath):
                return None
            return value in places, places.get(value) or value.as_posix()

    stream = io.BytesIO()
    Packer(stream, PROTOCOL).dump((task, [*places.values()]))
    return stream.getvalue()


def _place(asset: Path) -> str:
    """Its whole path, made relative so that it can lie in any folder."""
    return Path(os.path.normpath(asset.absolute())).as_posix().replace(":", "_").lstrip("/")


def execute_packed(packed: bytes, threads: int, *assets: bytes) -> Reply:
    from firesim.batch.worker import execute

    with tempfile.TemporaryDirectory(prefix="firesim-task-") as scratch:

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: tuple[bool, str]) -> Path:
                is_asset, name = reference
                return Path(scratch, "in", name) if is_asset else Path(name)

        task, places = Unpacker(io.BytesIO(packed)).load()
        for place, content in zip(places, assets, strict=True):
            (path := Path(scratch, "in", place)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        folder = Path(scratch, "out")
        outcome = execute(task._replace(folder=folder), threads)
        made = [] if isinstance(outcome, str) else folder.glob("*/*")
        return outcome, [(file.relative_to(folder).as_posix(), file.read_bytes()) for file in made]


def unpack(reply: Reply, folder: Path) -> Outcome:
    outcome, files = reply
    try:
        for name, content in files:
            place, _, last = name.partition("/")
            path = folder / str(int(place)) / Path(last).name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        return f"cannot write in {folder.parent}: {error.strerror}"
    return outcome
