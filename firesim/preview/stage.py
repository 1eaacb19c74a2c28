"""Keeps the page's state and frames in step with the files and with the page's choices.

One thread reads the files and another renders, so that an edit is noticed while a render is busy.
"""

import secrets
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Self

from firesim.errors import FiresimError, InputError
from firesim.media.reader import examined
from firesim.options.requests import preset_from
from firesim.preset import DEFAULT
from firesim.preview.choices import FILES, TITLING, Choices, Stated, check, stated
from firesim.preview.rendering import Cancelled, PreviewFrame, Rendering
from firesim.preview.saving import Saving
from firesim.preview.subject import Subject
from firesim.preview.uploads import MOST_BYTES, Uploads
from firesim.preview.watch import Watch

RETRY = 0.2  # seconds between readings of a preset that has a mistake
PACE = 0.5  # seconds for which a choice waits for its picture, so that a dragged slider shows some
HAS_VIDEO = find_spec("av") is not None

State = dict[str, object]


class Stage:
    """Works from the start of a `with` block to its end."""

    def __init__(self, subject: Subject, threads: int | None = None) -> None:
        self._subject, self._threads, self._watch = subject, threads, Watch()
        self._run = secrets.token_hex(6)  # tells a page that the server has been started again
        self._workers = [
            threading.Thread(target=work, daemon=True) for work in (self._read, self._render)
        ]
        self._closed = threading.Event()
        self._deciding = threading.Lock()  # held while an edit or a choice becomes a rendering
        self._changed = threading.Condition()  # guards all that follows
        self._version = 0
        self._choices = Choices(subject.source)
        self._playhead: int | None = None
        self._stated: dict[str, Stated] = {}  # by each preset, when it was last valid
        self._wanted: Rendering | None = None  # the newest
        self._shown: Rendering | None = None  # the newest that has a frame
        self.saving: Saving | None = None  # the newest
        self._mistake = self._failure = ""  # in reading the files, and in rendering them
        self._dropped = ""  # why the last edit undid a choice

    def __enter__(self) -> Self:
        self.uploads = Uploads()
        for worker in self._workers:
            worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed.set()
            self._want(None)
        self.cancel()
        for worker in self._workers:
            worker.join()
        self.uploads.clear()

    def states(self, patience: float) -> Iterator[State]:
        """The state now and after each change, or again after `patience` seconds without one."""
        while True:
            with self._changed:
                if self._closed.is_set():
                    return
                state, version = self._state(), self._version
            yield state
            with self._changed:
                self._changed.wait_for(lambda seen=version: self._version != seen, patience)  # type: ignore[misc]

    def frame(self, rendering: str, index: int) -> PreviewFrame | None:
        shown = self._shown
        return shown.frames.get(index) if shown and shown.id == rendering else None

    def choose(self, posted: Mapping[str, Any], files: Mapping[str, str] = {}) -> State:
        """Takes choices, and "playhead": the frame that is to be rendered first.

        Raises `InputError`, and changes nothing, if the preset cannot take them.
        """
        changes = dict(posted)
        playhead = changes.pop("playhead", self._playhead)
        if playhead is not None and (not isinstance(playhead, int) or playhead < 0):
            raise InputError("The playhead is the number of a frame.")
        for name, value in changes.items():
            check(name, value)
        if "preset" in changes:
            changes["preset"] = changes["preset"] or self._subject.source
        with self._deciding:
            before, rendering = self._choices, None
            choices = before.chosen({**changes, **files})
            if choices.preset != before.preset or choices.now != before.now or files:
                try:
                    rendering = self._watch.read(lambda: self._planned(choices))
                except InputError:
                    if files or choices.preset != before.preset or not self._mistake:
                        raise  # and otherwise the choice waits for the file to be mended
            with self._changed:
                self._choices, self._playhead = choices, playhead
                if rendering:
                    self._take(rendering, "")
                self._announce()
                for name in FILES if not (self.saving and self.saving.is_busy) else ():
                    if before.shared.get(name) != choices.shared.get(name):
                        self.uploads.discard(before.shared.get(name))
        with self._changed:
            if rendering:
                self._changed.wait_for(lambda: rendering.frames, PACE)
            return self._state()

    def open(
        self, role: str, name: str, stream: BufferedIOBase, length: int, posted: Mapping[str, Any]
    ) -> State:
        """Takes an upload as the file of one of `FILES`, together with other choices."""
        file = self.uploads.receive(name, stream, length)
        try:
            if role not in TITLING:  # planning reads only the header of footage
                with closing(examined(Path(file)).read(0, 1)) as frames:
                    next(frames)
            return self.choose(posted, {role: file})
        except Exception:
            self.uploads.discard(file)
            raise

    def save(self, order: Mapping[str, Any]) -> State:
        """Starts to write a download, in place of any earlier one."""
        with self._deciding:
            if not self._wanted or self._mistake:
                raise InputError("There is nothing to save until the picture can be rendered.")
            saving = Saving(self._wanted, order, self.uploads.folder, self._threads)
            self.cancel()
            with self._changed:
                self.saving = saving
                self._announce()
                threading.Thread(target=self._write, args=[saving], daemon=True).start()
                return self._state()

    def cancel(self) -> State:
        """Stops the download that is being written, or forgets the one that was."""
        with self._changed:
            if saving := self.saving:
                self.saving, saving.pool.is_cancelled = None, True
                self.uploads.discard(saving.file)
            self._announce()
            return self._state()

    def message(self, error: Exception) -> str:
        """Whatever went wrong goes to the page, and the next edit or choice gets a fresh try."""
        if isinstance(error, FiresimError | OSError):
            return self.uploads.shortened(str(error))
        if isinstance(error, MemoryError):
            return "Out of memory. Try a smaller size or fewer particles."
        return "".join(
            ["This is a fault in firesim.\n", *traceback.format_exception(error)]
        ).strip()

    def _planned(self, choices: Choices) -> Rendering:
        base = preset_from(given := self._subject.options(choices))
        if before := self._stated.get(given["preset"]):
            choices = choices.after_edit(before, stated(base))
        return Rendering(given, base, choices, self._threads)

    def _read(self) -> None:
        suspected = ""
        while not self._closed.is_set():
            started = time.monotonic()
            try:
                with self._deciding:
                    self._reread()
            except Exception as error:
                # A file that is caught in mid-save looks like a mistake, so one must show twice.
                message = self.message(error)
                if message == suspected != self._mistake:
                    with self._changed:
                        self._mistake = message
                        self._announce()
                suspected = message
                # The fix may lie in a file that is not known yet, such as one that is missing.
                rest = 5 * (time.monotonic() - started) if message == self._mistake else 0
                self._closed.wait(max(RETRY, rest))
            else:
                suspected = ""
                self._watch.wait(self._closed)

    def _reread(self) -> None:
        """Drops any choice that valid files cannot take, such as a loop that cannot close."""
        choices, reasons = self._choices, []
        preset_from(self._subject.options(choices))  # no choice is to blame for its own mistakes
        names = [name for name in choices.now if name not in FILES]
        for dropped in ([], *([name] for name in names), names):
            try:
                fewer = choices.chosen(dict.fromkeys(dropped))
                rendering = self._watch.read(partial(self._planned, fewer))
            except InputError as error:
                reasons.append(self.message(error))
            else:
                with self._changed:
                    return self._take(rendering, reasons[0] if reasons else "")
        raise InputError(reasons[0])

    def _take(self, rendering: Rendering, dropped: str) -> None:
        self._choices = rendering.choices
        self._stated[self._choices.preset] = rendering.stated
        self._stated[rendering.given["preset"]] = rendering.stated  # if that was any fuel
        self._mistake, self._failure, self._dropped = "", "", dropped
        self._want(rendering)

    def _want(self, rendering: Rendering | None) -> None:
        if self._wanted:
            self._wanted.cancel()
        self._wanted = None if self._closed.is_set() else rendering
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
                        self._failure = self.message(error)
                        rendering.cancel()
                        self._announce()

    def _next_work(self) -> tuple[Rendering, int] | None:
        with self._changed:
            while not self._closed.is_set():
                if self._wanted and (first := self._needed(self._wanted)) is not None:
                    return self._wanted, first
                self._changed.wait()
        return None

    def _needed(self, rendering: Rendering) -> int | None:
        """The frame to render next. Once there is a picture, a download goes first."""
        if rendering.frames and self.saving and self.saving.is_busy:
            return None
        return rendering.next_missing(self._playhead)

    def _fill(self, rendering: Rendering, first: int) -> None:
        """Renders on for as long as the next frame is the one that is needed most."""
        for index, frame in rendering.render(first):
            with self._changed:
                if rendering is not self._wanted:
                    return
                rendering.frames[index], self._shown = frame, rendering
                self._announce()
                if self._needed(rendering) != index + 1:
                    return

    def _write(self, saving: Saving) -> None:
        try:
            saving.write(self._announce)
        except Exception as error:
            saving.failure = "" if saving.pool.is_cancelled else self.message(error)
        if not saving.is_done or saving.pool.is_cancelled:
            self.uploads.discard(saving.file)
        self._announce()

    def _announce(self) -> None:
        with self._changed:
            self._version += 1
            self._changed.notify_all()

    def _state(self) -> State:
        choices, wanted, saving = self._choices, self._wanted, self.saving
        source, shorten = self._subject.source, self.uploads.shortened
        is_busy = wanted and len(wanted.frames) < wanted.count and not self._failure
        now, own = (
            {name: value for name, value in one.now.items() if not (name in FILES and value)}
            for one in (choices, choices._replace(preset=source))
        )
        return {
            "run": self._run,
            "version": self._version,
            "source": source,
            "default": DEFAULT,
            "has_video": HAS_VIDEO,
            "preset": choices.preset,
            "activity": "rendering" if is_busy else "idle",
            "mistake": self._mistake or self._failure,
            "refusal": self._dropped,
            "choices": now,
            "view": (wanted.standing if wanted else {}) | now,
            "own": {"choices": own, "stated": self._stated.get(source)},  # to outlast a restart
            "uploads": {"folder": self.uploads.folder.name, "most_bytes": MOST_BYTES},
            "wanted": wanted and wanted.id,
            "clip": self._shown and self._shown.described(shorten),
            "saving": saving and saving.described(shorten),
        }
