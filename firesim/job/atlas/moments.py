"""A preset in, the moments that a sheet or a strip shows out."""

import math

from firesim.errors import InputError
from firesim.job.atlas.layout import counted
from firesim.job.products import Clip
from firesim.job.request import Atlas, Strip
from firesim.job.timing import check_loop, check_reach, clip_of, is_overridden
from firesim.preset import Preset
from firesim.scene import resolve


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
        end = resolve(preset).last_death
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
