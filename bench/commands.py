"""Whole processes, in units of N: the time that `python -c "import numpy"` takes."""

import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bench.measure import FIRESIM, process, race, report, usage, versus

CLIP = "--duration", "4", "--fps", "25"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        process(FIRESIM, "compile", "--quiet")
        stills(folder / "still.png")
        for kind in ("gif", "mp4") if find_spec("av") else ("gif",):
            clips(folder / f"clip.{kind}")


def numpy_alone() -> None:
    process(sys.executable, "-c", "import numpy")


def stills(file: Path) -> None:
    render = partial(process, FIRESIM, "render", "-o", file)
    runners = {
        "N": numpy_alone,
        "--help": partial(process, FIRESIM, "--help"),
        "render classic": partial(render, "classic"),
        "render campfire": partial(render, "campfire"),
        "late": partial(render, "campfire", "--warmup", "300"),
    }
    best = race(runners, 15)
    for name, goal in (("--help", 0.7), ("render classic", 2), ("render campfire", 6)):
        report(name, best[name] / best["N"], "N", versus(best[name], best["N"]), most=goal)
    late = best["late"] / best["render campfire"]
    report("render campfire --warmup 300", late, "of the default", most=1.2)
    alone = min(
        usage(FIRESIM, "render", "campfire", "--threads", "1", "-o", file) for _ in range(5)
    )
    report("render campfire --threads 1", alone.cpu, "s of CPU")
    report("its memory", alone.megabytes, "MB", most=400)


def clips(file: Path) -> None:
    render = partial(process, FIRESIM, "render", "campfire", *CLIP, "-o", file, "--quality")
    goals = {"normal": 100, "draft": 45}
    best = race({quality: partial(render, quality) for quality in goals}, 3)
    unit = race({"N": numpy_alone}, 15)["N"]
    for quality, goal in goals.items():
        name, seconds = f"campfire, 100 frames to {file.suffix}, {quality}", best[quality]
        report(name, seconds / unit, "N", versus(seconds, unit), most=goal)
