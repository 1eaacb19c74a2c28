"""What maps and styles add to a sheet. Each is a whole process."""

import tempfile
from functools import partial
from pathlib import Path

from bench.commands import numpy_alone
from bench.measure import FIRESIM, process, race, report, versus

GRID = "--grid", "8x8", "--cell", "256x256"
PIXEL = "toon-torch", "--style", "pixel", "--loop", "--grid", "10x1", "--cell", "32x48"


def main() -> None:
    process(FIRESIM, "compile", "--quiet")
    with tempfile.TemporaryDirectory() as folder:
        sheet = partial(process, FIRESIM, "sheet", "--quiet", "-o", Path(folder, "sheet.png"))
        for preset, name, options in (
            ("smoke-plume", "with light maps", ("--pass", "lightmap")),
            ("torch", "in the toon style", ("--style", "toon")),
        ):
            plain = partial(sheet, preset, *GRID)
            best = race({"plain": plain, name: partial(plain, *options)}, 1)
            ratio, detail = best[name] / best["plain"], versus(best[name], best["plain"])
            report(f"8x8 {preset}, {name}", ratio, "of the plain sheet", detail, most=3)
        best = race({"N": numpy_alone, "pixel": partial(sheet, *PIXEL)}, 5)
        detail = versus(best["pixel"], best["N"])
        report("10-cell pixel torch", best["pixel"] / best["N"], "N", detail, most=15)
