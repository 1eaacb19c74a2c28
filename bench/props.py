"""The fire-pit: its still against importing numpy, and a further frame against the campfire."""

import sys
import tempfile
from pathlib import Path

from bench.frames import FRAMES, player
from bench.measure import FIRESIM, race, report, usage, versus
from firesim.scene.loader import load

ROUNDS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        still = FIRESIM, "render", "fire-pit", "-q", "-o", Path(folder) / "fire.png"
        usage(*still)
        runs = [(usage(*still), usage(sys.executable, "-c", "import numpy")) for _ in range(ROUNDS)]
    ours, numpy = (min(each) for each in zip(*runs, strict=True))
    detail = versus(ours.seconds, numpy.seconds)
    report("A fire-pit still", ours.seconds / numpy.seconds, "imports of numpy", detail, most=15)
    report("Its memory", ours.megabytes, "MB", most=500)
    best = race({name: player(load(name), 2) for name in ("fire-pit", "campfire")})
    detail = versus(best["fire-pit"] / FRAMES, best["campfire"] / FRAMES)
    report(
        "A further frame", best["fire-pit"] / best["campfire"], "x the campfire's", detail, most=1.6
    )
