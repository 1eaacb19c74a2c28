"""A plan in; its files and a report out. One simulation feeds every recorder."""

import heapq
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import groupby, tee
from typing import NamedTuple, TypedDict

from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.job import recorders, visibility
from firesim.job.plan import Plan
from firesim.job.products import Product
from firesim.job.recorders import Context, Entry, Frame, Recorder
from firesim.job.request import Atlas
from firesim.pipeline import Exposure, Shot
from firesim.scene import resolve


class Report(TypedDict):
    """What `--json` prints."""

    preset: str
    seed: int
    particles: dict[str, int]
    outputs: list[Entry]
    seconds: float


class Demand(NamedTuple):
    """A shot that a recorder needs."""

    shot: Shot
    recorder: Recorder
    place: int


def run(
    plan: Plan,
    pool: Pool,
    note: Callable[[str], None],
    progress: Callable[[int, int], None] | None = None,
    watch: Callable[[Demand, Exposure], None] | None = None,
    warming: Callable[[float], None] = lambda _: None,
) -> Report:
    """Calls `note` once for each remark to the user, and `progress` with shots done and in all.

    `watch` sees each exposure after it has been recorded. `warming` gets the share that is done
    of the steps to the next shot.
    """
    started, preset = time.perf_counter(), plan.preset
    said: set[str] = set()

    def note_once(text: str) -> None:
        if text not in said:
            said.add(text)
            note(text)

    for text in (*plan.notes, *resolve(preset).notes):
        note_once(text)
    particles: dict[str, int] = {}
    with pipeline.engine(plan.device, pool) as engine, ExitStack() as unfinished:
        context = Context(preset, pool, engine, unfinished, note_once)
        active = [_recorder(product, context) for product in plan.products]
        done, total = 0, sum(recorder.count for recorder in active)
        asked, answered = tee(_schedule(active))
        targets = [target for product in plan.products for target in product.targets]
        film_only = not watch and not any(target.encoding.channel for target in targets)
        shots = (demands[0].shot for demands in asked)
        exposures = pipeline.exposures(preset, shots, engine, warming, film_only=film_only)
        for exposure, demands in zip(exposures, answered, strict=True):
            frame = Frame(exposure)
            for demand in demands:
                _, recorder, place = demand
                if recorder is active[0] and place == recorder.counted:
                    particles = dict(exposure.particles)
                    for text in visibility.notes(exposure):
                        note_once(text)
                recorder.record(place, frame)
                if watch:
                    watch(demand, exposure)
            done += len(demands)
            if progress:
                progress(done, total)
        outputs = [
            recorder.finish(target) for recorder in active for target in recorder.product.targets
        ]
    return Report(
        preset=preset.name,
        seed=preset.seed,
        particles=particles,
        outputs=outputs,
        seconds=round(time.perf_counter() - started, 3),
    )


def _recorder(product: Product, context: Context) -> Recorder:
    if product.kind == "still":
        return recorders.StillRecorder(product, context)
    if product.kind == "frames":
        return recorders.FramesRecorder(product, context)
    if product.kind == "animation":
        return recorders.AnimationRecorder(product, context)
    if product.kind == "chunk":
        from firesim.job.chunks import ChunkRecorder

        return ChunkRecorder(product, context)
    if isinstance(product.kind, Atlas):
        from firesim.job.atlas.sheet import AtlasRecorder

        return AtlasRecorder(product, context, product.kind)
    from firesim.job.atlas.strip import StripRecorder

    return StripRecorder(product, context, product.kind)


def _schedule(active: list[Recorder]) -> Iterator[list[Demand]]:
    """Every demand in order of time, with those for the same shot together."""

    def demands(recorder: Recorder) -> Iterator[Demand]:
        return (Demand(shot, recorder, place) for place, shot in recorder.shots)

    merged = heapq.merge(*map(demands, active), key=lambda demand: demand.shot)
    return (list(same) for _, same in groupby(merged, key=lambda demand: demand.shot))
