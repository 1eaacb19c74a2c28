"""A preset in, the moments that each kind of output shows out."""

import math
from itertools import chain

from firesim.errors import InputError
from firesim.job.products import Clip
from firesim.job.request import Strip
from firesim.preset import Preset, limits
from firesim.preset.lineage import last_death


def clip_of(preset: Preset) -> Clip:
    """The whole number of frames that is nearest to the preset's duration."""
    time = preset.time
    return Clip(range(max(1, math.floor(time.duration * time.fps + 0.5))), time.fps)


def slowed(clip: Clip, max_fps: float) -> Clip:
    """The same span in as many frames as `max_fps` allows, so that a loop still closes."""
    if clip.fps <= max_fps:
        return clip
    count = max(1, math.floor(clip.duration * max_fps + 1e-9))
    fps = count / clip.duration
    return Clip(range(count), max_fps if fps > max_fps - 1e-9 else fps)


def sheet_clip(preset: Preset, cells: int) -> Clip:
    """Cells over duration is the rate, so at most one of the two can be chosen."""
    time = preset.time
    if is_overridden(preset, "time", "fps"):
        if is_overridden(preset, "time", "duration") and len(clip_of(preset).frames) != cells:
            raise InputError(
                f"{cells} cells over {time.duration:g} s are {cells / time.duration:g} fps, not "
                f"{time.fps:g}. Leave out --fps or --duration, or change --grid."
            )
        duration = cells / time.fps
    elif time.loop or is_overridden(preset, "time", "duration"):
        duration = time.duration
    else:
        end = last_death(preset)
        duration = time.duration if end == math.inf else end - time.warmup
        if duration <= 0:
            raise InputError(
                f"the last particle of {preset.name} dies at {end:g} s, within the warm-up of "
                f"{time.warmup:g} s, so the sheet would be empty. Add --warmup 0."
            )
    check_reach(preset, time.warmup + duration, "Give a shorter --duration.")
    return Clip(range(cells), cells / duration)


def panel_times(preset: Preset, strip: Strip, still: float) -> list[float]:
    """Evenly up to the still. A loop has no ignition to show, so there they span one period."""
    if strip.times:
        return list(strip.times)
    shares = [panel / strip.panels for panel in range(1, strip.panels + 1)]
    if preset.time.loop:
        return [still + share % 1 * preset.time.duration for share in shares]
    return [share * still for share in shares]


def check_reach(preset: Preset, end: float, cure: str) -> None:
    """Holds a simulation that runs past the preset's own times to the preset's limits."""
    if end > limits.simulated_seconds(preset):
        longer = preset.replace(time=preset.time.replace(warmup=0.0, at=end))
        if excess := next(chain(limits.excesses(longer), limits.overpopulation(longer)), None):
            reason = excess.message.partition(". ")[0]
            raise InputError(f"{end:g} s is too long to simulate: {reason}. {cure}")


def is_overridden(preset: Preset, *key: str) -> bool:
    """Whether the caller gave this key, as opposed to a file."""
    return any(
        not source.text and source.lookup(key)[0] == len(key) for source in preset.origin.sources
    )
