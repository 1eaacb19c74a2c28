"""The fire-pit: its still against importing numpy, and further frames, still and orbiting."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from bench import release
from bench.frames import FRAMES, player
from bench.measure import FIRESIM, race, report, usage, versus
from firesim.scene.loader import load

ROUNDS = 5
ORBIT = {"camera.orbit": 10, "time.duration": 1.04}  # 25 frames after the first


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
    if release.unpacked():
        orbiting()


def orbiting() -> None:
    """At 1920x1080 on two threads. One round serves, since the release takes most of a minute."""
    with tempfile.TemporaryDirectory() as folder:
        kept = Path(folder) / "theirs.npy", Path(folder) / "ours.npy"
        theirs, ours = (
            release.play(side, "fire-pit", 2, ORBIT, file)
            for side, file in zip((release.OLD, release.ROOT), kept, strict=True)
        )
        error = np.load(kept[0]).astype(np.float32) - np.load(kept[1])
    report("An orbiting frame", theirs / ours, "x the release", versus(ours, theirs), least=4)
    report("  one of them, against the release's", 10 * np.log10(255**2 / np.mean(error**2)), "dB")
