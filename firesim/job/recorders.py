"""Names the shots that each product needs, and writes its files as they arrive."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from firesim import paths
from firesim.backend.threads import Pool
from firesim.job import pixel_values
from firesim.job.plan import sidecars
from firesim.job.request import Clip, Encoding, Product, Size, Target
from firesim.job.timing import frame_times, still_time
from firesim.output import files
from firesim.output.stills import COMPOSITE, Still, write_still
from firesim.pipeline import Shot
from firesim.prepare import Prepass
from firesim.prepare.framing import camera_framing
from firesim.preset import Preset
from firesim.preset.schema import Image
from firesim.renderer.film.develop import BLACK, backdrop, srgb_pixels
from firesim.renderer.frame import FrameRenderer
from firesim.renderer.raster.film import Film

if TYPE_CHECKING:
    from firesim.output.animation import Animation

Entry = dict[str, object]  # one item of the report's "outputs"
Commit = Callable[[], object]  # the part of recording a frame that must be done in order
UNKEPT = "mask"  # the pass whose pixels are made only when written, since there may be hundreds


class Context(NamedTuple):
    """What the recorders of one run share."""

    preset: Preset
    pool: Pool  # for writing files
    prepass: Prepass
    unfinished: ExitStack  # closing it completes the open files, or on an error discards them
    note: Callable[[str], None]


class Frame:
    """One frame's pixels, developed once for each encoding however many files show it."""

    def __init__(self, renderer: FrameRenderer) -> None:
        self.renderer = renderer
        self._pixels: dict[tuple[Encoding, float], np.ndarray] = {}

    def pixels(self, encoding: Encoding, fps: float) -> np.ndarray:
        if encoding.channel == UNKEPT:
            return pixel_values.pixels_of(self.renderer, encoding, fps)
        key = encoding, fps if encoding.channel else 0  # motion depends on the rate
        if key not in self._pixels:
            self._pixels[key] = pixel_values.pixels_of(self.renderer, encoding, fps)
        return self._pixels[key]


class Recorder:
    """As it stands it needs no shot, which suits a file that is known beforehand."""

    shots: Iterable[tuple[int, Shot]] = ()  # in rising time, each with its place in the product
    count = 0
    counted = 0  # the place of the shot whose particles are reported

    def __init__(self, product: Product, context: Context) -> None:
        self.product, self.context = product, context
        self.pixels_a_shot = product.size.width * product.size.height
        self.motion_scale: float | None = None
        self.motion_facts: dict[str, object] = {}  # for the file that describes the vectors
        self._squeezed: set[str] = set()  # the targets that `max_bytes` has had a note on

    def record(self, place: int, frame: Frame) -> Commit:
        """Takes the pixels that it needs. Other threads may be doing so for other places."""
        return self.write(frame, self.product.targets)

    def finish(self, target: Target) -> Entry:
        """Completes a target after the last shot, and describes it."""
        width, height = target.format.stored_size(*self.product.size)
        entry: Entry = {"path": target.name, "width": width, "height": height, "frames": self.count}
        if target.encoding.channel == "motion" and not target.encoding.linear:
            entry |= {"motion_scale": self.motion_scale, "meta": [self._describe_motion(target)]}
        return entry

    def write(
        self, frame: Frame, targets: Sequence[Target], naming: Callable[[str], str] = str
    ) -> Commit:
        """Develops a still for each target now. Writing them waits, so files appear in order."""
        fps = self.product.clip.fps
        for target in targets:
            for encoding in (target.encoding, *(encoding for _, encoding in target.layers)):
                if encoding.channel != UNKEPT:
                    frame.pixels(encoding, fps)

        def commit() -> None:
            for target in targets:
                layers = {layer: frame.pixels(encoding, fps) for layer, encoding in target.layers}
                self.save(target, self.pixels(frame, target), naming, fps=fps, layers=layers)

        return commit

    def save(
        self, target: Target, pixels: np.ndarray, naming: Callable[[str], str] = str, **more: Any
    ) -> None:
        """Writes one still. `more` holds other fields of `Still`."""
        encoding = target.encoding
        still = Still(
            pixels,
            premultiplied=encoding.alpha == "premultiplied",
            is_data=encoding.is_data,
            palette=() if encoding.channel else encoding.palette,
            xmp=COMPOSITE if target.is_composite else b"",
            writing=target.writing,
            pool=self.context.pool,
            **more,
        )
        note = write_still(target.path and Path(naming(target.name)), target.format, still)
        if note and target.name not in self._squeezed:  # one frame speaks for its series
            self._squeezed.add(target.name)
            self.context.note(note)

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
        self.shots, self.count = [(0, still_shot(context.prepass, product.size))], 1


