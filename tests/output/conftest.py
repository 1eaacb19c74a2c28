"""Provides small clips, and helpers that write them and read them back."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from firesim.output.animation import open_animation
from firesim.output.clip import Spec, exact_rate
from firesim.output.formats import format_of


@pytest.fixture
def glow():
    """Makes a soft warm light, with many more colours than 256, that moves over a flat ground."""

    def make(frames=6, width=96, height=64, alpha=False):
        y, x = np.mgrid[:height, :width]
        clip = []
        for frame in range(frames):
            across = x / width - 0.3 - 0.3 * frame / frames
            heat = np.clip(1 - np.hypot(across / 0.28, (y / height - 0.5) / 0.45), 0, 1)
            light = np.dstack([heat**0.8, heat**2, heat**2 * y / height])
            pixels = (12, 20, 33) + light * (240, 220, 200)
            if alpha:
                pixels = np.dstack([pixels, 255 * np.minimum(2 * heat, 1)])
            clip.append(np.rint(pixels).astype(np.uint8))
        return clip

    return make


@pytest.fixture
def write_clip(tmp_path):
    def write(name, frames, fps=25, **options):
        path = tmp_path / name
        height, width, channels = frames[0].shape
        shape = {"width": width, "height": height, "frames": len(frames), "alpha": channels == 4}
        clip = Spec(path, format_of(path), fps=exact_rate(fps), **shape, **options)
        with open_animation(clip) as animation:
            for frame in frames:
                animation.add(frame)
        return path

    return write


@pytest.fixture
def play():
    """Decodes with Pillow, to RGBA frames as wide integers and each one's milliseconds."""

    def decode(path):
        frames, durations = [], []
        with Image.open(path) as image:
            assert image.info["loop"] == 0, "it should loop forever"
            for frame in ImageSequence.Iterator(image):
                frames.append(np.asarray(frame.convert("RGBA"), int))
                durations.append(frame.info["duration"])
        return np.array(frames), durations

    return decode
