"""Works out the moments and the cells that each kind of output shows, and holds them to limits."""

import math
from collections.abc import Iterator
from itertools import chain

from firesim.errors import InputError
from firesim.job.request import Atlas, Clip, Request, Size, Strip
from firesim.limits import MAX_PIXELS
from firesim.preset import Preset
from firesim.scene import resolve, workload
from firesim.scene.limit_errors import limit_errors, scene_limit_errors, simulated_seconds

MAX_SIDE = 16_384  # of one frame
MAX_GRID_PIXELS = 16_384 * 8_192  # only its tiles are rendered, so it may outgrow a picture
MAX_CELLS = 65_536  # of a sheet or a strip
FEATHER = 0.04  # of a cell's shorter side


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


def check_size(subject: str, size: Size) -> Size:
    if not all(1 <= side <= MAX_SIDE for side in size):
        raise InputError(f"{subject} must be from 1 to {MAX_SIDE:,} pixels a side, not {size}.")
    return within(subject, size, MAX_PIXELS, "its size")


def within(subject: str, size: Size, limit: int, hint: str) -> Size:
    if size.width * size.height > limit:
        raise InputError(
            f"{subject} would be {size}, over the limit of {limit:,} pixels. Reduce {hint}."
        )
    return size


def feather(sheet: Atlas) -> int:
    if sheet.feather is not None:
        return sheet.feather
    side = min(sheet.cell) - 2 * sheet.gutter
    return min(math.ceil(FEATHER * side), (side - 1) // 2)


def checked_size(sheet: Atlas, request: Request) -> Size:
    """Also refuses the options that cannot work together."""
    cell = check_size("a cell", sheet.cell)
    room = (min(cell) - 1) // 2
    for name, margin in (("gutter", sheet.gutter), ("feather", feather(sheet))):
        if not 0 <= margin <= room:
            raise InputError(
                f"a {name} of {margin} leaves nothing of a {cell} cell. Use at most {room}."
            )
        room -= margin
    if sheet.pace == "change" and request.preset.time.loop:
        raise InputError("--pace change is for a one-shot. Leave it out, or add --no-loop.")
    if (sheet.motion_y == "up" or sheet.motion_scale) and "motion" not in request.passes:
        raise InputError("--motion-y and --motion-scale shape motion vectors. Add --pass motion.")
    cell = check_size("a cell", cell.times(request.preset.style.repeats))
    size = Size(sheet.grid.width * cell.width, sheet.grid.height * cell.height)
    return within("the sheet", size, MAX_GRID_PIXELS, "--grid or --cell")


def strip_size(strip: Strip, request: Request) -> Size:
    panel = check_size("a panel", strip.panel.times(request.preset.style.repeats))
    panels = counted("panels", len(strip.times) or strip.panels)
    size = Size(panels * panel.width, panel.height)
    return within("the strip", size, MAX_GRID_PIXELS, "--frames or --panel")


def counted(noun: str, count: int) -> int:
    if not 1 <= count <= MAX_CELLS:
        raise InputError(f"there must be from 1 to {MAX_CELLS:,} {noun}, not {count:,}.")
    return count


def runs_to_its_end(preset: Preset) -> bool:
    """Whether it is a one-shot, and the caller left its length open."""
    is_timed = any(is_overridden(preset, "time", key) for key in ("fps", "duration"))
    return not (preset.time.loop or is_timed) and resolve(preset).last_death < math.inf


def sheet_clip(preset: Preset, sheet: Atlas) -> tuple[Preset, Clip]:
    """With phases the preset becomes a loop, and the clip is that loop alone."""
    cells = counted("cells", math.prod(sheet.grid))
    if not sheet.phases:
        return preset, _clip(preset, cells)
    start, loop, end = sheet.phases
    if start + loop + end != cells:
        raise InputError(
            f"--phases {start},{loop},{end} makes {start + loop + end} cells, but a {sheet.grid} "
            f"grid has {cells}. Change either."
        )
    if not loop:
        raise InputError("--phases needs at least one cell in its loop, the middle number.")
    if resolve(preset.replace(time=preset.time.replace(loop=False))).last_death < math.inf:
        raise InputError(
            f"{preset.name} ends by itself, so it has no loop for --phases. Try --pace change."
        )
    preset = preset.replace(time=preset.time.replace(loop=True))
    check_loop(preset)
    return preset, _clip(preset, loop)


def _clip(preset: Preset, cells: int) -> Clip:
    """Cells over duration is the rate, so at most one of the two can be chosen."""
    time = preset.time
    if is_overridden(preset, "time", "fps"):
        if is_overridden(preset, "time", "duration") and len(clip_of(preset).frames) != cells:
            raise InputError(
                f"{cells} cells over {time.duration:g} s are {cells / time.duration:g} fps, not "
                f"{time.fps:g}. Leave out --fps or --duration, or change --grid."
            )
        duration = cells / time.fps
    elif not runs_to_its_end(preset):
        duration = time.duration
    else:
        end = resolve(preset).end
        duration = end - time.warmup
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