class TrackRecorder(Recorder):
    def finish(self, target: Target) -> Entry:
        from firesim.renderer.plate.sources import sources

        track = sources(self.context.preset).track
        assert track
        with files.opened(target.path) as file:
            file.write(track.written().encode())
        return super().finish(target) | {"frames": int(track.frames[-1]) + 1}


class TableRecorder(Recorder):
    """Writes the tone curve, by developing a film that holds a lattice of lights."""

    def finish(self, target: Target) -> Entry:
        from firesim.output import cube

        lights, pool = cube.lights(), self.context.pool
        film = Film.blank(cube.SIDE, cube.SIDE**2, pool)
        film.light[:] = lights
        image = Image(tone=self.context.preset.image.tone)
        black = backdrop(BLACK, film.width, film.height, display=False)
        write_still(
            target.path, target.format, Still(srgb_pixels(film, black, image, "opaque", 16, pool))
        )
        return {"path": target.name, "width": cube.SIDE, "height": cube.SIDE, "frames": 1}


class ClipRecorder(Recorder):
    def __init__(self, product: Product, context: Context) -> None:
        super().__init__(product, context)
        frames, shots = product.clip.frames, clip_shots(context.prepass, product.size, product.clip)
        self.shots = zip(frames, shots, strict=True)
        self.count, self.counted = len(frames), frames[0]

    def finish(self, target: Target) -> Entry:
        return super().finish(target) | {"fps": self.product.clip.fps}


class FramesRecorder(ClipRecorder):
    def record(self, place: int, frame: Frame) -> Commit:
        number, targets = self.product.clip.first_number + place, self.product.targets
        return self.write(frame, targets, partial(paths.numbered, frame=number))


class AnimationRecorder(ClipRecorder):
    def __init__(self, product: Product, context: Context) -> None:
        super().__init__(product, context)
        (self.target,) = product.targets
        self._open = context.unfinished.enter_context(ExitStack())
        self.animation = self._open.enter_context(encoder(product, overlap=context.pool.size > 1))

    def record(self, place: int, frame: Frame) -> Commit:
        return partial(self.animation.add, self.pixels(frame, self.target))

    def finish(self, target: Target) -> Entry:
        self._open.close()
        entry, written = super().finish(target), self.animation.written
        if self.animation.note:
            self.context.note(self.animation.note)
        if written.frames < self.count:
            entry |= {"frames": written.frames, "fps": float(written.fps)}
        return entry


def still_shot(prepass: Prepass, size: Size) -> Shot:
    preset = prepass.preset
    return Shot(still_time(preset), camera_framing(prepass, *size), bool(preset.plate.file))


def clip_shots(prepass: Prepass, size: Size, clip: Clip) -> Iterator[Shot]:
    still = still_shot(prepass, size)
    return (still._replace(time=time) for time in frame_times(prepass.preset, clip))


def encoder(product: Product, *, overlap: bool = True) -> AbstractContextManager["Animation"]:
    from firesim.output.animation import open_animation
    from firesim.output.clip import Spec, exact_rate

    (target,) = product.targets
    original, skipped = target.original, product.clip.frames[0] / product.clip.fps
    spec = Spec(
        target.path,
        target.format,
        *product.size,
        fps=exact_rate(product.clip.fps),
        frames=len(product.clip.frames),
        alpha=target.encoding.alpha != "opaque",
        straight=target.encoding.alpha == "straight",
        overlap=overlap,
        writing=target.writing,
        original=original and original._replace(start=original.start + skipped),
    )
    return open_animation(spec)
