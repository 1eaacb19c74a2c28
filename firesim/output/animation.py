"""Writes an animation, on a thread of its own, as its frames arrive."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Queue

import numpy as np

from firesim.output import files
from firesim.output.clip import Spec

BACKLOG = 2
"""Frames that may wait for the encoder. Past that the renderer waits, so memory stays flat."""

Encoder = Callable[[Iterator[np.ndarray]], tuple[Spec, str]]


@contextmanager
def open_animation(clip: Spec) -> Iterator["Animation"]:
    """Writes exactly the clip's number of frames.

    The file appears when the block ends well. After an exception there is no trace of it.
    """
    format, max_bytes = clip.format, clip.writing.max_bytes
    if not format.min_fps <= float(clip.fps) <= format.max_fps:
        raise ValueError(f".{format.name} cannot play at {clip.fps} fps; resample the clip first")
    write = format.load_writer()

    def encode(pictures: Iterator[np.ndarray]) -> tuple[Spec, str]:
        if clip.alpha and clip.straight and format.calmed:
            from firesim.output.faint import calmed

            pictures = map(calmed, pictures)
        if max_bytes:
            from firesim.output.budget import fit_clip

            return fit_clip(file, clip, pictures, write)
        write(file, clip, pictures)
        return clip, ""

    with files.opened(clip.path, seekable=format.seeks or bool(max_bytes)) as file:
        animation = Animation(clip, encode)
        try:
            yield animation
        finally:
            animation._stop()
        animation._raise_failure()


class Animation:
    """The renderer's end of the queue that leads to an encoder."""

    def __init__(self, clip: Spec, encode: Encoder) -> None:
        self._clip = clip
        # Once it is complete: the clip that the file holds, and a note on what was given up.
        self.written, self.note = clip, ""
        self._added = 0
        self._queue: Queue[np.ndarray | None] = Queue(BACKLOG)
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(encode,), daemon=True)
        self._thread.start()

    def add(self, pixels: np.ndarray) -> None:
        """Queue an (H, W, 3) frame, or (H, W, 4) with alpha, which must not be changed afterwards.

        It is uint8, or uint16 for a deep format. Raises whatever has stopped the encoder.
        """
        self._raise_failure()
        clip = self._clip
        shape = (clip.height, clip.width, 4 if clip.alpha else 3)
        dtypes = (np.uint8, np.uint16) if clip.format.deep else (np.uint8,)
        if pixels.shape != shape or pixels.dtype not in dtypes:
            raise ValueError(f"a {pixels.dtype} frame of {pixels.shape} does not fit {clip}")
        if self._added == clip.frames:
            raise ValueError(f"the clip has only {clip.frames} frames")
        self._added += 1
        self._queue.put(np.ascontiguousarray(pixels))
        if not clip.overlap:
            self._queue.join()

    def _run(self, encode: Encoder) -> None:
        arriving = self._arriving()
        try:
            self.written, self.note = encode(self._whole_clip(arriving))
        except BaseException as error:
            self._failure = error
        for _ in arriving:  # never leave the renderer waiting at a full queue
            pass

    def _arriving(self) -> Iterator[np.ndarray]:
        while (pixels := self._queue.get()) is not None:
            yield pixels
            self._queue.task_done()

    def _whole_clip(self, arriving: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        """Raises if the frames stop early, so that no encoder finishes an abandoned file."""
        for number in range(self._clip.frames):
            pixels = next(arriving, None)
            if pixels is None:
                raise ValueError(f"the clip ended after {number} of {self._clip.frames} frames")
            yield pixels

    def _stop(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _raise_failure(self) -> None:
        if self._failure:
            # Named here, since on its way out it passes through the blocks of other outputs.
            with files.reported(self._clip.path):
                raise self._failure
