"""Keeps the page's state and frames in step with saves and with the page's choices.

One thread reads the file and another renders, so that a save is noticed while a render is busy.
"""

import secrets
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from typing import Self

from firesim.errors import FiresimError, InputError
from firesim.preset import Preset
from firesim.preview.controls import COLORS, SLIDERS
from firesim.preview.rendering import Cancelled, PreviewFrame, Rendering
from firesim.preview.view import Choices, Subject, standing
from firesim.preview.watch import Watch

RETRY = 0.2  # seconds between readings of a preset that has a mistake
PACE = 0.5  # seconds for which a choice waits for its picture, so that a dragged slider shows some

State = dict[str, object]


class Stage:
    """Works from the start of a `with` block to its end."""

    def __init__(self, subject: Subject, threads: int | None = None) -> None:
        self._subject = subject
        self._threads, self._watch = threads, Watch(self._subject)
        self._run = secrets.token_hex(6)  # tells a page that the server has been started again
        self._workers = [
            threading.Thread(target=work, daemon=True) for work in (self._read, self._render)
        ]
        self._deciding = threading.Lock()  # held while a save or a choice becomes a rendering
        self._changed = threading.Condition()  # guards all that follows
        self._version = 0
        self._is_open = True
        self._view, self._playhead = Choices(), 0
        self._saved: Preset | None = None  # the file, when it was last valid
        self._standing = standing(Preset())  # where that has the controls
        self._wanted: Rendering | None = None  # the newest
        self._shown: Rendering | None = None  # the newest that has a frame
        self._mistake = self._failure = ""  # in reading the file, and in rendering it
        self._dropped = ""  # why the last save undid a choice

    def __enter__(self) -> Self:
        for worker in self._workers:
            worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_open = False
            self._want(None)
        self._watch.wake()
        for worker in self._workers:
            worker.join()

    def states(self, patience: float) -> Iterator[State]:
        """The state now and after each change, or again after `patience` seconds without one."""
        while True:
            with self._changed:
                if not self._is_open:
                    return
                state, version = self._state(), self._version
            yield state
            with self._changed:
                self._changed.wait_for(lambda seen=version: self._version != seen, patience)  # type: ignore[misc]

    def frame(self, rendering: str, index: int) -> PreviewFrame | None:
        shown = self._shown
        return shown.frames.get(index) if shown and shown.id == rendering else None

    def choose(self, posted: Mapping[str, object]) -> State:
        """Takes choices, and "playhead": the frame that is to be rendered first.

        Raises `InputError`, and changes nothing, if the preset cannot take them.
        """
        choices = dict(posted)
        playhead = choices.pop("playhead", self._playhead)
        if not isinstance(playhead, int) or playhead < 0:
            raise InputError("The playhead is the number of a frame.")
        with self._deciding:
            view, rendering = self._view.chosen(choices), None
            if view != self._view and self._saved and not self._mistake:
                rendering = Rendering(self._subject, self._saved, view, self._threads)
            with self._changed:
                self._view, self._playhead = view, playhead
                if rendering:
                    self._failure = self._dropped = ""
                    self._want(rendering)
                self._announce()
        with self._changed:
            if rendering:
                self._changed.wait_for(lambda: rendering.frames, PACE)
            return self._state()

    def _read(self) -> None:
        suspected = ""
        while self._is_open:
            started = time.monotonic()
            try:
                self._take(self._watch.read())
            except Exception as error:
                # A file that is caught in mid-save looks like a mistake, so one must show twice.
                message = _message(error)
                if message == suspected != self._mistake:
                    with self._changed:
                        self._mistake = message
                        self._announce()
                suspected = message
                # The fix may lie in a file that is not known yet, such as one that is missing.
                self._watch.wait(max(RETRY, 5 * (time.monotonic() - started)))
            else:
                suspected = ""
                if self._is_open:
                    self._watch.wait()

    def _take(self, saved: Preset) -> None:
        with self._deciding:
            view = self._view.after_save(self._saved or saved, saved)
            view, rendering, dropped = self._bearable(saved, view)
            controls = standing(saved)
            with self._changed:
                self._standing = controls
                self._saved, self._view, self._dropped = saved, view, dropped
                self._mistake = self._failure = ""
                self._want(rendering)

    def _bearable(self, saved: Preset, view: Choices) -> tuple[Choices, Rendering, str]:
        """Drops any choice that a valid file cannot take, such as a loop that cannot close."""
        reasons = []
        for fewer in (view, *(view.chosen({name: None}) for name in view.choices), Choices({})):
            try:
                rendering = Rendering(self._subject, saved, fewer, self._threads)
            except InputError as error:
                reasons.append(str(error))
            else:
                return fewer, rendering, reasons[0] if reasons else ""
        raise InputError(reasons[-1])

    def _want(self, rendering: Rendering | None) -> None:
        if self._wanted:
            self._wanted.cancel()
        self._wanted = rendering if self._is_open else None
        self._announce()

    def _render(self) -> None:
        while work := self._next_work():
            rendering, first = work
            try:
                self._fill(rendering, first)
            except Cancelled:
                pass
            except Exception as error:
                with self._changed:
                    if rendering is self._wanted:
                        self._failure = _message(error)
                        self._want(None)

    def _next_work(self) -> tuple[Rendering, int] | None:
        with self._changed:
            while self._is_open:
                wanted = self._wanted
                if wanted and (first := wanted.next_missing(self._playhead)) is not None:
                    return wanted, first
                self._changed.wait()
        return None

    def _fill(self, rendering: Rendering, first: int) -> None:
        """Renders on for as long as the next frame is the one that is needed most."""
        for index, frame in rendering.render(first):
            with self._changed:
                if rendering is not self._wanted:
                    return
                rendering.frames[index], self._shown = frame, rendering
                self._announce()
                if rendering.next_missing(self._playhead) != index + 1:
                    return

    def _announce(self) -> None:
        self._version += 1
        self._changed.notify_all()

    def _state(self) -> State:
        view, wanted = self._view, self._wanted
        is_busy = wanted and len(wanted.frames) < wanted.count
        return {
            "run": self._run,
            "version": self._version,
            "source": self._subject.source,
            "activity": "rendering" if is_busy else "idle",
            "mistake": self._mistake or self._failure,
            "refusal": self._dropped,
            "choices": view.choices,
            "view": self._standing | dict(view.choices),
            "sliders": [slider.described for slider in SLIDERS],
            "colors": COLORS,
            "call": wanted and wanted.command(),
            "clip": self._shown and self._shown.described(),
        }


def _message(error: Exception) -> str:
    """Whatever went wrong goes to the page, and the next save gets a fresh try."""
    if isinstance(error, FiresimError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Try a smaller size or fewer particles."
    return "".join(["This is a fault in firesim.\n", *traceback.format_exception(error)]).strip()
