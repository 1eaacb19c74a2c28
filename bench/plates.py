"""What a plate costs: campfire in a 1080p video against the same clip without it, and memory."""

import shutil
import sys
import tempfile
from pathlib import Path

from bench.measure import process, report, usage

RENDER = sys.executable, "-m", "firesim", "render", "--quiet"
FFMPEG = "ffmpeg", "-v", "error"
# A slow pan over something as detailed as a landscape.
SCENERY = "nullsrc=s=480x270,geq=random(1)*160:110+random(2)*36:110+random(3)*36,scale={}"
PAN = "loop=-1:1,crop=iw*0.96:ih*0.96:n/4:0"


def video(file: Path, size: str, frames: int) -> Path:
    source = "-f", "lavfi", "-i", f"{SCENERY.format(size)},{PAN}"
    process(*FFMPEG, *source, "-frames:v", str(frames), "-preset", "veryfast", file)
    return file


def main() -> None:
    if not shutil.which("ffmpeg"):
        print("This part needs ffmpeg.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clip, shot = video(folder / "clip.mp4", "2000x1126", 50), folder / "shot.mp4"
        commands = {
            "plate": (*RENDER, "--plate", clip, "-o", shot),
            "none": (*RENDER, "--size", "1920x1080", "--duration", "2", "-o", shot),
            "decoding": (*FFMPEG, "-i", clip, "-f", "null", "-"),
        }
        rounds = [{key: usage(*line) for key, line in commands.items()} for _ in range(2)]
        for clock, label in (("seconds", "by the clock"), ("cpu", "in CPU time")):
            best = {key: min(getattr(each[key], clock) for each in rounds) for key in commands}
            ratio = best["plate"] / (best["none"] + best["decoding"])
            detail = "{plate:.2f} s against {none:.2f} + {decoding:.2f}".format(**best)
            report(f"A 1080p plate, {label}", ratio, "of none + decoding", detail, most=1.5)

        short, long = (
            usage(*RENDER, "--plate", video(folder / f"{count}.mp4", "668x376", count), "-o", shot)
            for count in (30, 240)
        )
        detail = f"{long.megabytes:.0f} MB against {short.megabytes:.0f}"
        report("Memory at 240 frames", long.megabytes / short.megabytes, "of 30", detail, most=1.1)

        photograph = folder / "large.jpg"
        process(
            *FFMPEG, "-f", "lavfi", "-i", SCENERY.format("6000x4000"), "-frames", "1", photograph
        )
        large = usage(*RENDER, "fire-pit", "--plate", photograph, "-o", folder / "shot.jpg")
        report(
            "fire-pit in a 24-megapixel photograph",
            large.megabytes,
            "MB",
            f"{large.seconds:.1f} s",
            most=1500,
        )
