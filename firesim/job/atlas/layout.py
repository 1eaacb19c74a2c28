"""A sheet or a strip as it was asked for in, its checked size out."""

import math

from firesim.errors import InputError
from firesim.job.request import Atlas, Request, Size, Strip
from firesim.job.sizes import check_size, within

MAX_GRID_PIXELS = 16_384 * 8_192  # only its tiles are rendered, so it may outgrow a picture
MAX_CELLS = 65_536  # of a sheet or a strip
FEATHER = 0.04  # of a cell's shorter side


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
