"""`firesim sheet`: the frames of a clip in a grid, with metadata for game engines."""

from typing import Any

import click

from firesim.cli import options
from firesim.cli.console import carry_out
from firesim.cli.values import Dimensions, Whole, choice
from firesim.job.request import Sheet
from firesim.output.sheet_meta import META

DEFAULTS = Sheet(())


@click.command("sheet", context_settings={"show_default": True})
@options.preset
@options.outputs("A still, or - for standard output. Repeats.  [default: NAME-sheet.png]")
@click.option(
    "--grid",
    type=Dimensions(DEFAULTS.grid),
    default=str(DEFAULTS.grid),
    metavar="CxR",
    help="Columns and rows.",
)
@click.option(
    "--cell",
    type=Dimensions(DEFAULTS.cell),
    default=str(DEFAULTS.cell),
    metavar="WxH",
    help="Size of a cell, with its gutter.",
)
@click.option(
    "--gutter",
    type=Whole(),
    default=DEFAULTS.gutter,
    metavar="N",
    help="Empty pixels inside each edge of a cell.",
)
@options.fit
@click.option(
    "--meta", type=choice(*META), multiple=True, help="Describe the sheet beside it. Repeats."
)
@options.passes
@options.no_size("--grid and --cell")
@options.shared
def command(**given: Any) -> None:
    """Render PRESET as a sprite sheet, in rows from the top left.

    It is transparent by default. Its rate is its cells over its duration, and a one-shot effect
    runs until its last particle dies.
    """
    request = options.request_from(given)
    sheet = Sheet(
        outputs=given["outputs"] or (f"{request.preset.name}-sheet.png",),
        grid=given["grid"],
        cell=given["cell"],
        gutter=given["gutter"],
        fit=given["fit"] != "none",
        meta=tuple(dict.fromkeys(given["meta"])),
    )
    carry_out(request._replace(sheet=sheet), given)
