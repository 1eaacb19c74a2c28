"""What a fluid costs: a frame and a still of blast, its memory, and its growth with the cells."""

import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import firesim
from bench.measure import report, usage
from firesim.backend.threads import Pool
from firesim.pipeline import Pipeline, Shot
from firesim.prepare import prepare
from firesim.renderer.draw.camera import Framing
from firesim.scene.loader import parse

RENDER = sys.executable, "-m", "firesim", "render", "--quiet"
FULL_BOX = """
space = "3d"
fluid = {{ size = {{ x = 1, y = 1, z = 1 }}, position = {{}}, cells = {}, buoyancy = 1 }}
emitter.a = {{ burst = 1, position.y = 0.5, size = 0.9, fluid = {{ soot = 1, heat = 1 }} }}
"""


def cpu_seconds(work: Callable[[], object], rounds: int = 5) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(rounds))


def frame(name: str) -> float:
    """Its still at 1080p, on one thread, once the simulation has reached that moment."""
    preset, pool = firesim.load(name), Pool(1)
    pipeline = Pipeline(prepare(preset, pool), pool)
    shot = Shot(preset.time.at + 0.01, Framing(1920, 1080, 1080 / preset.image.height))
    return cpu_seconds(lambda: pipeline.frame(shot).picture())


def step(cells: int) -> float:
    """Seconds for each cell, in a box that is full of smoke."""
    (fluid,) = prepare(parse(FULL_BOX.format(cells)), Pool(1)).fluids
    return cpu_seconds(fluid.solver.advance) / math.prod(fluid.grid.shape)


def main() -> None:
    blast, puffs = frame("blast"), frame("explosion")
    detail = f"{blast / puffs:.1f} times explosion's {puffs:.2f} s"
    report("A 1080p frame of blast", blast, "CPU seconds", detail, most=0.6)

    small, large = step(64), step(128)
    detail = f"{large * 1e9:.0f} ns against {small * 1e9:.0f}"
    report("A cell's step, with 8 times the cells", large / small, "times", detail, most=1.5)

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "still.png"
        commands = (*RENDER, "blast", "-o", file), (sys.executable, "-c", "import numpy")
        rounds = [[usage(*command) for command in commands] for _ in range(3)]
        still, numpy = (min(each) for each in zip(*rounds, strict=True))
        detail = f"{still.seconds:.2f} s, {still.cpu:.2f} of CPU; numpy {numpy.seconds:.2f} s"
        report(
            "The still of blast", still.seconds / numpy.seconds, "imports of numpy", detail, most=20
        )
        clip = usage(
            *RENDER,
            "blast",
            "--size",
            "1920x1080",
            "--fps",
            "5",
            "-o",
            file.with_name("{frame}.jpg"),
        )
        report(
            "Memory of its 1080p clip",
            clip.megabytes,
            "MB",
            f"the still {still.megabytes:.0f}",
            most=500,
        )
