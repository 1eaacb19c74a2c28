"""Carries out a plan. Commands, batches, the preview and Python all render through here."""

import heapq
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

from firesim import system
from firesim.backend.threads import Pool
from firesim.job import recorders
from firesim.job.plan import Plan, bytes_of
from firesim.job.recorders import Commit, Context, Frame, Recorder, clip_shots, still_shot
from firesim.job.request import PASSES, Atlas, Product
from firesim.job.visibility import title_notes, visibility_notes
from firesim.notes import Notes
from firesim.output import files
from firesim.pipeline import Assignment, Pipeline, Shot, engine
from firesim.prepare import Prepass, prepare
from firesim.renderer.frame import FrameRenderer
from firesim.sim.simulation import Report as Stepping

T = TypeVar("T")
RECORDERS = {
    "still": recorders.StillRecorder,
    "frames": recorders.FramesRecorder,
    "animation": recorders.AnimationRecorder,
    "track": recorders.TrackRecorder,
    "table": recorders.TableRecorder,
}


class Demand(NamedTuple):
    """A shot that a recorder needs."""

    shot: Shot
    recorder: Recorder
    place: int


Watch = Callable[[Demand, FrameRenderer], Commit]
"""Looks at each frame that a recorder has taken, and returns what must then be done in order."""


class Run:
    """A plan that has been prepared. `engine` renders, and is `pool` itself or a GPU."""

    def __init__(self, plan: Plan, pool: Pool, engine: Pool, notes: Notes) -> None:
        self._started, self.plan, self._pool, self._notes = time.perf_counter(), plan, pool, notes
        self._prepass, self._engine = Prepass(plan.preset, engine), engine
        self.setup = prepare(plan.preset, engine, self._prepass)
        if self.setup.plate and any(PASSES[name].needs_plate for name in plan.passes):
            self.setup = self.setup._replace(plate=self.setup.plate._replace(is_needed=True))
        notes.extend(title_notes(self.setup))

    def write(
        self,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
        stepping: Stepping = lambda _: None,
        watch: Watch | None = None,
    ) -> dict[str, Any]:
        """Writes every file from one simulation, and returns what `--json` prints.

        `progress` counts their shots.
        """
        preset, passes, particles, done = self.plan.preset, self.plan.passes, dict[str, int](), 0

        def is_counted(demand: Demand) -> bool:
            return demand.recorder is active[0] and demand.place == active[0].counted

        def assigned(demands: list[Demand]) -> Assignment:
            is_plain = not (passes or watch or any(map(is_counted, demands)))
            return Assignment(demands[0].shot, partial(record, demands), is_plain)

        def record(demands: list[Demand], renderer: FrameRenderer) -> Commit:
            frame, commits = Frame(renderer), list[Commit]()
            for demand in demands:
                if is_counted(demand):
                    particles.update(renderer.view.counts())
                    commits.append(partial(self._notes.extend, visibility_notes(renderer)))
                commits.append(demand.recorder.record(demand.place, frame))
                commits += [watch(demand, renderer)] if watch else []
            return partial(commit, commits, len(demands))

        def commit(commits: list[Commit], count: int) -> None:
            nonlocal done
            for each in commits:
                each()
            progress(done := done + count, sum(recorder.count for recorder in active))

        with ExitStack() as unfinished:
            context = Context(preset, self._pool, self._prepass, unfinished, self._notes.add)
            active = [_recorder(product, context) for product in self.plan.products]
            assignments = map(assigned, _schedule(active))
            with closing(Pipeline(self.setup, self._engine, stepping)) as pipeline:
                pixels = max(recorder.pixels_a_shot for recorder in active)
                # A still's masks are made only as it is written, which needs its frame.
                is_lazy = recorders.UNKEPT in passes and any(
                    product.kind in ("still", "frames") for product in self.plan.products
                )
                pipeline.render(assignments, 1 if is_lazy else pipeline.frames_at_once(pixels))
            with files.together():  # so that a sheet is never left with older metadata
                outputs = [one.finish(target) for one in active for target in one.product.targets]
        for entry, (product, target) in zip(outputs, self.plan.targets, strict=True):
            entry["bytes"] = bytes_of(product, target)
        report = {"preset": preset.name, "seed": preset.seed, "particles": particles}
        seconds = round(time.perf_counter() - self._started, 3)
        return report | {"outputs": outputs, "seconds": seconds}

    def stream(
        self,
        take: Callable[[FrameRenderer], T],
        frames: range | None = None,
        *,
        is_plain: bool = False,
    ) -> Iterator[T]:
        """What `take` makes of each frame of the plan's one product, or of some of its frames.

        Where frames are rendered side by side, the next few are made while the caller has control.
        `is_plain` is as for an `Assignment`.
        """
        from firesim.backend.lookahead import Lookahead

        (product,) = self.plan.products
        if product.kind == "still":
            shots = iter([still_shot(self._prepass, product.size)])
        else:
            clip = product.clip if frames is None else product.clip._replace(frames=frames)
            shots = clip_shots(self._prepass, product.size, clip)

        def render(some: Iterator[Shot], put: Callable[[T], None]) -> None:
            def work(renderer: FrameRenderer) -> Commit:
                return partial(put, take(renderer))

            pipeline.render((Assignment(shot, work, is_plain) for shot in some), count)

        system.expect_large_blocks()
        pipeline = Pipeline(self.setup, self._engine)
        count = pipeline.frames_at_once(product.size.width * product.size.height)
        with closing(Lookahead(shots, render, pipeline.close)) as ahead:
            # The first frame is rendered here too, so that Ctrl-C need not wait for the warm-up.
            is_ahead = count > 1 and product.kind != "still"
            yield from map(take, map(pipeline.frame, islice(shots, 1 if is_ahead else None)))
            yield from ahead if is_ahead else ()


@contextmanager
def prepared(plan: Plan, pool: Pool, notes: Notes) -> Iterator[Run]:
    """Passes on the plan's notes, opens its device, and runs its prepasses."""
    notes.extend(plan.notes)
    with engine(plan.device, pool) as opened:
        yield Run(plan, pool, opened, notes)


def _recorder(product: Product, context: Context) -> Recorder:
    if product.kind == "chunk":
        from firesim.job.chunks import ChunkRecorder

        return ChunkRecorder(product, context)
    if isinstance(product.kind, str):
        return RECORDERS[product.kind](product, context)
    if isinstance(product.kind, Atlas):
        from firesim.job.sheet import AtlasRecorder

        return AtlasRecorder(product, context, product.kind)
    from firesim.job.grid import StripRecorder

    return StripRecorder(product, context, product.kind)


def _schedule(active: list[Recorder]) -> Iterator[list[Demand]]:
    """Every demand in order of time, with those for the same shot together."""

    def demands(recorder: Recorder) -> Iterator[Demand]:
        return (Demand(shot, recorder, place) for place, shot in recorder.shots)

    merged = heapq.merge(*map(demands, active), key=lambda demand: demand.shot)
    return (list(same) for _, same in groupby(merged, key=lambda demand: demand.shot))
