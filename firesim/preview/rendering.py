"""Renders the previewed clip's frames as PNG, each with the command that reproduces it."""

import io
import math
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from firesim.backend.threads import Pool
from firesim.job import plates
from firesim.job.pixel_values import developed
from firesim.job.plan import color_encoding, make_plan, picture_size
from firesim.job.request import Request, Size
from firesim.job.run import Run
from firesim.notes import Notes
from firesim.options.requests import preset_from
from firesim.options.table import Given
from firesim.output import png
from firesim.output.formats import format_of
from firesim.output.stills import Still
from firesim.preset import Preset
from firesim.preview.choices import Choices, percent, standing, stated
from firesim.preview.subject import command_line, sized, with_choices
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.plate.sources import sources
from firesim.scene import resolve
from firesim.scene.titles import has_image

T = TypeVar("T")

# Frames are held in memory, here and in the page, at from half a byte to two bytes a pixel.
MOST_PIXELS = 500_000_000
MOST_FRAMES = 3000
DRAFT_PLATE = 960  # pixels along the longer side


class Cancelled(Exception):
    """Nobody wants these frames any more."""


class PreviewFrame(NamedTuple):
    png: bytes
    particles: dict[str, int]
    command: str
    anchor: list[float] | None  # x, y and height on a plate, in per cent of the picture


class Rendering:
    """One state of the files, with one set of choices. Only making it and rendering read files."""

    def __init__(self, given: Given, base: Preset, choices: Choices, threads: int | None) -> None:
        """`base` is what `given` loads."""
        self.choices, self.stated, self.base = choices, stated(base), base
        self.given = with_choices(given, base, choices.now)
        preset = preset_from(self.given)
        plate = plates.size_of(preset) if preset.plate.file else Size(1, 1)
        self.standing = standing(preset, plate)
        if preset.plate.file and not preset.burn and preset.adjust.height != base.adjust.height:
            # The effect is scaled to --height, so one that was only stretched would get thinner.
            height = preset.plate.height.of(plate.height) * preset.adjust.height
            self.given["height"] = percent(height / base.adjust.height, plate.height)

        self._whole = picture_size(Request(preset, size=given["size"]))
        share = DRAFT_PLATE / max(plate) if preset.quality == "draft" and not given["size"] else 1
        draft = Size(*(math.ceil(side * share) for side in plate)) if share < 1 else None
        self._shown = sized(self.given, draft, choices.now.get("pixel"))
        request = Request(preset_from(self._shown), size=self._shown["size"])
        self._plan, self._encoding = make_plan(request, in_memory="frames"), color_encoding(request)
        self.preset, self._notes = self._plan.preset, Notes()
        self._size, self._clip = self._plan.products[0].size, self._plan.products[0].clip
        self._notes.extend(self._plan.notes)
        self._run: Run | None = None
        self._pool = CancellablePool(threads)

        self.id = secrets.token_hex(6)  # a page may outlive the process, so a count would repeat
        self.frames: dict[int, PreviewFrame] = {}
        whole, pixels = len(self._clip.frames), self._size.width * self._size.height
        self.count = min(whole, MOST_FRAMES, MOST_PIXELS // pixels)
        self.best = min(round(self.preset.time.at * self._clip.fps), self.count - 1)
        if self.count < whole:
            self._notes.add(f"only the first {self.count:,} of {whole:,} frames are previewed.")
        if not resolve(self.preset).preset.emitters:
            self._notes.add("there is no emitter, so nothing is drawn.")
        self.standing["duration"] = self._clip.duration
        self.standing["crossing"] = self.preset.burn and self.preset.burn.ignite.seconds
        files = sources(self.preset) if preset.plate.file else None
        self._is_moving = bool(files and not files.plate.is_still)
        if files and files.track:
            self.standing["place"] = ",".join(map(percent, files.track.at(0), plate))

    @property
    def stem(self) -> str:
        """Of the names of its outputs."""
        name = self.preset.name
        if plate := self.preset.plate.file:
            name = f"{PurePath(plate.name).stem}-{'burn' if self.preset.burn else name}"
        return re.sub(r"^\W|[^\w.-]", "_", name)[:60]

    def cancel(self) -> None:
        self._pool.is_cancelled = True

    def next_missing(self, playhead: int | None) -> int | None:
        """The frame that playing on from here would need first. None if no more are wanted.

        With no playhead, a clip that opens on nothing is begun at the moment of its still.
        """
        if playhead is None:
            scene = resolve(self.preset)
            is_slow_to_show = self.preset.burn or (scene.warmup <= 0 and not scene.fluids)
            playhead = self.best if is_slow_to_show else 0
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
            command = self._command(f"{self.stem}-{index:04}.png", at=index / self._clip.fps)
            yield index, frame._replace(command=command)

    def _frame(self, renderer: FrameRenderer) -> PreviewFrame:
        file, (width, height), anchor = io.BytesIO(), self._size, None
        png.write(file, Still(developed(renderer, self._encoding), pool=self._pool))
        if renderer.plate:
            x, y, tall, _ = renderer.plate.anchor
            anchor = [100 * x / width, 100 * y / height, 100 * tall / height]
        return PreviewFrame(file.getvalue(), renderer.view.counts(), "", anchor)

    def described(self, shorten: Callable[[str], str]) -> dict[str, object]:
        preset, scene = self.preset, resolve(self.base).preset
        is_playable = self._clip.fps <= format_of("apng").max_fps
        return {
            "id": self.id,
            "preset": self.given["preset"],
            "description": preset.description,
            "width": self._size.width,
            "height": self._size.height,
            "whole": self._whole,
            "zoom": preset.style.repeats,
            "placing": {name: self.standing[name] for name in ("place", "height")},
            "fps": self._clip.fps,
            "count": self.count,
            "best": self.best,
            "ready": _spans(self.frames),
            "emitters": list(scene.emitters),
            "has_props": bool(scene.props),
            "is_title": has_image(preset),
            "is_burn": bool(preset.burn),
            "is_moving": self._is_moving,
            "notes": list(map(shorten, self._notes)),
            "command": self._command(self.stem + (".apng" if is_playable else "-{frame}.png")),
        }

    def _command(self, output: str, at: float | None = None) -> str:
        return command_line(self._shown | {"outputs": [output], "at": at}, bool(self.preset.burn))


class CancellablePool(Pool):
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
