"""A first picture on an empty cache, in units of numba compiling an empty function."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from bench.measure import FIRESIM, process, race, report, usage, versus

PEER = "import numba; numba.njit(lambda: None)()"


def main() -> None:
    unit = race({"peer": partial(process, sys.executable, "-c", PEER)}, 3)["peer"]
    for preset in ("classic", "campfire"):
        with tempfile.TemporaryDirectory() as name:
            line = FIRESIM, "render", preset, "--quiet", "-o", Path(name, "still.png")
            seconds = usage(*line, FIRESIM_CACHE_DIR=name).seconds
        report(f"The first render of {preset}", seconds / unit, "of numba", versus(seconds, unit))
