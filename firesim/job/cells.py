"""Holds pictures to the limits on size, and plans the cells of a sprite sheet or a strip."""

import math

from firesim.errors import InputError
from firesim.job.request import Atlas, Clip, Request, Size, Strip
from firesim.job.timing import check_loop, check_reach, clip_of, is_overridden
from firesim.limits import MAX_PIXELS
from firesim.preset import Preset
from firesim.scene import resolve

MAX_SIDE = 16_384  # of one frame
MAX_GRID_PIXELS = 16_384 * 8_192  # only its tiles are rendered, so it may outgrow a picture
MAX_CELLS = 65_536  # of a sheet or a strip
FEATHER = 0.04  # of a cell's shorter side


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
