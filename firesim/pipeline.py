"""Simulates an effect and renders its frames, for every command, the preview and Python.

    Preset   | prepare     compiles the effect and runs every prepass     prepare/
    Setup    | simulate    steps the particles to a shot's time           sim/
    Snapshot | draw        projects them as splats                        renderer/view.py
    Drawing  | shade       lights and paints them, or gives them a style  renderer/stages.py
    Film     | develop     bloom, tone curve and background               renderer/stages.py
    Pixels   | composite   lays them into a plate, if there is one        renderer/plate/

Each stage is a function of the one before, and none calls back. `FrameRenderer` runs those from
`draw` on. It sees only a snapshot, so it cannot be disturbed when the simulation moves on.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from firesim.backend.arguments import Buffer
from firesim.backend.threads import Pool
from firesim.renderer.draw.camera import Framing
from firesim.renderer.frame import FrameRenderer, Setup
from firesim.renderer.view import View, Workspace
from firesim.scene.workload import live_particles
from firesim.sim.simulation import Report
from firesim.sim.world import Phase, phased

# Each frame that is rendered beside others has its own film, and its own splats or particles.
MOST_AT_ONCE, MOST_PIXELS_AT_ONCE, MOST_PARTICLES_AT_ONCE = 4, 17_000_000, 4_000_000

Work = Callable[[FrameRenderer], Callable[[], object]]
"""Renders what is wanted of a frame, and returns whatever must then be done in order."""


class Shot(NamedTuple):
    time: float  # seconds from the simulation's start
    framing: Framing
    on_plate: bool = False  # then the framing gives only the size
    phase: Phase | None = None  # of a loop that is shown catching or dying


class Assignment(NamedTuple):
    shot: Shot
    work: Work
    is_plain: bool  # it takes only pictures: no pass and no count, which need the particles again


class _Worker(NamedTuple):
    workspace: Workspace
    particles: dict[str, Buffer] | None  # room for its copy, if the world is shared


class Pipeline:
    """One simulation, and the plate that plays beside it. Shots must come in order of time."""

    def __init__(self, setup: Setup, pool: Pool, stepping: Report = lambda _: None) -> None:
        """`stepping` is told what share of the steps to the next shot has been taken."""
        self._setup, self._pool, self._stepping = setup, pool, stepping
        self._simulation = setup.simulation(pool)
        self._plate = setup.plate.player() if setup.plate else None
        self._workers = [_Worker(Workspace(setup.effect, pool), {})]
        self._has_begun = False

    def frame(self, shot: Shot) -> FrameRenderer:
        """Returns the frame for one shot, which all threads share. It holds until the next."""
        self._has_begun = True
        return self._frame(shot, self._workers[0]._replace(particles=None))

    def render(self, assignments: Iterable[Assignment], count: int) -> None:
        """Does them `count` at a time. If that is over 1, a frame holds only for `work`."""
        assignments = iter(assignments)
        if count == 1 or not self._has_begun:  # the first frame fills shared caches
            for assignment in assignments if count == 1 else islice(assignments, 1):
                assignment.work(self.frame(assignment.shot))()
        while len(self._workers) < count:
            self._workers.append(_Worker(Workspace(self._setup.effect, self._pool), {}))
        self._pool.side_by_side(
            assignments, self._workers[:count], self._begin, lambda work: work()
        )

    def close(self) -> None:
        if self._plate:
            self._plate.close()

    def _begin(self, assignment: Assignment, worker: _Worker) -> Callable[[], Callable[[], object]]:
        """Takes all that it needs of the world: the splats if they suffice, or else a copy."""
        if assignment.is_plain and self._setup.draws_once:
            renderer = self._frame(assignment.shot, worker._replace(particles=None))
            renderer.draw_ahead()
        else:
            renderer = self._frame(assignment.shot, worker)
        return partial(assignment.work, renderer)

    def _frame(self, shot: Shot, worker: _Worker) -> FrameRenderer:
        self._simulation.advance(shot.time, self._stepping)
        snapshot = self._simulation.world.snapshot(shot.time, worker.particles)
        if shot.phase:
            snapshot = phased(snapshot, self._setup.effect, shot.phase)
        on_plate = self._plate if shot.on_plate else None
        plate = on_plate.frame(shot.time, shot.framing[:2]) if on_plate else None
        framing = plate.framing if plate else shot.framing
        view = View(worker.workspace, snapshot, framing, self._setup.volumes(shot.time, shot.phase))
        return FrameRenderer(self._setup, view, plate)

    def frames_at_once(self, pixels: int) -> int:
        """How many frames of that size it pays to render side by side."""
        props, scene = self._setup.props, self._setup.effect.scene
        # A fluid's frame takes much memory, and its rays share out well.
        if self._pool.arrays is not np or (props and not props.is_still) or scene.fluids:
            return 1
        seconds = scene.warmup + scene.preset.time.duration
        particles = sum(sum(live_particles(part.preset, seconds).values()) for part in scene.parts)
        fitting = MOST_PIXELS_AT_ONCE // pixels, int(MOST_PARTICLES_AT_ONCE / max(particles, 1))
        return max(min(self._pool.size, MOST_AT_ONCE, *fitting), 1)


def frames(setup: Setup, shots: Iterable[Shot], pool: Pool) -> Iterator[FrameRenderer]:
    """Yields one frame after another. Each holds until the next is taken."""
    pipeline = Pipeline(setup, pool)
    try:
        yield from map(pipeline.frame, shots)
    finally:
        pipeline.close()


def engine(device: str, threads: Pool) -> AbstractContextManager[Pool]:
    """Opens the pool to render with. A GPU that is missing or fails is a `RenderError`."""
    if device == "cpu":
        return nullcontext(threads)
    from firesim.gpu.variants import opened

    return opened()
