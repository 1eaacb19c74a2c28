"""Times first runs: from the wheel that `make wheel` built, and from source on an empty cache."""

import compileall
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from bench.measure import FIRESIM, process, race, report, usage, versus
from firesim.preset import bundled
from firesim.version import __version__

PEER = "import numba; numba.njit(lambda: None)()"
WHEEL = Path(__file__).parents[1] / "dist" / f"firesim-{__version__}-py3-none-any.whl"


def main() -> None:
    if not WHEEL.exists():
        sys.exit("Run `make wheel` first.")
    with tempfile.TemporaryDirectory() as name:
        from_the_wheel(Path(name))
    from_source()


def from_the_wheel(folder: Path) -> None:
    with zipfile.ZipFile(WHEEL) as archive:
        archive.extractall(folder)
    compileall.compile_dir(folder, quiet=1)  # as pip does

    def render(preset: str) -> None:
        line = FIRESIM, "render", preset, "--quiet", "-o", folder / "still.png"
        process(*line, PYTHONPATH=str(folder), FIRESIM_CACHE_DIR=str(folder / "caches" / preset))

    runs = {name: race(dict.fromkeys((1, 2), partial(render, name)), 1) for name in bundled()}
    worst = max(runs, key=lambda name: runs[name][1] / runs[name][2])
    first, second = runs[worst].values()
    detail = f"{worst}: {versus(first, second)}"
    report("The worst first run from the wheel", first / second, "of the second", detail, most=1.5)

    goals = {"classic": 2, "campfire": 2.8}
    numpy_alone = partial(process, sys.executable, "-c", "import numpy")
    best = race({"N": numpy_alone} | {name: partial(render, name) for name in goals}, 15)
    for name, goal in goals.items():
        detail = versus(best[name], best["N"])
        report(f"render {name}, from the wheel", best[name] / best["N"], "N", detail, most=goal)


def from_source() -> None:
    unit = race({"peer": partial(process, sys.executable, "-c", PEER)}, 3)["peer"]
    for preset in ("classic", "campfire"):
        with tempfile.TemporaryDirectory() as name:
            line = FIRESIM, "render", preset, "--quiet", "-o", Path(name, "still.png")
            seconds = usage(*line, FIRESIM_CACHE_DIR=name).seconds
        report(
            f"The first {preset}, from source", seconds / unit, "of numba", versus(seconds, unit)
        )
