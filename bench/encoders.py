"""Our GIF beside Pillow's default and ffmpeg's two-pass palette, and the pace of every encoder.

`python -m bench.encoders --memory` shows instead each format's peak memory, on a short and a long
clip. That takes several minutes.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

import firesim
from bench.measure import FIRESIM, usage
from firesim.output.animation import open_animation
from firesim.output.clip import Spec, exact_rate
from firesim.output.formats import format_of
from firesim.output.stills import Still, write_still

FRAMES, FPS = 100, 25
ANIMATIONS = ("gif", "apng", "webp", *(("mp4", "webm", "mov") if find_spec("av") else ()))
BLUR = 1.5  # pixels: about what the eye merges, so that dither is forgiven and bands are not

Frames = list[np.ndarray]


def main() -> None:
    preset = firesim.load("campfire", {"time.fps": FPS, "time.duration": FRAMES / FPS})
    frames = list(firesim.frames(preset))
    with tempfile.TemporaryDirectory() as folder:
        compare_gifs(frames, Path(folder))
        time_animations(frames, Path(folder))
        compare_pngs(Path(folder))


def compare_gifs(frames: Frames, folder: Path) -> None:
    height, width, _ = frames[0].shape
    print(f"GIF, {len(frames)} frames of {width}x{height}")
    print(f"  {'':18}{'kB':>8}{'seconds':>9}{'CPU s':>8}{'blurred PSNR, dB':>18}")
    path = folder / "clip.gif"
    ours(frames[:1], path)  # loads the kernels
    encoders = {"firesim": partial(ours, frames), "Pillow, default": partial(pillow, frames)}
    if shutil.which("ffmpeg"):
        with (folder / "clip.rgb").open("wb") as raw:
            raw.writelines(frame.data for frame in frames)
        encoders["ffmpeg, two passes"] = partial(ffmpeg, folder / "clip.rgb", width, height)
    for name, encode in encoders.items():
        seconds, cpu = timed(partial(encode, path))
        kilobytes, banding = path.stat().st_size / 1000, blurred_psnr(frames, path)
        print(f"  {name:18}{kilobytes:8.0f}{seconds:9.2f}{cpu:8.2f}{banding:18.1f}")


def time_animations(frames: Frames, folder: Path) -> None:
    print(f"{'The same clip as':20}{'kB':>8}{'seconds':>9}{'CPU s':>8}")
    for name in ANIMATIONS[1:]:
        path = folder / f"clip.{name}"
        seconds, cpu = timed(partial(ours, frames, path))
        print(f"  {name:18}{path.stat().st_size / 1000:8.0f}{seconds:9.2f}{cpu:8.2f}")


def compare_pngs(folder: Path) -> None:
    pixels = firesim.render("campfire", size=(1920, 1080))
    path = folder / "still.png"
    print(f"{'PNG, 1080p':20}{'kB':>8}{'seconds':>9}")
    for name, encode in {
        "firesim": partial(write_still, path, format_of(path), Still(pixels)),
        "Pillow, default": partial(Image.fromarray(pixels).save, path),
    }.items():
        seconds, _ = min(timed(encode) for _ in range(5))
        print(f"  {name:18}{path.stat().st_size / 1000:8.0f}{seconds:9.3f}")


def compare_memory() -> None:
    print(f"{'Peak MB, 1080p':20}{'60 frames':>10}{'600':>8}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        peak_megabytes(Path(folder, "first.gif"), 1)  # compiles, if need be
        for name in ANIMATIONS:
            short, long = (peak_megabytes(Path(folder, f"clip.{name}"), n) for n in (60, 600))
            print(f"  {name:18}{short:10.0f}{long:8.0f}{long / short:8.2f}")


def peak_megabytes(path: Path, frames: int) -> float:
    options = f"--size 1920x1080 --fps {FPS} --duration {frames / FPS} --quiet -o".split()
    return usage(FIRESIM, "render", "classic", *options, path).megabytes


def ours(frames: Frames, path: Path) -> None:
    height, width, _ = frames[0].shape
    clip = Spec(path, format_of(path), width, height, exact_rate(FPS), len(frames), alpha=False)
    with open_animation(clip) as animation:
        for frame in frames:
            animation.add(frame)


def pillow(frames: Frames, path: Path) -> None:
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, duration=1000 // FPS, loop=0)


def ffmpeg(raw: Path, width: int, height: int, path: Path) -> None:
    palette = path.with_name("palette.png")
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {FPS} -i".split()
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *source, raw]
    subprocess.run([*command, "-vf", "palettegen", palette], check=True)
    subprocess.run([*command, "-i", palette, "-lavfi", "paletteuse", path], check=True)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of CPU time here and in child processes."""
    clock, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - clock, sum(os.times()[:4]) - cpu


def blurred_psnr(frames: Frames, path: Path) -> float:
    """PSNR after a Gaussian blur of the error, over every fifth frame."""
    taps = np.exp(-0.5 * (np.arange(-5, 6) / BLUR) ** 2).astype(np.float32)
    squares = []
    with Image.open(path) as gif:
        pairs = zip(frames, ImageSequence.Iterator(gif), strict=True)
        for frame, shown in itertools.islice(pairs, 0, None, 5):
            error = np.asarray(shown.convert("RGB"), np.float32) - frame
            for _ in range(2):
                rows = len(error) - len(taps) + 1
                error = sum(tap * error[at : at + rows] for at, tap in enumerate(taps))
                error = error.swapaxes(0, 1) / taps.sum()
            squares.append(np.mean(error**2))
    return float(10 * np.log10(255**2 / np.mean(squares)))


if __name__ == "__main__":
    compare_memory() if "--memory" in sys.argv else main()
