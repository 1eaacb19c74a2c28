"""Defines the commands that render one request: `render`, `burn`, `timeline` and `sheet`."""

import sys
from pathlib import PurePath

import click

from firesim.cli.commands import from_table
from firesim.cli.console import Console
from firesim.errors import InputError
from firesim.job.plan import Plan, make_plan
from firesim.job.request import Request
from firesim.notes import Notes
from firesim.options import requests
from firesim.options.requests import default_fuel, preset_from
from firesim.options.table import Given
from firesim.output import files


@from_table(
    "render",
    "torch --loop --transparent -o torch.webm",
    "campfire --plate photo.jpg --place 40%,80% -o shot.png",
)
def render(given: Given) -> None:
    """Render PRESET: a file, a bundled name, or - for standard input.

    With no -o it writes NAME.png, NAME-timeline.png and NAME.gif.
    """
    preset = preset_from(given)
    if not given["outputs"]:
        given["outputs"] = f"{preset.name}.png", f"{preset.name}.gif"
        if not preset.plate.file:
            given["timeline"] = given["timeline"] or f"{preset.name}-timeline.png"
    _carry_out(requests.render_request(preset, given), given)


@from_table(
    "burn",
    'field.jpg --region "0%,60% 100%,100%" --horizon 52% -o shot.jpg',
    'house.mp4 --region "590,300 640,352" --track auto -o shot.mp4',
    "logo.png --away -o sting.mov",
    "a.mp4 --into b.mp4 --ignite left:1.5 --start 3 -o cut.mp4",
    argument=click.Argument(["plate"], metavar="PICTURE"),
)
def burn(given: Given) -> None:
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
    _carry_out(requests.render_request(preset, given), given)


@from_table("timeline", "torch --times 0.1,0.5,2 --panel 300x450 -o growth.png")
def timeline(given: Given) -> None:
    """Render moments of PRESET side by side, evenly spaced up to the still."""
    given["outputs"] = given["outputs"] or ("timeline.png",)
    _carry_out(requests.timeline_request(preset_from(given), given), given)


timeline.refuse("--size", "--panel")


@from_table("sheet", "torch --loop --meta godot", "explosion --grid 4x4 --cell 128x128 -o boom.png")
def sheet(given: Given) -> None:
    """Render PRESET as a sprite sheet, in rows from the top left.

    It is transparent by default. Its frame rate is the number of cells divided by the duration.
    A one-shot effect runs until nothing shows.
    """
    preset = preset_from(given)
    given["outputs"] = given["outputs"] or (f"{preset.name}-sheet.png",)
    _carry_out(requests.sheet_request(preset, given), given)


sheet.refuse("--size", "--grid and --cell")


def _carry_out(request: Request, given: Given) -> None:
    plan = make_plan(request)
    _check_standard_output(plan, given)

    from firesim.backend import loader
    from firesim.backend.threads import Pool
    from firesim.job.run import prepared

    console = Console(quiet=bool(given["quiet"]))
    notes = Notes(console.note)
    try:
        with loader.noting(notes), prepared(plan, Pool(given["threads"]), notes) as run:
            report = run.write(console.progress, console.warming)
    finally:
        console.erase()
    if given["json"]:
        import json

        with files.opened(None) as stream:
            stream.write(json.dumps(report).encode() + b"\n")


def _check_standard_output(plan: Plan, given: Given) -> None:
    if all(target.path for _, target in plan.targets):
        return
    if given["json"]:
        raise InputError("-o - and --json both need standard output. Write the picture to a file.")
    if sys.stdout and sys.stdout.isatty():
        raise InputError("-o - would write a picture to the terminal. Redirect it, or name a file.")
