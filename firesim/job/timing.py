"""Works out the moments that each kind of output shows, and holds them to the limits."""

import math
from collections.abc import Iterator
from itertools import chain

from firesim.errors import InputError
from firesim.job.request import Clip, Request, Size
from firesim.preset import Preset
from firesim.scene import resolve, workload
from firesim.scene.limit_errors import limit_errors, scene_limit_errors, simulated_seconds


def clip_of(preset: Preset) -> Clip:
    """The whole number of frames that is nearest to the preset's duration."""
    time = preset.time
    return Clip(range(max(1, math.floor(time.duration * time.fps + 0.5))), time.fps)


def delayed(preset: Preset) -> tuple[Preset, list[str]]:
    """Makes room for `adjust.start`. The still and the clip's end wait too, unless given."""
    time, start = preset.time, preset.adjust.start
    if not start:
        return preset, []
    if time.loop:
        return preset, ["a loop has no beginning, so --start only shifts it. Add --no-loop."]
    later = {"at": start + time.warmup + time.at, "duration": start + time.duration}
    later = {key: value for key, value in later.items() if not is_overridden(preset, "time", key)}
    preset = preset.replace(time=time.replace(warmup=-start, **later))
    check_length(preset, f"--start {start:g} is too late", "Give an earlier one.")
    notes = []
    if time.warmup and is_overridden(preset, "time", "warmup"):
        notes.append("the warm-up has no effect with --start, at which the effect ignites.")
    if start >= preset.time.duration:
        notes.append(f"the clip ends at {time.duration:g} s, before --start {start:g}.")
    return preset, notes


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


def notice(preset: Preset, size: Size, clip: Clip | None = None) -> list[str]:
    """A note if the clip, or else the still, will take minutes or gigabytes."""
    scene = resolve(preset)
    times = [clip.frames[end] / clip.fps for end in (0, -1)] if clip else [preset.time.at] * 2
    frames, (first, last) = len(clip.frames) if clip else 1, (scene.warmup + at for at in times)
    return workload.notice(scene, first, last, frames, frames * size.width * size.height)


def check_loop(preset: Preset) -> None:
    """Holds a loop to the limits once more, now that its length is a whole number of frames."""
    if findings := list(scene_limit_errors(resolve(preset))):
        raise preset.origin.error(preset.origin.problem(*finding) for finding in findings)


def check_reach(preset: Preset, end: float, hint: str) -> None:
    """Holds a simulation that runs past the preset's own times to the preset's limits."""
    if end > simulated_seconds(preset):
        longer = preset.replace(time=preset.time.replace(warmup=0.0, at=end))
        check_length(longer, f"{end:g} s is too long to simulate", hint)


def check_length(preset: Preset, complaint: str, hint: str) -> None:
    """Refuses a preset whose times were changed past a limit, with `hint` in place of its own."""
    if excess := next(chain(limit_errors(preset), scene_limit_errors(resolve(preset))), None):
        reason = excess.message.partition(". ")[0]
        raise InputError(f"{complaint}: {reason}. {hint}")


def is_overridden(preset: Preset, *key: str) -> bool:
    """Whether the caller gave this key, as opposed to a file."""
    return any(
        not source.text and source.lookup(key)[0] == len(key) for source in preset.origin.sources
    )


def still_time(preset: Preset) -> float:
    """In seconds from the simulation's start."""
    return resolve(preset).warmup + preset.time.at


def frame_times(preset: Preset, clip: Clip) -> Iterator[float]:
    start = resolve(preset).warmup
    return (start + frame / clip.fps for frame in clip.frames)
