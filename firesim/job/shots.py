"""Turns a plan's sizes and clips into the shots that the pipeline takes."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from firesim.backend.threads import Pool
from firesim.job.products import Clip
from firesim.job.request import Size
from firesim.pipeline import Framing, Shot, fit
from firesim.preset import Preset
from firesim.scene import Scene, resolve

# How many moments a fit looks at. What burns steadily looks much the same at each.
STEADY_MOMENTS, CHANGING_MOMENTS = 5, 32

_fits: WeakKeyDictionary[Scene, dict[Size, Framing]] = WeakKeyDictionary()


def camera_framing(preset: Preset, size: Size, pool: Pool) -> Framing:
    """The preset's own view at another size: the same centre and visible height, or else a fit."""
    scene = resolve(preset)
    if not scene.is_fitted or preset.plate.file:  # a plate has a framing of its own
        return Framing(size.width, size.height, size.height / preset.image.height)
    known = _fits.setdefault(scene, {})
    if size not in known:
        known[size] = _fitted(preset, size, pool)
    return known[size]


def _fitted(preset: Preset, size: Size, pool: Pool) -> Framing:
    """Of the whole clip, whatever is asked for, so that a still and any range of frames agree."""
    start, time = resolve(preset).warmup, preset.time
    count = STEADY_MOMENTS if _is_steady(resolve(preset)) else CHANGING_MOMENTS
    times = [start + time.duration * (step + 0.5) / count for step in range(count)]
    times += [still_time(preset)] if time.at > time.duration else []
    tight = fit(preset, times, *size, pool, margin=0)
    return tight._replace(zoom=tight.zoom * (1 - 2 * preset.camera.margin), contained=False)


def _is_steady(scene: Scene) -> bool:
    """Whether the camera stands still, and nothing bursts, moves, or comes and goes elsewhere."""
    preset, emitters = scene.preset, scene.preset.emitters.values()
    return not (
        len(scene.parts) > 1
        or preset.camera.orbit
        or any(table.keyframes for _, table in preset.tables())
        or any(one.burst.high or one.parent or one.move for one in emitters)
        or any((one.start or one.stop) and not one.image for one in emitters)
    )


def still_time(preset: Preset) -> float:
    return resolve(preset).warmup + preset.time.at


def frame_times(preset: Preset, clip: Clip) -> Iterator[float]:
    start = resolve(preset).warmup
    return (start + frame / clip.fps for frame in clip.frames)


def still_shot(preset: Preset, size: Size, pool: Pool) -> Shot:
    return Shot(still_time(preset), camera_framing(preset, size, pool), bool(preset.plate.file))


def clip_shots(preset: Preset, size: Size, clip: Clip, pool: Pool) -> Iterator[Shot]:
    framing = camera_framing(preset, size, pool)
    return (Shot(time, framing, bool(preset.plate.file)) for time in frame_times(preset, clip))
