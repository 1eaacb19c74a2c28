"""Turns a plan's sizes and clips into the shots that the pipeline takes."""

from collections.abc import Iterator

from firesim.job.products import Clip
from firesim.job.request import Size
from firesim.pipeline import Framing, Shot
from firesim.preset import Preset
from firesim.preset.resolve import resolve


def camera_framing(preset: Preset, size: Size) -> Framing:
    """The preset's own view at another size: the same centre and the same visible height."""
    return Framing(size.width, size.height, size.height / preset.image.height)


def still_time(preset: Preset) -> float:
    return resolve(preset).warmup + preset.time.at


def frame_times(preset: Preset, clip: Clip) -> Iterator[float]:
    start = resolve(preset).warmup
    return (start + frame / clip.fps for frame in clip.frames)


def still_shot(preset: Preset, size: Size) -> Shot:
    return Shot(still_time(preset), camera_framing(preset, size))


def clip_shots(preset: Preset, size: Size, clip: Clip) -> Iterator[Shot]:
    framing = camera_framing(preset, size)
    return (Shot(time, framing) for time in frame_times(preset, clip))
