"""On a real GPU: steps beside the same maths in CuPy and the card's bandwidth, then frames."""

import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

import firesim
from firesim import pipeline
from firesim.backend.threads import Pool
from firesim.effect.compile import compiled
from firesim.errors import RenderError
from firesim.preset import Preset
from firesim.scene import resolve
from firesim.scene.loader import parse
from firesim.sim.simulation import Simulation
from firesim.systems import SYSTEMS

COUNTS = 1_000_000, 10_000_000
HD, UHD = (1920, 1080), (3840, 2160)
STEPS, FRAMES, RATE = 240, 120, 60
GRAVITY, DRAG = 30.0, 0.5
STEP_BYTES = 4 * (12 + 9)  # the fields that a step reads and writes, for each particle
COPY_BYTES = 1 << 29

SWARM = f"""
image = {{ width = {HD[0]}, height = {HD[1]} }}
time = {{ warmup = 0, steps_per_second = {RATE} }}
[emitter.a]
lifetime = 100
position = {{ x = [-900, 900], y = [-400, 500] }}
speed = [10, 60]
spread = 360
gravity = {GRAVITY}
drag = {DRAG}
size = 2
intensity = 0.02
"""


def main() -> None:
    with pipeline.engine("cuda", Pool()) as pool:
        print(pool.arrays.cuda.runtime.getDeviceProperties(0)["name"].decode())
        bandwidth = copy_bandwidth(pool)
        print(f"A copy on the card moves {bandwidth / 1e9:,.0f} GB/s")
        print(f"{'Steps a second':16}{'firesim':>10}{'CuPy':>10}{'bandwidth limit':>18}")
        for particles in COUNTS:
            ours, theirs = steps(pool, particles)
            limit = bandwidth / (STEP_BYTES * particles)
            print(f"{particles:<16,}{ours:10,.0f}{theirs:10,.0f}{limit:18,.0f}")
    print(f"{'Frames a second':40}{'cuda':>8}{'cpu':>8}")
    clip = {"time.fps": RATE, "time.duration": (FRAMES + 2) / RATE}
    warnings.filterwarnings("ignore", "this may take about")  # on one core, and for every frame
    campfire, most = firesim.load("campfire", clip), COUNTS[-1]
    for name, preset, size in (
        (f"{most:,} particles", swarm(most, clip), HD),
        ("campfire", campfire, HD),
        ("campfire", campfire, UHD),
        ("bonfire", firesim.load("bonfire", clip), HD),
        ("bonfire", firesim.load("bonfire", clip), UHD),
    ):
        on_gpu = pace(firesim.frames(preset, size=size, device="cuda").__next__, FRAMES)
        on_cpu = pace(firesim.frames(preset, size=size).__next__, max(FRAMES // 10, 1))
        print(f"{f'{name} at {size[0]}x{size[1]}':40}{on_gpu:8.1f}{on_cpu:8.1f}")


def swarm(particles: int, overrides: dict[str, object]) -> Preset:
    return parse(SWARM, overrides={"emitter.a.burst": particles, **overrides})


def pace(work: Callable[[], object], times: int, wait: Callable[[], object] = lambda: 0) -> float:
    """Calls a second. The first two, which may compile, are not timed."""
    work(), work(), wait()
    started = time.perf_counter()
    for _ in range(times):
        work()
    wait()
    return times / (time.perf_counter() - started)


def copy_bandwidth(pool: Pool) -> float:
    """Bytes read and written a second."""
    source, target = (pool.arrays.zeros(COPY_BYTES // 4, np.float32) for _ in range(2))
    copies = pace(lambda: np.copyto(target, source), 20, lambda: pool.fetch(target[:1]))
    return 2 * COPY_BYTES * copies


def steps(pool: Pool, particles: int) -> tuple[float, float]:
    """Gravity and exact drag, from the same start. Both must end in the same places."""
    simulation = Simulation(compiled(resolve(swarm(particles, {})), SYSTEMS), pool)
    for step in range(16):  # the first sweep for the dead compiles CuPy's kernels
        simulation.advance(step / RATE)
    times: Iterator[float] = (later / RATE for later in count(step + 1))

    def state() -> tuple[np.ndarray, np.ndarray]:
        (run,) = simulation.world.runs(0)
        found = simulation.world.particles(run)
        return found.body.position, found.velocity.own

    place, velocity = (part.copy() for part in state())
    gravity = pool.arrays.asarray([[0], [-GRAVITY], [0]], np.float32)
    z = DRAG / RATE
    first, second = -math.expm1(-z) / z, (z + math.expm1(-z)) / z**2

    def in_cupy() -> None:
        change = (gravity - velocity * DRAG) / RATE
        np.add(place, (velocity + change * second) / RATE, out=place)
        np.add(velocity, change * first, out=velocity)

    ours = pace(lambda: simulation.advance(next(times)), STEPS, lambda: pool.fetch(place[0, :1]))
    theirs = pace(in_cupy, STEPS, lambda: pool.fetch(place[0, :1]))
    assert float(np.abs(state()[0] - place).max()) < 0.05, "the two disagree"
    return ours, theirs


if __name__ == "__main__":
    try:
        main()
    except RenderError as error:
        sys.exit(f"firesim: {error}")
