"""Carries a task to a machine with another disk, and perhaps another system, and its files back."""

import io
import pickle
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath

from firesim.batch.tasks import Outcome, Task

Reply = tuple[Outcome, list[tuple[str, bytes]]]  # with the files by their names in the folder
PROTOCOL = 5  # which every supported Python reads


def pack(task: Task, images: Sequence[Path]) -> bytes:
    """A path travels as text, since its class depends on the system and on Python's version.

    That of an image travels as its place in `images`.
    """

    places: dict[PurePath, int] = {image: place for place, image in enumerate(images)}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> tuple[int | None, str] | None:
            if not isinstance(value, PurePath):
                return None
            if value in places:
                return places[value], value.name
            return None, value.as_posix()

    stream = io.BytesIO()
    Packer(stream, PROTOCOL).dump(task)
    return stream.getvalue()


def execute_packed(packed: bytes, threads: int, *images: bytes) -> Reply:
    from firesim.batch.worker import execute

    with tempfile.TemporaryDirectory(prefix="firesim-task-") as scratch:

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: tuple[int | None, str]) -> Path:
                image, name = reference
                if image is None:
                    return Path(name)
                path = Path(scratch, f"{image}-{name}")
                if not path.exists():
                    path.write_bytes(images[image])
                return path

        folder = Path(scratch, "out")
        outcome = execute(Unpacker(io.BytesIO(packed)).load()._replace(folder=folder), threads)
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
