"""Records a sprite sheet, and writes its metadata."""

from functools import partial
from pathlib import Path

import numpy as np

from firesim.fields.fill import filled
from firesim.job import cells
from firesim.job.grid import GridRecorder, framed
from firesim.job.passes.particles import encoded, weighted_motion
from firesim.job.pixel_values import developed, motion_scale
from firesim.job.plan import sidecars
from firesim.job.recorders import Commit, Context, Entry, Frame
from firesim.job.request import Atlas, Clip, Encoding, Product, Size, Target
from firesim.job.timing import frame_times
from firesim.prepare.pacing import paced, samples
from firesim.renderer.frame import FrameRenderer
from firesim.sim.world import Phase

SOLID = 0.3  # the weight from which a pixel keeps its own vector
SHOWN = 0.1  # the weight from which its speed counts towards the scale
KEPT = 0.995  # of those pixels, the share that a fitted scale holds; sparks would waste its range
VISIBLE = 32  # alpha, of 255, above which a pixel on a cell's edge shows the cut
STRAY = 0.04  # the share of one edge that embers may cross without a warning


class Vectors:
    """Gathers the motion vectors of a flipbook.

    A shader looks a vector up where the effect is going to be, so vectors go on past the
    silhouette. They wait as floats until the last cell, since their scale may depend on all.
    """

    def __init__(self, sheet: Atlas) -> None:
        self._sheet = sheet
        self.cells: dict[int, np.ndarray] = {}
        self._speeds: list[np.ndarray] = []

    def add(self, place: int, renderer: FrameRenderer, seconds: float) -> None:
        sums = weighted_motion(renderer, seconds)
        vectors = filled(sums[:2] / SOLID, sums[2] / SOLID)
        if self._sheet.motion_y == "up":
            vectors[1] *= -1
        self.cells[place] = vectors.transpose(1, 2, 0)
        self._speeds.append(np.abs(vectors[:, sums[2] > SHOWN]).max(axis=0))

    def scale(self, fps: float) -> float:
        """Pixels a cell at either end of the range."""
        wanted = self._sheet.motion_scale
        if wanted != "auto":
            return wanted or motion_scale(len(self.cells[0]), fps)
        speeds = np.concatenate(self._speeds)
        fastest = np.quantile(speeds, KEPT) if len(speeds) else 0
        return float(f"{fastest:.3g}") or 1.0

    def clips(self, scale: float) -> bool:
        return self._sheet.motion_scale != "auto" and any(
            (speeds > scale).any() for speeds in self._speeds
        )


class Feather:
    """Fades the pixels of a cell to nothing at its border."""

    def __init__(self, size: Size, pixels: int, zoom: int, *, is_hard: bool) -> None:
        """From 0 on the border to 1 at `pixels` inside it. A hard one clears only the border."""
        weights = np.outer(_ramp(size.height, pixels), _ramp(size.width, pixels))
        weights = (weights > 0 if is_hard else weights).astype(np.float32)
        weights = weights.repeat(zoom, 0).repeat(zoom, 1)
        self._margin = np.nonzero(weights < 1)
        self._weights = weights[self._margin]

    def faded(
        self, pixels: np.ndarray, *, straight: bool = False, to: np.ndarray | None = None
    ) -> np.ndarray:
        """Straight colour stays as it is under its fading alpha. `to` is a bare background."""
        margin = pixels[self._margin]
        weights = self._weights.reshape(-1, *[1] * (margin.ndim - 1))
        rest = 0 if to is None else to[self._margin]
        mixed = margin * weights + rest * (1 - weights)
        if pixels.dtype.kind == "u":
            mixed = np.rint(mixed)
        if straight:
            mixed[:, :3] = margin[:, :3]
        pixels = pixels.copy()
        pixels[self._margin] = mixed
        return pixels


def _ramp(length: int, pixels: int) -> np.ndarray:
    inwards = np.minimum(np.arange(length), np.arange(length)[::-1])
    share = np.minimum(inwards / pixels, 1) if pixels else np.ones(length)
    return np.asarray(share * share * (3 - 2 * share), np.float32)


