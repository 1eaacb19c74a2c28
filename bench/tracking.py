"""Measures what `--track auto` adds to a 1080p render, and how well it holds its place."""

import tempfile
from pathlib import Path

import av
import cv2
import numpy as np

from bench.measure import report, usage
from bench.plates import RENDER

PHOTOGRAPH = Path(__file__).parents[1] / "docs/inputs/launch-pad.jpg"
PLACE = 0.5 + 0.45j  # in widths of the picture


def camera(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shake, roll and zoom: the first frame's point p is at turn * p + shift, in widths."""
    turn = (1 + 0.1 * np.sin(frame / 25) ** 2) * np.exp(-0.1j * np.sin(frame / 14))
    shake = 0.008 * np.sin(0.9 * frame) + 0.006j * np.sin(1.1 * frame)
    return turn, (1 - turn) * (0.5 + 0.3j) + 0.08 * np.sin(frame / 20) + shake


def handheld(file: Path, width: int, frames: int) -> Path:
    height, photograph = width * 9 // 16, cv2.imread(str(PHOTOGRAPH))
    zoom = 1.3 * width / photograph.shape[1]
    scenery = cv2.resize(photograph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    corner = complex(width - scenery.shape[1], height - scenery.shape[0]) / 2
    with av.open(str(file), "w") as clip:
        stream = clip.add_stream("libx264", 25, {"preset": "veryfast"}, width=width, height=height)
        for turn, shift in zip(*camera(np.arange(frames)), strict=True):
            at = turn * (corner + 0.5 + 0.5j) + shift * width - (0.5 + 0.5j)
            matrix = np.array([[turn.real, -turn.imag, at.real], [turn.imag, turn.real, at.imag]])
            pixels = cv2.warpAffine(scenery, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
            clip.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
        clip.mux(stream.encode())
    return file


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, frames = Path(name), 50
        render, saved = (*RENDER, "--place", "50%,80%", "-o", folder / "shot.mp4"), folder / "t.csv"
        shot = *render, "--plate", handheld(folder / "clip.mp4", 1920, frames), "--track"
        rounds = [(usage(*shot, "auto", "--save-track", saved), usage(*shot, saved)) for _ in "12"]
        for clock, label in (("seconds", "by the clock"), ("cpu", "in CPU time")):
            auto, read = np.min([[getattr(run, clock) for run in pair] for pair in rounds], axis=0)
            detail = f"{auto:.2f} s against {read:.2f} from the saved track"
            report(f"Tracking 1080p, {label}", auto / read - 1, "of the render", detail, most=1)

        _, x, y, *_ = np.loadtxt(saved, delimiter=",", skiprows=1).T
        turn, shift = camera(np.arange(frames))
        errors = abs(x + 1j * y - 1920 * (turn * PLACE + shift))
        report("Its mean error", errors.mean(), "pixels", f"at worst {errors.max():.2f}", most=0.5)

        short, long = (
            usage(*render, "--plate", handheld(folder / f"{n}.mp4", 640, n), "--track", "auto")
            for n in (30, 240)
        )
        detail = f"{long.megabytes:.0f} MB against {short.megabytes:.0f}"
        report("Memory at 240 frames", long.megabytes / short.megabytes, "of 30", detail, most=1.1)
