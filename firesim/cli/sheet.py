"""`firesim sheet` writes the frames of a clip in a grid, with metadata for game engines."""

from firesim.cli.commands import from_table
from firesim.cli.console import carry_out
from firesim.options.requests import preset_from, sheet_request
from firesim.options.table import Given


@from_table("sheet", "torch --loop --meta godot", "explosion --grid 4x4 --cell 128x128 -o boom.png")
def command(given: Given) -> None:
    """Render PRESET as a sprite sheet, in rows from the top left.

    It is transparent by default. Its frame rate is the number of cells divided by the duration.
    A one-shot effect runs until nothing shows.
    """
    preset = preset_from(given)
    given["outputs"] = given["outputs"] or (f"{preset.name}-sheet.png",)
    carry_out(sheet_request(preset, given), given)


command.refuse("--size", "--grid and --cell")
