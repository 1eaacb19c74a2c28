"""Compares this checkout with release 0.2.0, at 1920x1080 on two threads.

The release is unpacked from git into `build/`, and each side runs in processes of its own.
"""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from bench.measure import process, race, report, usage, versus
from bench.plates import video

RELEASE = "20a5de9"
ROOT = Path(__file__).parent.parent
OLD = ROOT / "build" / RELEASE
GOALS = {"campfire": 1.15, "fire-pit": 1.25, "fire-wall": 1.15, "title": 1.35}
GOALS |= dict.fromkeys(("bonfire", "explosion"), 1.0)
CLIP = {"time.duration": 2, "time.fps": 25}
ALIGHT = {"time.warmup": 2.4, "adjust.die_out": 0}  # its own clip begins before it has caught
RELEASED_MATCH = {"plate.sun": 0, "plate.veil": 0, "plate.scorch": 0}
# Frames are rendered ahead, so only the time to the end of the clip counts them all.
PLAYER = """
import json, sys, time, firesim, numpy
name, threads, kept, overrides = sys.argv[1:]
preset = firesim.load(name, overrides=json.loads(overrides))
frames = firesim.frames(preset, size=(1920, 1080), threads=int(threads))
middle = next(frames)
start = time.perf_counter()
for count, frame in enumerate(frames, 1):
    middle = frame if count == 20 else middle
print((time.perf_counter() - start) / count)
numpy.save(kept, middle)
"""


def main() -> None:
    if not unpacked():
        print(f"skipped: this is no git checkout that holds {RELEASE}.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for preset, goal in GOALS.items():
            compare(preset, folder, goal, (OLD, preset, 2, {}), (ROOT, preset, 2, {}))
        players = ((side, "title", 2, ALIGHT) for side in (OLD, ROOT))
        compare("title, fully alight", folder, GOALS["title"], *players)
        if shutil.which("ffmpeg"):
            plate = {"plate.file": str(video(folder / "clip.mp4", "2000x1126", 51))}
            theirs = OLD, "campfire", 2, plate
            ours = ROOT, "campfire", 2, plate | RELEASED_MATCH
            compare("A video plate, matched as the release did", folder, 1.25, theirs, ours)
            before, after = fastest(folder, theirs, (ROOT, "campfire", 2, plate))
            name = "  with sun, veil and scorch"
            report(name, before / after, "x the release", versus(after, before), least=1.25)
        alone, both = fastest(folder, (ROOT, "campfire", 1, {}), (ROOT, "campfire", 2, {}))
        report("campfire, a second thread", alone / both, "x one", versus(both, alone), least=1.7)
        commands(folder)


def unpacked() -> bool:
    if not OLD.exists():
        wanted = "git", "archive", RELEASE, "firesim", "presets"
        if (
            archive := subprocess.run(wanted, cwd=ROOT, capture_output=True, check=False)
        ).returncode:
            return False
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(OLD, filter="tar")
    return True


def play(side: Path, preset: str, threads: int, overrides: dict, kept: Path) -> float:
    """Seconds a frame. One frame is left in `kept`."""
    line = sys.executable, "-P", "-c", PLAYER, preset, str(threads), kept
    return float(process(*line, json.dumps(CLIP | overrides), PYTHONPATH=str(side)))


def fastest(folder: Path, *players: tuple) -> list[float]:
    """For each player, taking turns. The nth leaves its frame in n.npy."""
    rounds = [
        [play(*player, folder / f"{n}.npy") for n, player in enumerate(players)] for _ in range(2)
    ]
    return [min(seconds) for seconds in zip(*rounds, strict=True)]


def compare(name: str, folder: Path, goal: float, *players: tuple) -> None:
    theirs, ours = fastest(folder, *players)
    detail = f"{versus(ours, theirs)}: {1 / ours:.0f} fps"
    report(name, theirs / ours, "x the release", detail, least=goal)
    error = np.load(folder / "1.npy").astype(np.float32) - np.load(folder / "0.npy")
    decibels = 10 * np.log10(255**2 / max(np.mean(error**2), 1e-9))
    report("  a frame, against the release's", decibels, "dB", least=55)


def commands(folder: Path) -> None:
    def line(words: str, output: str) -> tuple[str | Path, ...]:
        return sys.executable, "-P", "-m", "firesim", *words.split(), "-q", "-o", folder / output

    photograph = "--plate", ROOT / "docs" / "inputs" / "launch-pad.jpg"
    for name, words, rounds in (
        ("The campfire to MP4", line("render campfire --size 1920x1080", "a.mp4"), 2),
        ("A campfire still", line("render campfire", "a.png"), 4),
        ("A fire-pit still on a plate", (*line("render fire-pit", "a.png"), *photograph), 3),
        ("A toon sheet of the fire-pit", line("sheet fire-pit --style toon", "a.png"), 2),
    ):
        runs = {side: partial(process, *words, PYTHONPATH=str(side)) for side in (OLD, ROOT)}
        best = race(runs, rounds)
        gain, detail = best[OLD] / best[ROOT], versus(best[ROOT], best[OLD])
        report(f"{name}, whole process", gain, "x the release", detail, least=1)
    large = line("render explosion --size 1920x1080 --fps 10", "a.mp4")
    peak = usage(*large, PYTHONPATH=str(ROOT)).megabytes
    report("The explosion to MP4, peak memory", peak, "MB", most=600)
