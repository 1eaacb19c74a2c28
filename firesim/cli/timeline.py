"""`firesim timeline` shows moments of one run side by side."""

from firesim.cli.commands import from_table
from firesim.cli.console import carry_out
from firesim.options.requests import preset_from, timeline_request
from firesim.options.table import Given


@from_table("timeline", "torch --times 0.1,0.5,2 --panel 300x450 -o growth.png")
def command(given: Given) -> None:
    """Render moments of PRESET side by side, evenly spaced up to the still."""
    given["outputs"] = given["outputs"] or ("timeline.png",)
    carry_out(timeline_request(preset_from(given), given), given)


command.refuse("--size", "--panel")
