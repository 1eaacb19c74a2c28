"""A preset in, the moments that each kind of output shows out."""

import math
from itertools import chain

from firesim.errors import InputError
from firesim.job.products import Clip
from firesim.job.request import Request
from firesim.preset import Preset
from firesim.preset.excesses import excesses, scene_excesses, simulated_seconds
from firesim.preset.resolve import resolve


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


def excerpt(clip: Clip, request: Request, max_fps: float = math.inf) -> Clip:
    """What `--frame-range` asks for of the whole clip, or of the clip slowed to `max_fps`."""
    wanted, count = request.frame_range or clip.frames, len(clip.frames)
    if wanted.stop > count:
        raise InputError(
            f"--frame-range {wanted[0]}-{wanted[-1]} passes the clip's end. Its frames are "
            f"0-{count - 1}, whatever --first-frame calls them."
        )
    own = slowed(clip, max_fps)
    start, stop = (edge * len(own.frames) // count for edge in (wanted.start, wanted.stop))
    return Clip(range(start, max(stop, start + 1)), own.fps, request.first_frame or 0)


def check_reach(preset: Preset, end: float, cure: str) -> None:
    """Holds a simulation that runs past the preset's own times to the preset's limits."""
    if end > simulated_seconds(preset):
        longer = preset.replace(time=preset.time.replace(warmup=0.0, at=end))
        over = chain(excesses(longer), scene_excesses(resolve(longer)))
        if excess := next(over, None):
            reason = excess.message.partition(". ")[0]
            raise InputError(f"{end:g} s is too long to simulate: {reason}. {cure}")


def is_overridden(preset: Preset, *key: str) -> bool:
    """Whether the caller gave this key, as opposed to a file."""
    return any(
        not source.text and source.lookup(key)[0] == len(key) for source in preset.origin.sources
    )
