"""`firesim burn` sets a picture alight. It is `render`, of a fuel with the picture as its plate."""

from pathlib import PurePath

import click

from firesim.cli.commands import from_table
from firesim.cli.console import carry_out
from firesim.errors import InputError
from firesim.options.requests import default_fuel, preset_from, render_request
from firesim.options.table import Given


@from_table(
    "burn",
    'field.jpg --region "0%,60% 100%,100%" --horizon 52% -o shot.jpg',
    'house.mp4 --region "590,300 640,352" --track auto -o shot.mp4',
    "logo.png --away -o sting.mov",
    "a.mp4 --into b.mp4 --ignite left:1.5 --start 3 -o cut.mp4",
    argument=click.Argument(["plate"], metavar="PICTURE"),
)
def command(given: Given) -> None:
    """Set part of PICTURE alight, or burn it away. It may be a photograph, a logo or a clip.

    With no -o it writes NAME-burn.png.
    """
    preset = preset_from(given | {"preset": given["fuel"] or default_fuel(given)})
    if not preset.burn:
        raise InputError(
            f"{preset.name} is no fuel, since it has no [burn] table. "
            "Give grass, trees, building or paper, or a file that extends one."
        )
    given["outputs"] = given["outputs"] or (f"{PurePath(given['plate']).stem}-burn.png",)
    carry_out(render_request(preset, given), given)
