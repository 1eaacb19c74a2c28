"""Carries a task to a machine with another disk, and its files back."""

import io
import pickle
import tempfile
from collections.abc import Sequence
from pathlib import Path

from firesim.batch.tasks import Outcome, Task

Reply = tuple[Outcome, list[tuple[str, bytes]]]  # with the files by their names in the folder


def pack(task: Task, images: Sequence[Path]) -> bytes:
    """The task, with each image's place in `images` standing for its path."""

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> tuple[int, str] | None:
            if isinstance(value, Path) and value in images:
                return images.index(value), value.name
            return None

    if not images:
        return pickle.dumps(task)
    stream = io.BytesIO()
    Packer(stream).dump(task)
    return stream.getvalue()


def carry_out(parcel: bytes, threads: int, *images: bytes) -> Reply:
    from firesim.batch.worker import execute

    with tempfile.TemporaryDirectory(prefix="firesim-task-") as scratch:

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, image: tuple[int, str]) -> Path:
                path = Path(scratch, f"{image[0]}-{image[1]}")
                if not path.exists():
                    path.write_bytes(images[image[0]])
                return path

        folder = Path(scratch, "out")
        outcome = execute(Unpacker(io.BytesIO(parcel)).load()._replace(folder=folder), threads)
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