class AtlasRecorder(GridRecorder):
    def __init__(self, product: Product, context: Context, sheet: Atlas) -> None:
        preset, clip = context.preset, product.clip
        inner = Size(*(side - 2 * sheet.gutter for side in sheet.cell))
        feather = cells.feather(sheet)
        times = list(frame_times(preset, clip))
        trim, by_change = cells.runs_to_its_end(preset), sheet.pace == "change"
        seen = samples(times[0], clip.duration) if trim or by_change else times
        framing, self.view = framed(context, sheet.fit, seen, inner, sheet.gutter, feather)
        self.fps, self.durations = clip.fps, [1 / clip.fps] * len(times)
        if trim or by_change:
            edges = paced(
                context.prepass, framing, seen, len(times), trim=trim, by_change=by_change
            )
            times, self.durations = edges[:-1].tolist(), np.diff(edges).tolist()
            self.fps = len(times) / sum(self.durations)
        phases: dict[int, Phase] = {}
        if sheet.phases:
            times, phases = _phased(times[0], clip, *sheet.phases[::2])
            self.durations, self.counted = [1 / clip.fps] * len(times), sheet.phases[0]
        super().__init__(product, context, times, sheet.cell, framing, phases)
        self.sheet, self.vectors = sheet, Vectors(sheet)
        self.feather = Feather(inner, feather, self.zoom, is_hard=preset.style.kind == "pixel")
        self.pivot = self.view.x * self.zoom, self.view.y * self.zoom

    def record(self, place: int, frame: Frame) -> Commit:
        tiles = {}
        for encoding in dict.fromkeys(target.encoding for target in self.product.targets):
            if encoding.channel != "motion":
                tiles[encoding] = self._feathered(frame, encoding)
            elif place not in self.vectors.cells:
                self.vectors.add(place, frame.renderer, self.durations[place])
        alpha = frame.pixels(Encoding("straight", 8), self.fps)[..., 3]
        edges = (alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1])
        if any(np.mean(edge > VISIBLE) > STRAY for edge in edges):
            hint = "Keep it together, or choose its view with --fit SCALE,X,Y."
            if self.sheet.fit != "auto":
                hint = "Lower the camera's scale, or leave out --fit."
            self.context.note(f"the effect is cut by the edge of its cell. {hint}")
        return partial(self.put, place, tiles)

    def _feathered(self, frame: Frame, encoding: Encoding) -> np.ndarray:
        pixels = frame.pixels(encoding, self.fps)
        if encoding.is_data and encoding.channel != "mask":
            return self.feather.faded(pixels, straight=True) if pixels.ndim == 3 else pixels
        if encoding.alpha == "opaque" and not encoding.channel:
            return self.feather.faded(pixels, to=developed(frame.renderer.empty(), encoding))
        return self.feather.faded(pixels, straight=encoding.alpha == "straight")

    def finish(self, target: Target) -> Entry:
        if target.encoding.channel == "motion":
            self._put_vectors(target)
        entry = super().finish(target) | {"fps": self.fps}
        entry |= {"pivot": list(self.pivot), "camera": list(self.view)}
        if self.sheet.phases:
            entry["phases"] = list(self.sheet.phases)
        if self.sheet.pace == "change":
            entry["durations"] = [round(seconds, 6) for seconds in self.durations]
        if self.sheet.meta and not target.encoding.channel:
            self._write_meta(target)
            entry["meta"] = sidecars(self.product, target)
        return entry

    def _put_vectors(self, target: Target) -> None:
        scale = self.motion_scale = self.vectors.scale(self.fps)
        for place, vectors in self.vectors.cells.items():
            self.put(place, {target.encoding: encoded(vectors, target.encoding, scale)})
        self.motion_facts = {
            "fps": self.fps,
            "green": self.sheet.motion_y,
            "scale_uv": [scale / side for side in self.product.size],
            "scale_cell_uv": [scale / side for side in self.tile],
        }
        if self.vectors.clips(scale) and not target.encoding.linear:
            self.note_clipped_motion(target)

    def _write_meta(self, target: Target) -> None:
        from firesim.output.sheet_meta import AtlasLayout, write_meta

        preset, sheet = self.context.preset, self.sheet
        described = AtlasLayout(
            name=preset.name,
            columns=sheet.grid.width,
            rows=sheet.grid.height,
            cell_width=self.tile.width,
            cell_height=self.tile.height,
            fps=self.fps,
            loop=preset.time.loop,
            pivot=self.pivot,
            premultiplied=target.encoding.alpha == "premultiplied",
            durations=tuple(self.durations) if sheet.pace == "change" else (),
            phases=sheet.phases,
        )
        for kind in sheet.meta:
            write_meta(kind, Path(target.name), described)


def _phased(first: float, loop: Clip, start: int, end: int) -> tuple[list[float], dict[int, Phase]]:
    """Each cell's time and phase. At the joins, the start and the end are the loop's own frames."""
    count = len(loop.frames)
    lead = -start % count  # frames, so that the loop begins a whole number of periods on
    times = [first + (lead + cell) / loop.fps for cell in range(start + count + end)]
    phases = {
        cell: Phase("start", (cell + 1) / start, start / loop.fps) for cell in range(start - 1)
    }
    for cell in range(1, end):
        phases[start + count + cell] = Phase("end", cell / end, end / loop.fps)
    return times, phases
