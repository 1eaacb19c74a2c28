"""A sheet or a strip as it was asked for in, its checked size out."""

from firesim.errors import InputError
from firesim.job.request import Sheet, Size, Strip
from firesim.job.sizes import exposable, within

MAX_GRID_PIXELS = 16_384 * 8_192  # only its tiles are rendered, so it may outgrow a picture
MAX_CELLS = 65_536  # of a sheet or a strip


def sheet_size(sheet: Sheet) -> Size:
    cell = exposable("a cell", sheet.cell)
    if not 0 <= 2 * sheet.gutter < min(cell):
        raise InputError(
            f"a gutter of {sheet.gutter} leaves nothing of a {cell} cell. "
            f"Use at most {(min(cell) - 1) // 2}."
        )
    size = Size(sheet.grid.width * cell.width, sheet.grid.height * cell.height)
    return within("the sheet", size, MAX_GRID_PIXELS, "--grid or --cell")


def strip_size(strip: Strip) -> Size:
    panel = exposable("a panel", strip.panel)
    panels = counted("panels", len(strip.times) or strip.panels)
    size = Size(panels * panel.width, panel.height)
    return within("the strip", size, MAX_GRID_PIXELS, "--frames or --panel")


def counted(noun: str, count: int) -> int:
    if not 1 <= count <= MAX_CELLS:
        raise InputError(f"there must be from 1 to {MAX_CELLS:,} {noun}, not {count:,}.")
    return count
