"""A recorder names the shots that one product needs, and writes its files as they arrive."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firesim.backend.threads import Pool
from firesim.job import pixel_values, shots
from firesim.job.plan import sidecars
from firesim.job.products import Encoding, Product, Target
from firesim.output import files
from firesim.output.stills import write_still
from firesim.pipeline import Exposure, Shot
from firesim.preset import Preset, numbering

if TYPE_CHECKING:
    from concurrent.futures import Future

    from firesim.output.animation import Animation

Entry = dict[str, object]  # one item of the report's "outputs"


class Context(NamedTuple):
    """What the recorders of one run share."""

    preset: Preset
    pool: Pool  # for writing files
    engine: Pool  # for rendering: the same, or a GPU
    unfinished: ExitStack  # closing it completes the open files, or on an error discards them
    note: Callable[[str], None]


class Frame:
    """One exposure, developed once for each encoding however many files show it."""

    def __init__(self, exposure: Exposure) -> None:
        self.exposure = exposure
        self._pixels: dict[Encoding, np.ndarray] = {}

    def pixels(self, encoding: Encoding, fps: float) -> np.ndarray:
        if encoding.channel:  # rarely shared, and there may be hundreds of masks
            return pixel_values.pixels_of(self.exposure, encoding, fps)
        if encoding not in self._pixels:
            self._pixels[encoding] = pixel_values.pixels_of(self.exposure, encoding, fps)
        return self._pixels[encoding]


class Recorder(ABC):
    shots: Iterable[tuple[int, Shot]]  # in rising time, each with its place in the product
    count: int
    counted = 0  # the place of the shot whose particles are reported

    def __init__(self, product: Product, context: Context) -> None:
        self.product, self.context = product, context
        self.motion_scale: float | None = None
        self.motion_facts: dict[str, object] = {}  # for the file that describes the vectors

    @abstractmethod
    def record(self, place: int, frame: Frame) -> None: ...

    def finish(self, target: Target) -> Entry:
        """Completes a target after the last shot, and describes it."""
        width, height = target.format.stored_size(*self.product.size)
        entry: Entry = {"path": target.name, "width": width, "height": height, "frames": self.count}
        if target.encoding.channel == "motion" and not target.encoding.linear:
            entry |= {"motion_scale": self.motion_scale, "meta": [self._describe_motion(target)]}
        return entry

    def writing(self, frame: Frame, target: Target, name: str = "") -> Callable[[Pool], None]:
        """Develops a picture now, and returns the work of writing it, under `name` if given."""
        fps, pixels = self.product.clip.fps, self.pixels(frame, target)
        layers = {layer: frame.pixels(encoding, fps) for layer, encoding in target.layers}
        named = target._replace(name=name or target.name)
        return partial(write, named, pixels, fps=fps, layers=layers)

    def pixels(self, frame: Frame, target: Target) -> np.ndarray:
        encoding, fps = target.encoding, self.product.clip.fps
        pixels = frame.pixels(encoding, fps)
        if encoding.channel == "motion" and not encoding.linear:
            self.motion_scale = pixel_values.motion_scale(len(pixels), fps)
            if pixels.min() == 1 or pixels.max() == 2**encoding.bits - 1:
                self.note_clipped_motion(target)
        return pixels

    def note_clipped_motion(self, target: Target) -> None:
        self.context.note(
            f"motion above {self.motion_scale:g} pixels a frame was clipped in {target.name}. "
            "An .exr holds any speed."
        )

    def _describe_motion(self, target: Target) -> str:
        import json

        rest = pixel_values.rest_level(target.encoding)
        facts = {
            "scale": self.motion_scale,
            "rest": rest,
            "fps": self.product.clip.fps,
            "decode": "pixels moved by the next frame = (value - rest) / (rest - 1) * scale",
            "red": "right",
            "green": "down",
            **self.motion_facts,
        }
        (name,) = sidecars(self.product, target)
        with files.opened(Path(name)) as file:
            file.write(json.dumps(facts, indent=2).encode() + b"\n")
        return name


class StillRecorder(Recorder):
    def __init__(self, product: Product, context: Context) -> None:
        super().__init__(product, context)
        self.shots, self.count = (
            [(0, shots.still_shot(context.preset, product.size, context.engine))],
            1,
        )

    def record(self, place: int, frame: Frame) -> None:
        for target in self.product.targets:
            self.writing(frame, target)(self.context.pool)


class ClipRecorder(Recorder):
    def __init__(self, product: Product, context: Context) -> None:
        super().__init__(product, context)
        frames = product.clip.frames
        wanted = shots.clip_shots(context.preset, product.size, product.clip, context.engine)
        self.shots = zip(frames, wanted, strict=True)
        self.count, self.counted = len(frames), frames[0]

    def finish(self, target: Target) -> Entry:
        return super().finish(target) | {"fps": self.product.clip.fps}


class FramesRecorder(ClipRecorder):
    """Given more than one thread, it writes each file while the next picture is rendered."""

    def __init__(self, product: Product, context: Context) -> None:
        from concurrent.futures import ThreadPoolExecutor

        super().__init__(product, context)
        self._writer = context.unfinished.enter_context(ThreadPoolExecutor(1))
        self._pool = Pool(max(1, context.pool.size - 1))  # the renderer would wait on a shared one
        self._writing: Future[None] | None = None

    def record(self, place: int, frame: Frame) -> None:
        for target in self.product.targets:
            name = numbering.numbered(target.name, self.product.clip.first_number + place)
            writing = self.writing(frame, target, name)
            if self.context.pool.size == 1:
                writing(self._pool)
            else:
                self._catch_up()
                self._writing = self._writer.submit(writing, self._pool)

    def finish(self, target: Target) -> Entry:
        self._catch_up()
        return super().finish(target)

    def _catch_up(self) -> None:
        if self._writing:
            self._writing.result()


class AnimationRecorder(ClipRecorder):
    def __init__(self, product: Product, context: Context) -> None:
        super().__init__(product, context)
        (self.target,) = product.targets
        self.animation = context.unfinished.enter_context(
            encoder(product, overlap=context.pool.size > 1)
        )

    def record(self, place: int, frame: Frame) -> None:
        self.animation.add(self.pixels(frame, self.target))


def write(
    target: Target,
    pixels: np.ndarray,
    pool: Pool,
    fps: float | None = None,
    layers: dict[str, np.ndarray] | None = None,
) -> None:
    write_still(
        target.path,
        target.format,
        pixels,
        premultiplied=target.encoding.alpha == "premultiplied",
        data=target.encoding.is_data,
        palette=() if target.encoding.channel else target.encoding.palette,
        fps=fps,
        half=target.half,
        layers=layers,
        pool=pool,
    )


def encoder(product: Product, *, overlap: bool = True) -> AbstractContextManager["Animation"]:
    from firesim.output.animation import open_animation

    (target,) = product.targets
    original, skipped = target.original, product.clip.frames[0] / product.clip.fps
    return open_animation(
        target.path,
        target.format,
        width=product.size.width,
        height=product.size.height,
        fps=product.clip.fps,
        frames=len(product.clip.frames),
        alpha=target.encoding.alpha != "opaque",
        straight=target.encoding.alpha == "straight",
        overlap=overlap,
        plays=target.plays,
        original=original and original._replace(start=original.start + skipped),
    )
