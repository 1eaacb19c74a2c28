"""Keeps the files that are opened on the page in a temporary folder, until the preview ends."""

import filecmp
import re
import shutil
import tempfile
from io import BufferedIOBase
from itertools import count
from pathlib import Path

from firesim.errors import InputError

MOST_BYTES = 2_000_000_000  # of one file
CHUNK = 1 << 20
LONGEST_NAME = 60  # characters, each of which may take four of a disk's 255 bytes


class Uploads:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="firesim-"))
        self._numbers = count(1)

    def receive(self, name: str, stream: BufferedIOBase, length: int) -> str:
        """Stores a file, and returns what a command should call it.

        A browser does not tell where a file lies. So that is the copy's path, unless the working
        folder has the very same file.
        """
        if not 0 <= length <= MOST_BYTES:
            raise InputError(f"The page opens files of up to {MOST_BYTES / 1e9:g} GB.")
        name = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", name[-LONGEST_NAME:]) or "_"
        copy = self.folder / str(next(self._numbers)) / name
        copy.parent.mkdir()
        try:
            with copy.open("xb") as file:
                while length and (chunk := stream.read(min(length, CHUNK))):
                    length -= file.write(chunk)
            if length:
                raise InputError(f"{name} did not arrive whole. Open it again.")
            for own in Path().iterdir():
                if own.name == name and filecmp.cmp(own, copy, shallow=False):
                    self.discard(str(copy))
                    return name
        except BaseException:
            self.discard(str(copy))
            raise
        return str(copy)

    def discard(self, name: object) -> None:
        """Removes a copy or a download. Any other file is left alone."""
        if isinstance(name, str | Path) and Path(name).parent.parent == self.folder:
            shutil.rmtree(Path(name).parent, ignore_errors=True)

    def shortened(self, message: str) -> str:
        """With the copies called by their names alone."""
        return re.sub(
            rf"({re.escape(str(self.folder))}|{self.folder.name})\W+\w+[/\\]+", "", message
        )

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
