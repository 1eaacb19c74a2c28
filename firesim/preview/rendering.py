"""Renders the previewed clip's frames as PNG, each with the command that reproduces it."""

import io
import math
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeVar

from firesim import system
from firesim.backend.threads import Pool
from firesim.job import plates
from firesim.job.pixel_values import developed
from firesim.job.plan import color_encoding, make_plan
from firesim.job.request import Request, Size
from firesim.job.run import Run
from firesim.notes import Notes
from firesim.output import png
from firesim.output.formats import format_of
from firesim.output.stills import Still
from firesim.preset import Preset
from firesim.preview.controls import Change
from firesim.preview.view import Choices, Subject
from firesim.renderer.draw.camera import world_origin
from firesim.renderer.frame import FrameRenderer
from firesim.scene import resolve

T = TypeVar("T")

# Frames are held in memory, here and in the page, at about half a byte a pixel.
MOST_PIXELS = 500_000_000
MOST_FRAMES = 3000
DRAFT_PLATE = 1280  # pixels along the longer side
PIXEL_ART, MAX_ZOOM = 100, 16  # about so many rows, each repeated at most so often


class Cancelled(Exception):
    """Nobody wants these frames any more."""


class PreviewFrame(NamedTuple):
    png: bytes
    particles: dict[str, int]
    command: str
    origin: tuple[float, float]  # the effect's, in shares of the picture from its top left


class Rendering:
    """One state of the file, seen through one view."""

    def __init__(self, subject: Subject, saved: Preset, view: Choices, threads: int | None) -> None:
        source, changes = subject.source, subject.changes(view.changes(saved))
        preset = subject.load(changes)
        size, zoom = _sizing(preset) if subject.size is None else (subject.size, None)
        if zoom:
            changes.append(Change(("--zoom", str(zoom)), {"style.zoom": zoom}))
            preset = subject.load(changes)
        request = Request(preset, size=size)
        self._plan, self._encoding = make_plan(request, in_memory="frames"), color_encoding(request)
        self._preset, self._notes = self._plan.preset, Notes()
        self._size, self._clip = self._plan.products[0].size, self._plan.products[0].clip
        self._notes.extend(self._plan.notes)
        self._run: Run | None = None
        self._words = ["firesim", "render", f"./{source}" if source.startswith("-") else source]
        self._words += [word for change in changes for word in change.options]
        self._words += ["--size", str(size)] if size else []
        self._stem = re.sub(r"^\W|[^\w.-]", "_", saved.name)
        self._pool = _CancellablePool(threads)

        self.id = secrets.token_hex(6)  # a page may outlive the process, so a count would repeat
        self.frames: dict[int, PreviewFrame] = {}
        whole, pixels = len(self._clip.frames), self._size.width * self._size.height
        self.count = min(whole, MOST_FRAMES, MOST_PIXELS // pixels)
        if self.count < whole:
            self._notes.add(f"only the first {self.count:,} of {whole:,} frames are previewed.")
        if not resolve(self._preset).preset.emitters:
            self._notes.add("there is no emitter, so nothing is drawn.")

    def cancel(self) -> None:
        self._pool.is_cancelled = True

    def next_missing(self, playhead: int) -> int | None:
        """The frame that playing on from here would need first. None if no more are wanted."""
        playhead = min(playhead, self.count - 1)
        order = (
            () if self._pool.is_cancelled else chain(range(playhead, self.count), range(playhead))
        )
        return next((index for index in order if index not in self.frames), None)

    def render(self, first: int) -> Iterator[tuple[int, PreviewFrame]]:
        """Frames from `first` on. Raises `Cancelled` soon after `cancel`, even in the warm-up."""
        self._run = self._run or Run(self._plan, self._pool, self._pool, self._notes)
        frames = range(first, self.count)
        for index, frame in zip(frames, self._run.stream(self._frame, frames), strict=True):
            at = repr(index / self._clip.fps).removesuffix(".0")
            command = self.command("--at", at, "-o", f"{self._stem}-{index:04}.png")
            yield index, frame._replace(command=command)

    def _frame(self, renderer: FrameRenderer) -> PreviewFrame:
        file, (x, y) = io.BytesIO(), world_origin(renderer.view.camera())
        png.write(file, Still(developed(renderer, self._encoding), pool=self._pool))
        origin = x / self._size.width, y / self._size.height
        return PreviewFrame(file.getvalue(), renderer.view.counts(), "", origin)

    def described(self) -> dict[str, object]:
        preset, stem = resolve(self._preset).preset, self._stem
        is_playable = self._clip.fps <= format_of("apng").max_fps
        return {
            "id": self.id,
            "description": preset.description,
            "width": self._size.width,
            "height": self._size.height,
            "fps": self._clip.fps,
            "count": self.count,
            "ready": _spans(self.frames),
            "emitters": list(preset.emitters),
            "has_props": bool(preset.props),
            "place": _place(self._preset),
            "notes": list(self._notes),
            "call": self.command(),
            "command": self.command(
                "-o", f"{stem}.apng" if is_playable else f"{stem}-{{frame}}.png"
            ),
        }

    def command(self, *more: str) -> str:
        return system.command_line([*self._words, *more])


def _sizing(preset: Preset) -> tuple[Size | None, int | None]:
    """A size and a zoom for a picture that is too large to draft, or to show as pixel art."""
    if preset.plate.file:
        whole = plates.size_of(preset)
        share = DRAFT_PLATE / max(whole) if preset.quality == "draft" else 1
        return (Size(*(math.ceil(side * share) for side in whole)) if share < 1 else None), None
    image, style = preset.image, preset.style
    zoom = min(image.height // PIXEL_ART, image.width, MAX_ZOOM)
    if style.kind == "pixel" and style.zoom == 1 and zoom > 2:
        return Size(image.width // zoom, image.height // zoom), zoom
    return None, None


def _place(preset: Preset) -> list[float] | None:
    """In shares of the plate, if there is one."""
    if not preset.plate.file:
        return None
    axes = zip(preset.plate.place, plates.size_of(preset), strict=True)
    return [length.of(side) / side for length, side in axes]


class _CancellablePool(Pool):
    """All heavy work passes through a pool in short calls, so here is where it can be stopped."""

    is_cancelled = False

    def each(self, work: Callable[[T], object], items: Iterable[T]) -> None:
        def unless_cancelled(item: T) -> None:
            self._check()
            work(item)

        super().each(unless_cancelled, items)

    def ranges(self, run: Callable[[int, int], object], count: int, grain: int) -> None:
        self._check()
        super().ranges(run, count, grain)

    def _check(self) -> None:
        if self.is_cancelled:
            raise Cancelled


def _spans(numbers: Iterable[int]) -> list[list[int]]:
    """Runs of consecutive numbers, each as its first and one past its last."""
    spans: list[list[int]] = []
    for number in sorted(numbers):
        if spans and spans[-1][1] == number:
            spans[-1][1] += 1
        else:
            spans.append([number, number + 1])
    return spans
