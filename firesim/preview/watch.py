"""Waits until any file that the picture is made from is saved.

Files are polled by path. That costs a few `stat` calls, and sees alike a write in place, a rename
over the file, a link that is pointed elsewhere, and a save across a network or container mount.
"""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from firesim.paths import stamp
from firesim.preview.rendering import Rendering
from firesim.scene.inputs import input_files

POLL = 0.03  # seconds between looks, and of stillness before a save counts as complete


class Watch:
    def __init__(self) -> None:
        self._seen: dict[Path, object] = {}

    def read(self, plan: Callable[[], Rendering]) -> Rendering:
        """Stamps are taken before the reading, so that a save in the midst of it is not lost."""
        files = tuple(self._seen)
        while True:
            seen, rendering = _stamps(files), plan()
            if (files := input_files(rendering.preset)) == tuple(seen):
                self._seen = seen
                return rendering

    def wait(self, stop: threading.Event) -> None:
        """Returns once a file differs from what `read` last saw, or on `stop`."""
        previous = None
        while not stop.wait(POLL):
            stamps = _stamps(seen := self._seen)
            if stamps != seen and stamps == previous:
                return
            previous = stamps


def _stamps(files: Iterable[Path]) -> dict[Path, object]:
    return {file: stamp(file) for file in files}
