"""Measures a burning picture: a still beside an import of numpy, a 1080p frame, and memory."""

import shutil
import sys
import tempfile
from pathlib import Path

from bench.measure import process, report, usage
from bench.plates import FFMPEG, SCENERY, video

BURN = sys.executable, "-m", "firesim", "burn", "--quiet"
FUELS = {
    "grass": ("--region", "0%,60% 100%,76% 100%,100% 0%,100%", "--horizon", "52%"),
    "trees": ("--region", "5%,30% 70%,65%", "--fuel", "trees"),
    "building": ("--region", "45%,50% 52%,65%"),
    "paper": ("--away", "--background", "black"),
}
BURNING = {"grass": 250, "trees": 300, "building": 200, "paper": 30}  # a frame near each one's best
FRAMES = 12


def photograph(file: Path, size: str) -> Path:
    process(*FFMPEG, "-f", "lavfi", "-i", SCENERY.format(size), "-frames", "1", file)
    return file


def main() -> None:
    if not shutil.which("ffmpeg"):
        print("This part needs ffmpeg.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, full, large = (
            photograph(folder / f"{size}.jpg", size)
            for size in ("960x640", "1920x1080", "6000x4000")
        )
        for fuel, options in FUELS.items():
            commands = (
                (*BURN, small, *options, "-o", folder / "a.jpg"),
                (sys.executable, "-c", "import numpy"),
            )
            rounds = [[usage(*command).seconds for command in commands] for _ in range(3)]
            ours, numpy = map(min, zip(*rounds, strict=True))
            report(
                f"A 960x640 still of {fuel}",
                ours / numpy,
                "imports of numpy",
                f"{ours:.2f} s",
                most=15,
            )

            first, clip = (
                BURNING[fuel],
                (*BURN, full, *options, "--threads", "1", "-o", folder / "%d.tga"),
            )
            one, many = (
                usage(*clip, "--frame-range", f"{first}-{first + more}") for more in (0, FRAMES)
            )
            report(
                f"A 1080p frame of {fuel}", (many.cpu - one.cpu) / FRAMES, "CPU seconds", most=0.4
            )

        alight = *FUELS["building"], "--ignite", "0", "--warmup", "8", "-o", folder / "a.mp4"
        short, long = (
            usage(*BURN, video(folder / f"{count}.mp4", "334x188", count), *alight)
            for count in (30, 240)
        )
        detail = f"{long.megabytes:.0f} MB against {short.megabytes:.0f}"
        report("Memory at 240 frames", long.megabytes / short.megabytes, "of 30", detail, most=1.1)

        used = usage(*BURN, large, *FUELS["grass"], "-o", folder / "a.jpg")
        detail = f"{used.seconds:.1f} s"
        report("Grass in a 24-megapixel photograph", used.megabytes, "MB", detail, most=1500)
