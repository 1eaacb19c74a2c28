"""`firesim timeline`: moments of one run, side by side."""

from typing import Any

import click

from firesim.cli import options
from firesim.cli.console import carry_out
from firesim.cli.values import Whole
from firesim.errors import InputError


@click.command("timeline")
@options.preset
@options.outputs("A still, or - for standard output. Repeats.  [default: timeline.png]")
@click.option("--frames", "panels", type=Whole(1), metavar="N", help="Panels.  [default: 4]")
@options.strip
@options.no_size("--panel")
@options.shared
def command(**given: Any) -> None:
    """Render moments of PRESET side by side, evenly spaced up to the still."""
    panels, times = given["panels"], given["times"]
    if panels and times and panels != len(times):
        raise InputError(f"--times names {len(times)} panels and --frames {panels}. Give only one.")
    strip = options.strip_from(given, given["outputs"] or ("timeline.png",))
    carry_out(options.request_from(options.preset_from(given), given)._replace(strip=strip), given)
