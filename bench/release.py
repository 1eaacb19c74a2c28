"""This checkout beside release 297007d, on that release's presets, at 1920x1080 on two threads.

The release is unpacked from git into `build/`, and each side runs in processes of its own.
"""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from bench.measure import process, race, report, usage, versus

RELEASE = "297007d"
ROOT = Path(__file__).parent.parent
OLD = ROOT / "build" / RELEASE
GOALS = {
    **dict.fromkeys(("bonfire", "explosion", "smoke-plume"), 4.5),
    "flamethrower": 3.5,
    **dict.fromkeys(("campfire", "torch", "fire-wall"), 1.8),
}
SHEETLESS = ("explosion", "smoke-plume")  # sheets have since lost their combs, by design
OVERRIDES = {"explosion": {"time.fps": 5}}  # so that a few frames span its whole life
FRAMES = 12
PLAYER = f"""
import json, sys, time, firesim, numpy
file, threads, kept, overrides = sys.argv[1:]
preset = firesim.load(file, overrides=json.loads(overrides))
frames = firesim.frames(preset, size=(1920, 1080), threads=int(threads))
next(frames)
seconds, pair = 0, []
for number in range({FRAMES}):
    start = time.perf_counter()
    frame = next(frames)
    seconds += time.perf_counter() - start
    pair += [frame] if number in (3, 4) else []
numpy.save(kept, pair)
print(seconds / {FRAMES})
"""


def main() -> None:
    if not unpacked():
        print(f"skipped: this is no git checkout that holds {RELEASE}.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for preset in GOALS:
            compare(preset, folder)
        for preset in ("campfire", "bonfire"):
            alone, both = fastest(preset, folder, (ROOT, 1), (ROOT, 2))
            report(
                f"{preset}, a second thread", alone / both, "x one", versus(both, alone), least=1.7
            )
        commands(folder)
        first_runs(folder)


def unpacked() -> bool:
    if not OLD.exists():
        wanted = "git", "archive", RELEASE, "firesim", "presets"
        if (
            archive := subprocess.run(wanted, cwd=ROOT, capture_output=True, check=False)
        ).returncode:
            return False
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(OLD, filter="tar")
        for file in OLD.glob("presets/*.toml"):  # or it would extend today's campfire
            text = file.read_text("utf-8").replace(
                'extends = "campfire"', 'extends = "campfire.toml"'
            )
            file.write_text(text, "utf-8")
    return True


def play(side: Path, preset: str, threads: int, kept: Path) -> float:
    """Seconds a frame. Two successive frames are left in `kept`."""
    file, overrides = OLD / "presets" / f"{preset}.toml", json.dumps(OVERRIDES.get(preset, {}))
    line = sys.executable, "-P", "-c", PLAYER, file, str(threads), kept, overrides
    return float(process(*line, PYTHONPATH=str(side)))


def fastest(preset: str, folder: Path, *players: tuple[Path, int]) -> list[float]:
    """For each side and number of threads, taking turns. The nth leaves its frames in n.npy."""
    rounds = [
        [
            play(side, preset, threads, folder / f"{n}.npy")
            for n, (side, threads) in enumerate(players)
        ]
        for _ in range(2)
    ]
    return [min(seconds) for seconds in zip(*rounds, strict=True)]


def compare(preset: str, folder: Path) -> None:
    old, new = folder / "0.npy", folder / "1.npy"
    theirs, ours = fastest(preset, folder, (OLD, 2), (ROOT, 2))
    detail = f"{versus(ours, theirs)}: {1 / ours:.0f} fps"
    report(preset, theirs / ours, "x the release", detail, least=GOALS[preset])
    if preset in SHEETLESS:
        error = np.load(new).astype(np.float32) - np.load(old)
        for what, noise in (("frames", error), ("changes", np.diff(error, axis=0))):
            decibels = 10 * np.log10(255**2 / max(np.mean(noise**2), 1e-9))
            report(f"  its {what}, against the release's", decibels, "dB", least=45)


def command(preset: str, output: Path, *more: str) -> tuple[str | Path, ...]:
    file = OLD / "presets" / f"{preset}.toml"
    return sys.executable, "-P", "-m", "firesim", "render", file, "-q", "-o", output, *more


def first_runs(folder: Path) -> None:
    for preset, goal in (("classic", 0.55), ("campfire", 0.85)):
        theirs, ours = (
            usage(
                *command(preset, folder / "a.png"),
                PYTHONPATH=str(side),
                FIRESIM_CACHE_DIR=tempfile.mkdtemp(dir=folder),
            ).seconds
            for side in (OLD, ROOT)
        )
        name = f"The first run of {preset}"
        report(name, ours / theirs, "of the release", versus(ours, theirs), most=goal)


def commands(folder: Path) -> None:
    def line(preset: str, output: str, *more: str) -> tuple[str | Path, ...]:
        return command(preset, folder / output, *more)

    large = "--size", "1920x1080"
    for name, words, rounds, goal in (
        ("The campfire to MP4, whole process", line("campfire", "a.mp4", *large), 2, 1.7),
        ("A campfire still, whole process", line("campfire", "a.png"), 4, 1),
        ("A classic still, whole process", line("classic", "a.png"), 4, 1),
    ):
        runs = {side: partial(process, *words, PYTHONPATH=str(side)) for side in (OLD, ROOT)}
        best = race(runs, rounds)
        report(
            name, best[OLD] / best[ROOT], "x the release", versus(best[ROOT], best[OLD]), least=goal
        )
    peak = usage(*line("explosion", "a.mp4", *large, "--fps", "10"), PYTHONPATH=str(ROOT)).megabytes
    report("The explosion to MP4, peak memory", peak, "MB", most=600)
