"""A plan in; its files and a report out. One simulation feeds every recorder."""

import heapq
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import groupby, tee
from typing import NamedTuple, TypedDict

from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.job import recorders
from firesim.job.plan import Plan
from firesim.job.products import Product
from firesim.job.recorders import Entry, Recorder, Studio, Take
from firesim.job.request import Sheet
from firesim.pipeline import Exposure, Shot


class Report(TypedDict):
    """What `--json` prints."""

    preset: str
    seed: int
    particles: dict[str, int]
    outputs: list[Entry]
    seconds: float


class Booking(NamedTuple):
    """A recorder's wish for one shot."""

    shot: Shot
    recorder: Recorder
    place: int


def run(
    plan: Plan,
    pool: Pool,
    note: Callable[[str], None],
    progress: Callable[[int, int], None] | None = None,
    watch: Callable[[Booking, Exposure], None] | None = None,
) -> Report:
    """Calls `note` once for each remark to the user, and `progress` with shots done and in all.

    `watch` sees each exposure after it has been recorded.
    """
    started, preset = time.perf_counter(), plan.preset
    said: set[str] = set()

    def note_once(text: str) -> None:
        if text not in said:
            said.add(text)
            note(text)

    for text in (*plan.notes, *pipeline.notes(preset)):
        note_once(text)
    particles: dict[str, int] = {}
    with pipeline.engine(plan.device, pool) as engine, ExitStack() as unfinished:
        studio = Studio(preset, pool, engine, unfinished, note_once)
        crew = [_recorder(product, studio) for product in plan.products]
        done, total = 0, sum(recorder.count for recorder in crew)
        asked, answered = tee(_schedule(crew))
        exposures = pipeline.exposures(preset, (bookings[0].shot for bookings in asked), engine)
        for exposure, bookings in zip(exposures, answered, strict=True):
            take = Take(exposure)
            for booking in bookings:
                _, recorder, place = booking
                if recorder is crew[0] and place == recorder.counted:
                    particles = dict(exposure.particles)
                recorder.record(place, take)
                if watch:
                    watch(booking, exposure)
            done += len(bookings)
            if progress:
                progress(done, total)
        outputs = [
            recorder.finish(target) for recorder in crew for target in recorder.product.targets
        ]
    return Report(
        preset=preset.name,
        seed=preset.seed,
        particles=particles,
        outputs=outputs,
        seconds=round(time.perf_counter() - started, 3),
    )


def _recorder(product: Product, studio: Studio) -> Recorder:
    if product.kind == "still":
        return recorders.StillRecorder(product, studio)
    if product.kind == "frames":
        return recorders.FramesRecorder(product, studio)
    if product.kind == "animation":
        return recorders.AnimationRecorder(product, studio)
    if product.kind == "reel":
        from firesim.job.reels import ReelRecorder

        return ReelRecorder(product, studio)
    from firesim.job import mosaics

    if isinstance(product.kind, Sheet):
        return mosaics.SheetRecorder(product, studio, product.kind)
    return mosaics.StripRecorder(product, studio, product.kind)


def _schedule(crew: list[Recorder]) -> Iterator[list[Booking]]:
    """Every wish in order of time, with those for the same shot together."""

    def bookings(recorder: Recorder) -> Iterator[Booking]:
        return (Booking(shot, recorder, place) for place, shot in recorder.shots)

    merged = heapq.merge(*map(bookings, crew), key=lambda booking: booking.shot)
    return (list(same) for _, same in groupby(merged, key=lambda booking: booking.shot))
