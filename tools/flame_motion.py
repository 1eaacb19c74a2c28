"""Measures how a preset's flame moves, in terms that a clip of a real fire can be measured in.

    python tools/flame_motion.py PRESET [KEY=VALUE...]

Two clips of real wood fires gave: flicker 0.31 and 0.33, likeness 0.48 and 0.59, likeness along the
rise 0.34 to 0.42, and height variation 0.07 and 0.16. One of a torch gave a sway of 0.13.
"""

import json
import sys

import numpy as np

import firesim

FPS, SECONDS, HEIGHT = 25, 16, 120  # most presets' flames are then about 80 pixels high
WINDOW, SLOWEST, FAST = 2 * FPS, 0.5, 5  # frames; hertz
FLAME = 0.5  # the least red of a flame's pixel
TIP = 0.01  # the share of a flame's pixels that lie above its tip


def clip(name: str, overrides: dict[str, object]) -> np.ndarray:
    """Frames of luma, which is 0 outside the flame."""
    preset = firesim.load(name, {"time.duration": SECONDS, "time.fps": FPS, **overrides})
    size = HEIGHT * preset.image.width // preset.image.height, HEIGHT
    frames = np.array(list(firesim.frames(preset, size=size)))[..., :3] / 255
    return frames @ [0.299, 0.587, 0.114] * (frames[..., 0] > FLAME)


def flicker(frames: np.ndarray) -> float:
    """The share of the power of the summed brightness that is fast, by Welch's method."""
    windows = np.lib.stride_tricks.sliding_window_view(frames.sum(axis=(1, 2)), WINDOW)
    windows = windows[:: WINDOW // 2]
    tapered = (windows - windows.mean(axis=1, keepdims=True)) * np.hanning(WINDOW)
    power, hertz = (abs(np.fft.rfft(tapered)) ** 2).sum(axis=0), np.fft.rfftfreq(WINDOW, 1 / FPS)
    return power[hertz > FAST].sum() / power[hertz >= SLOWEST].sum()


def likeness(frames: np.ndarray, rise: int) -> float:
    """The correlation of each frame's pattern with the next one's, `rise` pixels higher."""
    pattern = frames - frames.mean(axis=0)
    return np.corrcoef(pattern[:-1, rise:].ravel(), pattern[1:, : HEIGHT - rise].ravel())[0, 1]


def measured(frames: np.ndarray) -> dict[str, float]:
    heights, tips = [], []
    for frame in frames:
        rows, columns = frame.nonzero()
        top, bottom = np.quantile(rows, [TIP, 1 - TIP])
        heights.append(bottom - top)
        tips.append(columns[rows <= top].mean())
    return {
        "flicker": flicker(frames),
        "likeness": likeness(frames, 0),
        "likeness along the rise": max(likeness(frames, rise) for rise in range(2, HEIGHT // 5)),
        "height variation": np.std(heights) / np.mean(heights),
        "sway": np.std(tips) / np.mean(heights),
        "brightness variation": np.std(sums := frames.sum(axis=(1, 2))) / sums.mean(),
    }


if __name__ == "__main__":
    pairs = (pair.split("=", 1) for pair in sys.argv[2:])
    found = measured(clip(sys.argv[1], {key: json.loads(value) for key, value in pairs}))
    print(", ".join(f"{name} {value:.2f}" for name, value in found.items()))
