"""`firesim sheet`: the frames of a clip in a grid, with metadata for game engines."""

from typing import Any

import click

from firesim.cli import options
from firesim.cli.console import carry_out
from firesim.cli.values import Dimensions, NumberOrAuto, Phases, Whole, choice
from firesim.errors import InputError
from firesim.job.request import Atlas, Request
from firesim.output.sheet_meta import META
from firesim.preset import Preset

DEFAULTS = Atlas(())

layout = options.together(
    [
        click.option(
            "--grid",
            type=Dimensions(DEFAULTS.grid),
            metavar="CxR",
            help=f"Columns and rows of the sheet.  [default: {DEFAULTS.grid}]",
        ),
        click.option(
            "--cell",
            type=Dimensions(DEFAULTS.cell),
            metavar="WxH",
            help=f"Size of a cell, with its gutter.  [default: {DEFAULTS.cell}]",
        ),
        click.option(
            "--gutter", type=Whole(), metavar="N", help="Empty pixels inside each edge of a cell."
        ),
        click.option(
            "--feather",
            type=Whole(),
            metavar="PIXELS",
            help="Fade to nothing over this margin of each cell. 0 is off.  [default: 4% of it]",
        ),
        click.option(
            "--phases",
            type=Phases(),
            metavar="S,L,E",
            help="That many cells of catching, looping and dying. Implies --loop.",
        ),
        click.option(
            "--pace",
            type=choice("even", "change"),
            help="change gives a one-shot more cells where more happens.",
        ),
        click.option(
            "--motion-y", type=choice("down", "up"), help="The way of green in --pass motion."
        ),
        click.option(
            "--motion-scale",
            type=NumberOrAuto(),
            metavar="N|auto",
            help="Pixels a frame at either end of the range of --pass motion.",
        ),
        click.option(
            "--meta",
            type=choice(*META),
            multiple=True,
            help="Describe the sheet beside it. Repeats.",
        ),
    ]
)


@click.command("sheet")
@options.preset
@options.outputs("A still, or - for standard output. Repeats.  [default: NAME-sheet.png]")
@layout
@options.fit
@options.passes
@options.no_size("--grid and --cell")
@options.shared
def command(**given: Any) -> None:
    """Render PRESET as a sprite sheet, in rows from the top left.

    It is transparent by default. Its rate is its cells over its duration, and a one-shot effect
    runs until nothing shows.
    """
    preset = options.preset_from(given)
    given["outputs"] = given["outputs"] or (f"{preset.name}-sheet.png",)
    carry_out(request(preset, given), given)


def request(preset: Preset, given: options.Options) -> Request:
    if given["phases"] and given["loop"] is False:
        raise InputError("--phases has a loop in its middle, so it cannot go with --no-loop.")
    stated = {name: given[name] for name in Atlas._fields if given[name] is not None}
    sheet = Atlas(**stated)._replace(meta=tuple(dict.fromkeys(given["meta"])))
    return options.request_from(preset, given)._replace(sheet=sheet)
