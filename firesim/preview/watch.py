"""Loads a preset, and waits until any file that it is made from is saved.

Files are polled by path. That costs a few `stat` calls, and sees alike a write in place, a rename
over the file, a link that is pointed elsewhere, and a save across a network or container mount.
"""

import math
import threading
import time
from pathlib import Path

from firesim.paths import stamp
from firesim.preset import Preset
from firesim.preview.view import Subject
from firesim.scene.inputs import input_files

POLL = 0.03  # seconds between looks, and of stillness before a save counts as complete


class Watch:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._files: tuple[Path, ...] = ()
        self._seen: list[object] = []
        self._woken = threading.Event()

    def read(self) -> Preset:
        """Stamps are taken before the reading, so that a save in the midst of it is not lost."""
        self._woken.clear()
        while True:
            self._seen = self._stamps()
            preset = self._subject.load(self._subject.given)
            if (files := input_files(preset)) == self._files:
                return preset
            self._files = files

    def wait(self, seconds: float = math.inf) -> None:
        """Returns once a file differs from what `read` saw, on `wake`, or when the time is up."""
        deadline, previous = time.monotonic() + seconds, self._seen
        while not self._woken.wait(POLL) and time.monotonic() < deadline:
            stamps = self._stamps()
            if stamps != self._seen and stamps == previous:
                return
            previous = stamps

    def wake(self) -> None:
        self._woken.set()

    def _stamps(self) -> list[object]:
        return [stamp(file) for file in self._files]
